import _thread
import errno
import hashlib
import os
import time
import tracemalloc
from dataclasses import dataclass, field
from functools import reduce
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dilithium_lab as dl
from dilithium_lab.simulation import store
from dilithium_lab.simulation.counting import CountingJob
from dilithium_lab.simulation.run import Run
from dilithium_lab.simulation.tallies import digest_of, merge
from dilithium_lab.simulation.workload import Workload, _Keyring


def run_job(job, signatures, **options):
    with Run(**options).started(signatures, "") as driver:
        return driver.tally(job, signatures)


@dataclass
class Sums:
    """A job that signs nothing, and remembers what it was asked for."""

    name: str = "sums"
    fail_from: int = 10**15
    asked: list = field(default_factory=list)

    @property
    def identity(self):
        return {"job": self.name}

    def tally(self, start, stop):
        if stop > self.fail_from:
            raise RuntimeError("the job failed")
        self.asked.append(stop - start)
        return {"sums": np.array([stop - start, (start + stop - 1) * (stop - start) // 2])}


def computed(signatures, folder, job=None):
    """How many signatures a run had to compute. Its result must be right."""
    job = job or Sums()
    total = run_job(job, signatures, checkpoint=folder, workers=1)
    assert total["sums"].tolist() == [signatures, signatures * (signatures - 1) // 2]
    return sum(job.asked)


@settings(max_examples=10)
@given(st.sets(st.integers(1, 59), max_size=5), st.sampled_from([1, 5, 300]), st.randoms())
def test_any_cuts_in_any_order_give_the_same_tally(cuts, keys, random):
    job = CountingJob(Run(keys=keys).workload("Dilithium1-R2", "prefix-reuse"))
    parts = [job.tally(*span) for span in pairwise([0, *sorted(cuts), 60])]
    random.shuffle(parts)
    np.testing.assert_equal(reduce(merge, parts), job.tally(0, 60))


def test_a_chunk_longer_than_the_signers_batch_loses_nothing():
    job = CountingJob(Run(keys=2).workload("Dilithium1-R2(gamma1=2^20)"))
    np.testing.assert_equal(merge(job.tally(0, 700), job.tally(700, 1100)), job.tally(0, 1100))


def test_indices_past_32_bits_are_signed_as_they_are():
    work, index = Run(keys=7).workload("ML-DSA-44"), 10**12 - 20
    tally = CountingJob(work).tally(index, index + 20)
    lengths = [len(work.key(i % 7).trace(work.message(i))) for i in range(index, index + 20)]
    assert tally["runs"].tolist() == np.bincount(lengths)[1:].tolist()


def test_a_sum_that_would_wrap_is_refused():
    with pytest.raises(OverflowError, match="'large'"):
        merge({"large": np.array([2**62])}, {"large": np.array([2**62])})


def test_memory_does_not_grow_with_the_chunks(tmp_path):
    def peak(signatures):
        job = Sums(str(signatures), asked=type("Forgetful", (), {"append": lambda *_: None})())
        tracemalloc.start()
        run_job(job, signatures, checkpoint=tmp_path, workers=2)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(100)  # which loads the libraries
    assert peak(2 * 10**9) < peak(2 * 10**7) + 100_000


def test_only_what_is_missing_is_computed(tmp_path):
    assert [computed(n, tmp_path) for n in (1000, 1000, 2500, 2500)] == [1000, 0, 1500, 0]
    assert computed(1000, tmp_path, Sums("another job")) == 1000


def test_lowering_the_count_loses_nothing(tmp_path):
    assert [computed(n, tmp_path) for n in (1000, 3000, 2000, 3000, 2000)] == [
        *(1000, 2000, 1000, 0, 0)
    ]


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[:-1],
        lambda content: content[:40],
        lambda content: bytes(len(content)),
        lambda content: content.replace(b"[[1000,", b"[[1001,"),
        lambda content: content[:-60] + bytes([content[-60] ^ 1]) + content[-59:],
    ],
)
def test_a_damaged_segment_is_computed_again(tmp_path, damage):
    computed(1000, tmp_path), computed(1300, tmp_path)
    (path,) = tmp_path.glob("*/00000002.chunk")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.warns(UserWarning, match="00000002.chunk is damaged"):
        assert computed(1300, tmp_path) == 300
    assert computed(1300, tmp_path) == 0


def test_a_copied_segment_is_not_counted_twice_or_for_another_job(tmp_path):
    computed(100, tmp_path)
    (path,) = tmp_path.glob("*/*.chunk")
    path.with_stem("00000007").write_bytes(path.read_bytes())
    assert computed(150, tmp_path) == 50
    path.parent.rename(tmp_path / store.folder_name({"job": "other"}))
    with pytest.warns(UserWarning, match="damaged"):
        assert computed(150, tmp_path, Sums("other")) == 150


def test_a_later_format_is_refused_and_kept(tmp_path):
    computed(100, tmp_path)
    (path,) = tmp_path.glob("*/*.chunk")
    body = path.read_bytes()[:-32].replace(b'"format":1', b'"format":2')
    path.write_bytes(body + hashlib.sha256(body).digest())
    with pytest.raises(ValueError, match="has format 2"):
        computed(100, tmp_path)
    assert path.exists()


def test_a_failure_keeps_the_finished_chunks(tmp_path):
    failing = Sums(fail_from=5000)
    with pytest.raises(RuntimeError, match="the job failed"):
        computed(10_000, tmp_path, failing)
    assert computed(10_000, tmp_path) == 10_000 - sum(failing.asked) < 10_000


def test_a_full_disk_keeps_what_was_saved_before(tmp_path, monkeypatch):
    writes = iter(range(4))

    def fsync_until_full(descriptor):
        if next(writes, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(store, "SAVE_SECONDS", 0)
        patch.setattr(os, "fsync", fsync_until_full)
        with pytest.raises(OSError, match=r"No space left.*00000001\.chunk"):
            computed(10**6, tmp_path, job := Sums())
    assert not list(tmp_path.glob("*/*.draft"))
    assert computed(10**6, tmp_path) == 10**6 - sum(job.asked[:4])


def test_segments_roll_over_and_add_up(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "SAVE_SECONDS", 0)
    monkeypatch.setattr(store, "SEGMENT_SECONDS", 0)
    computed(10**5, tmp_path, job := Sums())
    assert len(list(tmp_path.glob("*/*.chunk"))) == len(job.asked) > 3
    assert computed(10**5, tmp_path) == 0


def test_ctrl_c_gives_the_result_so_far_and_keeps_it(tmp_path, monkeypatch):
    tally, spans = CountingJob.tally, []

    def interrupting(job, start, stop):
        spans.append(range(start, stop))
        if len(spans) == 3:  # submitted only once the first has been merged
            _thread.interrupt_main()
            time.sleep(0.05)
        return tally(job, start, stop)

    with monkeypatch.context() as patch:
        patch.setattr(CountingJob, "tally", interrupting)
        with pytest.raises(KeyboardInterrupt) as stop:
            dl.simulate("ML-DSA-44", 10**9, workers=1, checkpoint=tmp_path)
    partial = stop.value.partial
    monkeypatch.setattr(CountingJob, "tally", None)
    stored = dl.simulate("ML-DSA-44", partial.signatures, checkpoint=tmp_path)
    assert partial.signatures >= len(spans[0])
    assert stored.attempts.equals(partial.attempts)


def test_many_keys_are_each_made_once_and_give_the_same_tally(tmp_path, monkeypatch):
    work, made = Run(keys=600, seed=5).workload("ML-DSA-44"), []
    whole = CountingJob(work).tally(0, 2000)
    monkeypatch.setattr(
        "dilithium_lab.simulation.workload._Keyring._kept", lambda *given: given[-1]
    )
    monkeypatch.setattr("dilithium_lab.simulation.workload._shared", _Keyring)
    monkeypatch.setattr(Workload, "key", lambda w, n, key=Workload.key: made.append(n) or key(w, n))
    run_job(CountingJob(work), 1300, checkpoint=tmp_path)
    assert sorted(made) == list(range(600))
    assert digest_of(run_job(CountingJob(work), 2000, checkpoint=tmp_path)) == digest_of(whole)
