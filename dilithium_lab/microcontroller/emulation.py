"""Running a program under qemu, and reading its report."""

import functools
import json
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from dilithium_lab.microcontroller import cycles, toolchain

CLOCK_TOLERANCE = 200  # instructions: a tick at each end, and the calls around the loop
_PATIENCE = 900  # seconds; the largest custom set takes about ten
_NO_CYCLES = "not available, since they need our plug-in for qemu, and a C compiler named cc: {}"

Event = dict[str, Any]


class EmulationError(RuntimeError):
    """The firmware faulted, or what it computed is not what the host computed."""

    def __init__(self, message: str, firmware: toolchain.Firmware) -> None:
        super().__init__(message)
        self.firmware = firmware

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.firmware)


class FenceFault(EmulationError):
    """The code under test reached for RAM outside the fence, and the MPU stopped it."""


@dataclass(frozen=True)
class Emulation:
    """The firmware's report, one event to a line of its output.

    If it `has_cycles`, the timed events also have the fields of cycles.Disassembly.interval.
    `cycle_model` says how they were modelled, or why they were not.
    """

    events: list[Event]
    firmware: toolchain.Firmware
    has_cycles: bool = False
    cycle_model: str = ""

    def all(self, *names: str) -> list[Event]:
        """The events of those names, in order."""
        return [event for event in self.events if event["event"] in names]

    def first(self, name: str) -> Event:
        """The first event of that name."""
        return self.all(name)[0]


@functools.lru_cache(maxsize=64)
def run_program(
    program: str,
    build: toolchain.Build,
    patterns: tuple[str, ...],
    fence_bytes: int = 0,
    *,
    addresses: bool = False,
) -> Emulation:
    """Link, as toolchain.link does, and run. With `addresses`, the digests cover those too.

    If anything goes wrong with the plug-in, it runs again without. A failure that is the
    firmware's own then shows again.
    """
    with tempfile.TemporaryDirectory(prefix="dilithium-lab-") as folder:
        elf = Path(folder, "firmware.elf")
        toolchain.link(program, elf, build, patterns)
        try:
            run = _run_with_plugin(elf, build, addresses)
        except (OSError, EmulationError) as error:
            reason = _NO_CYCLES.format(" ".join(str(error).split()))
            run = replace(_run(elf, build), cycle_model=reason)
    _raise_if_stopped(run, build, fence_bytes)
    return run


def _run(elf: Path, build: toolchain.Build, *options: str, keep: Sequence[int] = ()) -> Emulation:
    """`keep` are file descriptors for qemu to inherit."""
    firmware = toolchain.Firmware(build.target, elf.read_bytes())
    command = [*toolchain.qemu_command(build.target, elf), *options]
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=_PATIENCE,
            pass_fds=keep,
        )
    except subprocess.TimeoutExpired:
        raise EmulationError(f"the firmware did not end in {_PATIENCE} seconds", firmware) from None
    lines = done.stderr.splitlines()
    events = [line for line in lines if line.startswith("{") and line.endswith("}")]
    run = Emulation(list(map(json.loads, events)), firmware)
    if done.returncode and not run.all("no-room", "fault"):
        said = " ".join(line for line in lines if not line.startswith("{"))[-500:]
        raise EmulationError(f"{command[0]} failed: {said or done.returncode}", firmware)
    return run


def _run_with_plugin(elf: Path, build: toolchain.Build, addresses: bool) -> Emulation:
    text = toolchain.run_tool(build.tool("objdump"), "-d", "--no-show-raw-insn", elf)
    listing = cycles.Disassembly(text, cycles.RULES[build.target])
    plugin = str(toolchain.plugin(build.board.family.qemu)).replace(",", ",,")
    resume, pause = (listing.symbols.get(name, 0) for name in ("board_resume", "board_pause"))
    with tempfile.TemporaryFile("w+", encoding="ascii") as blocks:
        option = f"file={plugin},resume={resume},pause={pause},out={blocks.fileno()}"
        option += f",addresses={'on' if addresses else 'off'}"
        run = _run(elf, build, "-plugin", option, keep=[blocks.fileno()])
        blocks.seek(0)
        intervals = map(listing.interval, blocks.readlines())
    for event in (event for event in run.events if "instructions" in event):
        interval, timed = next(intervals, None), event["instructions"]
        if interval is None or abs(interval["functions"].total() - timed) > CLOCK_TOLERANCE:
            raise EmulationError("it counted other instructions than the board", run.firmware)
        event.update(interval)
    return replace(run, has_cycles=True, cycle_model=str(listing.rule))


def _raise_if_stopped(run: Emulation, build: toolchain.Build, fence_bytes: int) -> None:
    for event in run.all("no-room"):
        raise ValueError(
            f"this needs {event['bytes']:,} bytes of RAM, "
            f"more than the {build.target} board has free"
        )
    for event in run.all("fault"):
        if not (fence_bytes and event.get("mpu_status")):
            raise EmulationError(f"the firmware faulted: {event}", run.firmware)
        call = run.all("calling")[-1]
        offset = event["address"] - build.board.ram_start
        how = f"touched byte {offset:,}" if offset >= fence_bytes else "overflowed its stack"
        raise FenceFault(
            f"fault: with RAM fenced to {fence_bytes:,} bytes, {call['step']} {how} "
            f"(its workspace alone is {call['workspace_bytes']:,} bytes)",
            run.firmware,
        )
