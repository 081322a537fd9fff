"""A user's code goes to other processes only where that changes nothing."""

import os
import signal
import subprocess
import sys
import threading
import time
from dataclasses import dataclass

import numpy as np
import pytest

import dilithium_lab as dl
from dilithium_lab.simulation import executors
from dilithium_lab.simulation.counting import CountingJob
from dilithium_lab.simulation.processes import Processes, Remote
from dilithium_lab.simulation.run import Run
from dilithium_lab.simulation.user_code import UserCode, packed


@dataclass
class Job:
    identity: dict

    def tally(self, start, stop):
        return {"value": np.array([self.identity["code"].value(start)])}


@pytest.fixture(scope="module")
def processes():
    yield (pool := Processes(1))
    pool.close()


def tried(function, processes):
    """In a thread, as the executor has it."""
    remote = Remote(Job({"code": UserCode("f", function)}), processes)
    function(0)

    def work():
        remote.try_out()
        for _ in range(2):  # the trial's verdict is in once later work has come back
            processes.submit(b"", range(0)).exception()

    (thread := threading.Thread(target=work)).start()
    thread.join()
    return remote


def test_plain_code_is_sent(processes):
    remote = tried(lambda start: start and os.getpid(), processes)
    assert remote.is_ready
    assert remote.tally(1, 2)["value"] != os.getpid()


def test_code_that_records_or_cannot_travel_or_disagrees_stays_here(processes):
    seen, lock = [], threading.Lock()
    assert not tried(lambda start: seen.append(start) or 0, processes).is_ready
    assert not tried(lambda start: lock.locked(), processes).is_ready
    assert not tried(lambda start: os.getpid(), processes).is_ready


def test_what_is_recorded_only_now_and_then_is_not_lost(processes):
    rare = set()

    def accept(a):
        rare.update(number for number in a["signature"].tolist() if number == 20)
        return a["outcome"] == "accept"

    job = CountingJob(Run(keys=1).workload("ML-DSA-44", dl.Variant("v", accept=accept)))
    remote = Remote(job, processes)
    remote._packed, remote.is_ready = packed(job), True
    remote.tally(8, 16)
    assert remote.is_ready
    remote.tally(16, 24)
    assert rare == {20}


def test_objects_that_defy_a_digest_stay_here(processes):
    """As does a dict to which another thread is adding."""

    class Growing:
        def __reduce__(self):
            seen[len(seen)] = Growing()
            return tuple, ()

    seen = {"a": Growing(), "b": Growing()}
    assert not tried(lambda start: len(seen), processes).is_ready


def test_an_error_comes_with_its_own_traceback(processes):
    remote = tried(lambda start: 1 // (1 - start), processes)
    with pytest.raises(ZeroDivisionError) as error:
        remote.tally(1, 2)
    assert error.traceback[-1].name == "<lambda>"


@pytest.mark.slow
def test_any_number_of_workers_gives_the_same_result(tmp_path, monkeypatch):
    monkeypatch.setattr(executors, "_WORTH_PROCESSES", 0)
    monkeypatch.setattr(executors._Local, "chunk_seconds", 0)
    parent = os.getpid()

    def accept(a):
        if os.getpid() != parent:
            (tmp_path / f"used {a['signature'].max() > 8}").touch()
        elif a["signature"].max() > 64 and not (tmp_path / "used True").exists():
            time.sleep(0.05)
        return (a["outcome"] == "accept") & (a["hint_weight"] < 70)

    idea = dl.Variant("v", accept=accept)
    three, one = (dl.simulate("ML-DSA-44", 2000, idea, workers=n).to_dict() for n in (3, 1))
    assert (tmp_path / "used True").exists()
    assert three == one


@pytest.mark.slow
def test_no_process_outlives_a_parent_that_is_killed():
    program = (
        "import os; from dilithium_lab.simulation.processes import Processes\n"
        "(pool := Processes(1)).submit(b'', range(0)).exception(); os.kill(os.getpid(), 9)"
    )
    # The pipes close once the last process that holds them has ended.
    run = subprocess.run([sys.executable, "-Pc", program], capture_output=True, timeout=120)
    assert run.returncode == -signal.SIGKILL
