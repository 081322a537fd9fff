"""Running a job under qemu, and checking its report against the host."""

import json
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dilithium_lab.measure.cortexm import toolchain
from dilithium_lab.measure.cortexm.job import Job, source

STAGES = ("seed", "mask", "commit", "challenge", "respond")  # in the order of dl_stage
_RAM_START = 0x20000000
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
    """The counts of one emulated attempt, and the instructions of its stages."""

    counts: Event
    instructions: Counter[str]


@dataclass(frozen=True)
class Emulation:
    """The firmware's report, one event to a line of its output. It has been checked."""

    events: list[Event]
    firmware: toolchain.Firmware

    def all(self, *names: str) -> list[Event]:
        """The events of those names, in order."""
        return [event for event in self.events if event["event"] in names]

    def first(self, name: str) -> Event:
        """The first event of that name."""
        return self.all(name)[0]

    def profile(self) -> tuple[list[Attempt], float]:
        """The profiled attempts, and the mean of what a signature takes outside its attempts."""
        attempts, spent, stage = [], Counter[str](), "seed"
        for event in self.all("entering", "attempt", "profile"):
            spent[stage] += event["instructions"]
            stage = STAGES[event.get("stage", 0)]
            if event["event"] == "attempt":
                attempts.append(Attempt(event, spent))
                spent = Counter()
        outside = spent["seed"] + sum(attempt.instructions["seed"] for attempt in attempts)
        return attempts, outside / len(self.all("profile"))


def emulate(job: Job, target: str, optimization: str, fence_bytes: int = 0) -> Emulation:
    """Build and run the job. Raises EmulationError unless every output equals the host's."""
    with tempfile.TemporaryDirectory(prefix="dilithium-lab-") as folder:
        elf = Path(folder, "firmware.elf")
        toolchain.link(source(job, fence_bytes), elf, target, optimization, job.config.streams)
        firmware = toolchain.Firmware(target, elf.read_bytes())
        try:
            done = subprocess.run(
                toolchain.qemu_command(target, elf),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=_PATIENCE,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise EmulationError(
                f"the firmware did not end in {_PATIENCE} seconds", firmware
            ) from None
        lines = done.stderr.splitlines()
        events = [json.loads(line) for line in lines if line.startswith("{") and line.endswith("}")]
        run = Emulation(events, firmware)
    _raise_if_stopped(run, fence_bytes)
    if done.returncode:
        raise EmulationError(f"{toolchain.QEMU} failed: {done.stderr.strip()[-500:]}", firmware)
    _compare_with_host(run, job)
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
        offset = event["address"] - _RAM_START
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
        "refused a valid signature": run.first("verify")["status"] == 0,
        "accepted a signature of another message": run.first("refuse")["status"] != 0,
    }
    if wrong := [what for what, holds in agrees.items() if not holds]:
        raise EmulationError(f"the emulated board {', and '.join(wrong)}", run.firmware)
