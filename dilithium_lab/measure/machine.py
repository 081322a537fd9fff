"""A description of the machine, to stand beside every timing."""

import platform
import re
from pathlib import Path
from typing import Any

from dilithium_lab.core import stopwatch
from dilithium_lab.core.backends import backends
from dilithium_lab.core.batches import available_cores


def cpu_name() -> str:
    """The processor's name, with its family and model, which a virtual machine's name may hide."""
    cpuinfo = Path("/proc/cpuinfo")
    text = cpuinfo.read_text(encoding="utf-8") if cpuinfo.exists() else ""
    fields = dict(re.findall(r"^(model name|cpu family|model)\s*: (.+)$", text, re.MULTILINE))
    if len(fields) < 3:
        return platform.processor() or platform.machine()
    return f"{fields['model name']} (family {fields['cpu family']}, model {fields['model']})"


def machine() -> dict[str, Any]:
    """The CPU, its cores and back ends, the core's compiler, the OS and Python."""
    return {
        "cpu": cpu_name(),
        "cores": available_cores(),
        "backends": backends(),
        "compiler": stopwatch.compiler(),
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
    }
