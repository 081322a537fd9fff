"""What is known of the code, the tools and the machine behind a report."""

import hashlib
import json
import shlex
from pathlib import Path
from typing import Any

import numpy as np

from dilithium_lab._files import write_atomically
from dilithium_lab._folders import files_in
from dilithium_lab._version import code_digest
from dilithium_lab.core.binding import native
from dilithium_lab.experiments.claims import published
from dilithium_lab.experiments.emulation import BUILDS
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.microcontroller import toolchain
from dilithium_lab.microcontroller.boards import BOARDS, missing_tools
from dilithium_lab.timing.machine import machine


def settings(lab: Lab) -> dict[str, Any]:
    """All that a result depends on."""
    flags = native.DATA.parent / "FLAGS"  # CMakeLists.txt writes it
    return {
        "format": 1,
        "code": _code_digest(),
        "seed": lab.seed,
        "scale": lab.scale,
        "backend": lab.backend,
        **machine(),
        "compiler_flags": " ".join(flags.read_text("utf-8").split()) if flags.exists() else None,
        "numpy": np.__version__,
        **_cross_tools(),
    }


def write(draft: Path, facts: dict[str, Any], earlier_files: list[str]) -> None:
    """Adds manifest.json to the rest of a report. Files that it does not replace stay listed."""
    digests = {name: _sha256(draft / name) for name in files_in(draft)}
    files = sorted({*earlier_files, *digests, "manifest.json"})
    text = json.dumps(facts | {"files": files, "sha256": digests}, indent=2)
    write_atomically(draft / "manifest.json", f"{text}\n".encode())


def _sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _code_digest() -> str:
    """Of the sources, the compiled core and the published numbers."""
    paths = [*native.DATA.parent.glob("core/*.so"), *published.FOLDER.glob("*.csv")]
    digests = code_digest() + "".join(map(_sha256, sorted(paths)))
    return hashlib.sha256(digests.encode()).hexdigest()


def _cross_tools() -> dict[str, Any]:
    if missing_tools():
        return {"cross_compiler": None, "cross_compiler_flags": None, "qemu": None}
    builds = [
        toolchain.Build(b["target"], b["optimization"], b["kernels"]) for b in BUILDS.values()
    ]
    qemu = toolchain.run_tool(BOARDS[builds[0].target].family.qemu, "--version")
    return {
        "cross_compiler": builds[0].compiler,
        "cross_compiler_flags": [shlex.join(build.command[1:]) for build in builds],
        "qemu": qemu.partition("\n")[0],
    }
