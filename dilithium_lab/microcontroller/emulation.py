"""Running a job under qemu, and checking its report against the host."""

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
from dilithium_lab.microcontroller.job import Job, source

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
class Attempt:
    """The counts of one emulated attempt, and what each of its stages spent."""

    counts: Event
    spent: Counter[str]


@dataclass(frozen=True)
class Emulation:
    """The firmware's report, one event to a line of its output. The timed events
    also have the "cycles", "functions" and "digest" of cycles.Interval, if qemu could tell."""

    events: list[Event]
    firmware: toolchain.Firmware

    def all(self, *names: str) -> list[Event]:
        """The events of those names, in order."""
        return [event for event in self.events if event["event"] in names]

    def first(self, name: str) -> Event:
        """The first event of that name."""
        return self.all(name)[0]

    def profile(self, metric: str = "instructions") -> tuple[list[Attempt], float]:
        """The profiled attempts, and the mean of what a signature takes outside its attempts."""
        attempts, spent, stage = [], Counter[str](), "seed"
        for event in self.all("entering", "attempt", "profile"):
            spent[stage] += event[metric]
            stage = STAGES[event.get("stage", 0)]
            if event["event"] == "attempt":
                attempts.append(Attempt(event, spent))
                spent = Counter()
        outside = spent["seed"] + sum(attempt.spent["seed"] for attempt in attempts)
        return attempts, outside / len(self.all("profile"))


def emulate(job: Job, build: toolchain.Build, fence_bytes: int = 0) -> Emulation:
    """Build and run the job. Raises EmulationError unless every output equals the host's."""
    library = toolchain.STREAMING if job.config.streams else toolchain.CORE
    subject = "cortexm/on_streaming.c" if job.config.streams else "cortexm/on_core.c"
    program = source(job, fence_bytes, build.kernels)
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
    """Link, as toolchain.link does, and run. With `addresses`, the digests cover those too."""
    with (
        tempfile.TemporaryDirectory(prefix="dilithium-lab-") as folder,
        tempfile.TemporaryFile("w+", encoding="ascii") as blocks,
    ):
        elf = Path(folder, "firmware.elf")
        toolchain.link(program, elf, build, patterns)
        firmware = toolchain.Firmware(build.target, elf.read_bytes())
        text = toolchain.run_tool(build.tool("objdump"), "-d", "--no-show-raw-insn", elf)
        listing = cycles.Listing(text, cycles.RULES[build.target])
        command = toolchain.qemu_command(build.target, elf)
        plugin = toolchain.plugin(command[0]) if "board_resume" in listing.symbols else None
        if plugin:
            marks = "resume={board_resume},pause={board_pause}".format_map(listing.symbols)
            more = f"out={blocks.fileno()},addresses={'on' if addresses else 'off'}"
            command += ["-plugin", f"file={str(plugin).replace(',', ',,')},{marks},{more}"]
        try:
            done = subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=_PATIENCE,
                check=False,
                pass_fds=[blocks.fileno()],
            )
        except subprocess.TimeoutExpired:
            raise EmulationError(
                f"the firmware did not end in {_PATIENCE} seconds", firmware
            ) from None
        blocks.seek(0)
        intervals = list(map(listing.interval, blocks))
    lines = done.stderr.splitlines()
    events = [json.loads(line) for line in lines if line.startswith("{") and line.endswith("}")]
    run = Emulation(events, firmware)
    _raise_if_stopped(run, fence_bytes)
    if done.returncode:
        raise EmulationError(f"{command[0]} failed: {done.stderr.strip()[-500:]}", firmware)
    if plugin:
        _add_intervals(run, intervals)
    return run


def _add_intervals(run: Emulation, intervals: list[cycles.Interval]) -> None:
    timed = [event for event in run.events if "instructions" in event]
    for event, interval in zip(timed, intervals, strict=True):
        if abs(interval.instructions - event["instructions"]) > _CLOCK_TOLERANCE:
            raise EmulationError(
                f"the board's timer counted {event['instructions']:,} instructions, "
                f"and qemu's plug-in {interval.instructions:,}",
                run.firmware,
            )
        event.update(interval._asdict(), instructions=event["instructions"])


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


def _compare_with_host(run: Emulation, job: Job) -> None:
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
