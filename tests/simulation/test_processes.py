"""A user's code goes to other processes only where that changes nothing."""

import os
import threading
import time
from dataclasses import dataclass

import numpy as np
import pytest

import dilithium_lab as dl
from dilithium_lab.simulation import executors
from dilithium_lab.simulation.processes import Processes, Remote
from dilithium_lab.simulation.user_code import UserCode


@dataclass
class Job:
    function: object

    def tally(self, start, stop):
        return {"value": np.array([self.function(start)])}


@pytest.fixture(scope="module")
def processes():
    yield (pool := Processes(1))
    pool.close()


def tried(function, processes):
    """In a thread, as the executor has it."""
    remote = Remote(Job(function), [UserCode("f", function)], processes)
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
