"""Running a job under qemu, and checking its report against the host."""

import dataclasses
import json
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dilithium_lab.microcontroller import cycles, toolchain
from dilithium_lab.microcontroller.boards import BOARDS
from dilithium_lab.microcontroller.job import FirmwareJob, source

STAGES = ("seed", "mask", "commit", "challenge", "respond")  # in the order of dl_stage
_PATIENCE = 900  # seconds; the largest custom set takes about ten
_CLOCK_TOLERANCE = 200  # instructions: a tick at each end, and the calls around the loop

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
class ProfiledAttempt:
    """The counts of one emulated attempt, and what each of its stages spent."""

    counts: Event
    spent: Counter[str]


@dataclass(frozen=True)
class Emulation:
    """The firmware's report, one event to a line of its output. The timed events
    also have the "cycles", "functions" and "digest" of cycles.Interval, unless there is a reason
    for `no_cycles`."""

    events: list[Event]
    firmware: toolchain.Firmware
    no_cycles: str = ""

    def all(self, *names: str) -> list[Event]:
        """The events of those names, in order."""
        return [event for event in self.events if event["event"] in names]

    def first(self, name: str) -> Event:
        """The first event of that name."""
        return self.all(name)[0]

    def profile(self, metric: str = "instructions") -> tuple[list[ProfiledAttempt], float]:
        """The profiled attempts, and the mean of what a signature takes outside its attempts."""
        attempts, spent, stage = [], Counter[str](), "seed"
        for event in self.all("entering", "attempt", "profile"):
            spent[stage] += event[metric]
            stage = STAGES[event.get("stage", 0)]
            if event["event"] == "attempt":
                attempts.append(ProfiledAttempt(event, spent))
                spent = Counter()
        outside = spent["seed"] + sum(attempt.spent["seed"] for attempt in attempts)
        return attempts, outside / len(self.all("profile"))


def emulate(job: FirmwareJob, build: toolchain.Build, fence_bytes: int = 0) -> Emulation:
    """Build and run the job. Raises EmulationError unless every output equals the host's."""
    library = toolchain.STREAMING if job.config.streams else toolchain.CORE
    subject = "cortexm/on_streaming.c" if job.config.streams else "cortexm/on_core.c"
    program = source(job, fence_bytes, build.kernel_table(job.config.strategy))
    run = run_program(program, build, (*library, subject, "cortexm/main.c"), fence_bytes)
    _compare_with_host(run, job)
    return run


def run_program(
    program: str,
    build: toolchain.Build,
    patterns: Iterable[str],
    fence_bytes: int = 0,
    *,
    addresses: bool = False,
) -> Emulation:
    """Link, as toolchain.link does, and run. With `addresses`, the digests cover those too.

    If anything goes wrong with the plug-in, it runs again without. A fault that is the firmware's
    own then shows again.
    """
    with tempfile.TemporaryDirectory(prefix="dilithium-lab-") as folder:
        elf = Path(folder, "firmware.elf")
        toolchain.link(program, elf, build, patterns)
        try:
            return _run_with_plugin(elf, build, fence_bytes, addresses)
        except FenceFault:
            raise
        except (OSError, EmulationError) as error:
            reason = " ".join(str(error).split())
        return dataclasses.replace(_run(elf, build, fence_bytes), no_cycles=reason)


def _run(
    elf: Path, build: toolchain.Build, fence_bytes: int, *options: str, keep: Iterable[int] = ()
) -> Emulation:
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
            check=False,
            pass_fds=list(keep),
        )
    except subprocess.TimeoutExpired:
        raise EmulationError(f"the firmware did not end in {_PATIENCE} seconds", firmware) from None
    lines = done.stderr.splitlines()
    events = [line for line in lines if line.startswith("{") and line.endswith("}")]
    run = Emulation(list(map(json.loads, events)), firmware)
    _raise_if_stopped(run, fence_bytes)
    if done.returncode:
        said = " ".join(line for line in lines if not line.startswith("{"))[-500:]
        raise EmulationError(f"{command[0]} failed: {said or done.returncode}", firmware)
    return run


def _run_with_plugin(
    elf: Path, build: toolchain.Build, fence_bytes: int, addresses: bool
) -> Emulation:
    text = toolchain.run_tool(build.tool("objdump"), "-d", "--no-show-raw-insn", elf)
    listing = cycles.Disassembly(text, cycles.RULES[build.target])
    plugin = str(toolchain.plugin(build.board.family.qemu)).replace(",", ",,")
    resume, pause = (listing.symbols.get(name, 0) for name in ("board_resume", "board_pause"))
    with tempfile.TemporaryFile("w+", encoding="ascii") as blocks:
        option = f"file={plugin},resume={resume},pause={pause},out={blocks.fileno()}"
        option += f",addresses={'on' if addresses else 'off'}"
        run = _run(elf, build, fence_bytes, "-plugin", option, keep=[blocks.fileno()])
        blocks.seek(0)
        intervals = map(listing.interval, blocks.readlines())
    for event in (event for event in run.events if "instructions" in event):
        interval, timed = next(intervals, None), event["instructions"]
        if interval is None or abs(interval.instructions - timed) > _CLOCK_TOLERANCE:
            raise EmulationError("it counted other instructions than the board", run.firmware)
        event.update(interval._asdict(), instructions=timed)
    return run


def _raise_if_stopped(run: Emulation, fence_bytes: int) -> None:
    for event in run.all("no-room"):
        raise ValueError(
            f"this needs {event['bytes']:,} bytes of RAM, "
            f"more than the {run.firmware.target} board has free"
        )
    for event in run.all("fault"):
        if not (fence_bytes and event.get("mpu_status")):
            raise EmulationError(f"the firmware faulted: {event}", run.firmware)
        call = run.all("calling")[-1]
        offset = event["address"] - BOARDS[run.firmware.target].ram_start
        how = f"touched byte {offset:,}" if offset >= fence_bytes else "overflowed its stack"
        raise FenceFault(
            f"fault: with RAM fenced to {fence_bytes:,} bytes, {call['step']} {how} "
            f"(its workspace alone is {call['workspace_bytes']:,} bytes)",
            run.firmware,
        )


def _compare_with_host(run: Emulation, job: FirmwareJob) -> None:
    start, signed = run.first("start"), run.all("profile", "sign")
    keys = job.key.public_key().public_bytes_raw() + job.key.expanded_bytes()
    agrees = {
        "counted a loop of known length wrongly": (
            abs(start["instructions"] - start["expected_instructions"]) <= _CLOCK_TOLERANCE
        ),
        "generated other keys than the host": run.first("keygen")["output"] == keys.hex(),
        "made other signatures than the host": (
            [event["output"] for event in signed] == [each.hex() for each in job.signatures]
        ),
        "made another signature in slices": all(
            last["output"] == job.signatures[job.sliced].hex() for last in run.all("slice")[-1:]
        ),
        "refused a valid signature": run.first("verify")["status"] == 0,
        "accepted a signature of another message": run.first("refuse")["status"] != 0,
    }
    if wrong := [what for what, holds in agrees.items() if not holds]:
        raise EmulationError(f"the emulated board {', and '.join(wrong)}", run.firmware)
