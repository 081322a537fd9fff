"""A description of the machine, to stand beside every timing."""

import platform
import re
import subprocess
from pathlib import Path
from typing import Any

from dilithium_lab.core.binding.backends import backends
from dilithium_lab.core.binding.parts import thread_count
from dilithium_lab.core.probes import stopwatch


def cpu_name() -> str:
    """The processor's name, with its family and model, which a virtual machine's name may hide."""
    if platform.system() == "Darwin":
        asked = ["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"]
        named = subprocess.run(asked, capture_output=True, text=True, check=False).stdout
        return named.strip() or platform.machine()
    cpuinfo = Path("/proc/cpuinfo")
    text = cpuinfo.read_text(encoding="utf-8") if cpuinfo.exists() else ""
    fields = dict(re.findall(r"^(.+?)\s*: (.+)$", text, re.MULTILINE))
    if {"CPU implementer", "CPU part"} <= fields.keys():  # Linux has no names for ARM's cores
        numbers = f"implementer {fields['CPU implementer']}, part {fields['CPU part']}"
        return f"{platform.machine()} ({numbers})"
    if not {"model name", "cpu family", "model"} <= fields.keys():
        return platform.processor() or platform.machine()
    return f"{fields['model name']} (family {fields['cpu family']}, model {fields['model']})"


def machine() -> dict[str, Any]:
    """The CPU, its cores and back ends, the core's compiler, the OS and Python."""
    return {
        "cpu": cpu_name(),
        "cores": thread_count(),
        "backends": backends(),
        "compiler": stopwatch.compiler(),
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
    }
