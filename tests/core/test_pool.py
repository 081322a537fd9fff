"""An entry of the offline pool is used once, and wiped.

An entry and a message decide a signature, so one message signed again and again shows any reuse.
"""

import copy
import gc
import os
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from core import cases
from core.cases import key_of

import dilithium_lab as dl
from dilithium_lab.core.binding.native import ffi


@pytest.fixture
def signer():
    return key_of("ML-DSA-44").signer(experimental=True)


def contents(pool):
    return bytes(ffi.buffer(pool._entries))


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("name", dl.schemes())
def test_signatures_verify_from_the_pool_and_after_it(name, packed, backend):
    key = key_of(name, backend)
    pool, signatures = key.signer(experimental=True).precompute(24, packed), []
    while not pool.misses:
        signatures.append(pool.sign(b"same"))
        cases.verify_everywhere(key, signatures[-1], b"same")
    assert len(pool) == 0
    assert len(set(signatures)) == len(signatures)


@pytest.mark.parametrize("strategy", ["reference", "pspm-tee", "product=schoolbook", "sigma=25"])
def test_a_pool_signs_under_any_fresh_strategy(strategy, backend):
    key = key_of("ML-DSA-65", backend)
    pool = key.signer(strategy, experimental=True, packed=True).precompute(300)
    key.public_key().verify(pool.sign(b"m", b"c", prehash="SHA2-512"), b"m", b"c", prehash="sha512")
    assert len(pool) < 300
    assert pool.misses == 0


@pytest.mark.parametrize(("packed", "entry"), [(False, 12 * 1024), (True, 32 * 4 * (18 + 18 + 6))])
def test_nbytes_is_the_true_size(signer, packed, entry):
    pool = signer.precompute(7, packed)
    assert (len(pool), pool.nbytes, len(contents(pool))) == (7, 7 * entry, 7 * entry)


@pytest.mark.parametrize("packed", [False, True])
def test_used_entries_are_wiped_and_the_others_untouched(signer, packed):
    pool = signer.precompute(30, packed)
    before = contents(pool)
    while len(pool):
        pool.sign(b"")
        left = len(pool) * pool.nbytes // 30
        assert contents(pool) == before[:left] + bytes(pool.nbytes - left)


def test_a_pool_is_wiped_when_it_is_dropped(signer):
    pool = signer.precompute(3)
    memory = ffi.buffer(pool._entries)
    assert any(bytes(memory))
    del pool
    gc.collect()
    assert not any(bytes(memory))


def test_no_two_entries_are_alike_across_seeds_refills_and_pools(signer):
    first, second = signer.precompute(600, packed=True), signer.precompute(600, packed=True)
    held = contents(first) + contents(second)
    while len(first):
        first.sign(b"")
    first.refill()
    held += contents(first)
    entry, mask_polynomial = first.nbytes // 600, 32 * 18
    masks = [
        held[start : start + mask_polynomial]
        for at in range(0, len(held), entry)
        for start in range(at, at + 4 * mask_polynomial, mask_polynomial)
    ]
    assert len(set(masks)) == len(masks) == 3 * 600 * 4


def test_each_attempt_takes_one_entry_or_counts_one_miss():
    pool = key_of("ML-DSA-44").signer(experimental=True, max_attempts=1).precompute(30)
    refused = 0
    for attempts in range(1, 61):
        try:
            pool.sign(b"")
        except dl.AttemptsExceeded:
            refused += 1
        assert (len(pool), pool.misses) == (max(30 - attempts, 0), max(attempts - 30, 0))
    assert refused


def test_threads_that_sign_and_refill_never_share_an_entry(signer):
    pool = signer.precompute(200)

    def work(turn):
        if turn % 50 == 0:
            pool.refill()
        return pool.sign(b"same")

    with ThreadPoolExecutor(8) as threads:
        signatures = list(threads.map(work, range(800)))
    assert len(set(signatures)) == 800
    assert key_of("ML-DSA-44").public_key().verify_many(signatures, [b"same"] * 800).all()


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
@pytest.mark.parametrize("while_signing", [False, True])
def test_a_forked_child_finds_the_pool_empty_and_wiped(signer, while_signing):
    pool = signer.precompute(200)
    reader, writer = os.pipe()
    if while_signing:
        pool._lock.acquire()
    if (child := os.fork()) == 0:
        try:
            state = (len(pool), any(contents(pool)), pool._lock.locked())
            signature = None if state[2] else pool.sign(b"same")
            os.write(writer, pickle.dumps((state, signature, pool.misses)))
        finally:
            os._exit(0)
    if while_signing:
        pool._lock.release()
    os.close(writer)
    with os.fdopen(reader, "rb") as pipe:
        state, signature, misses = pickle.load(pipe)
    os.waitpid(child, 0)

    assert state == (0, False, False)
    assert misses >= 1
    assert len(pool) == 200
    assert pool.sign(b"same") != signature
    cases.verify_everywhere(key_of("ML-DSA-44"), signature, b"same")


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_a_pool_cannot_be_copied(signer, duplicate):
    with pytest.raises(TypeError, match="cannot be copied or pickled"):
        duplicate(signer.precompute(1))


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"deterministic": True}, "neither deterministic=True nor rnd"),
        ({"rnd": bytes(32)}, "neither deterministic=True nor rnd"),
        ({"context": bytes(256)}, "at most 255"),
    ],
)
def test_a_refused_call_uses_no_entry(signer, arguments, error):
    pool = signer.precompute(2)
    with pytest.raises(ValueError, match=error):
        pool.sign(b"", **arguments)
    assert len(pool) == 2


@pytest.mark.parametrize(
    ("options", "attempts", "error"),
    [
        ({"experimental": False}, 1, "experimental=True"),
        ({"strategy": "tail-reuse"}, 1, "no offline pool"),
        ({"strategy": "low-memory"}, 1, "no offline pool"),
        ({"scenario": 1}, 1, "needs the expanded key"),
        ({}, 0, "attempts must be from 1 to"),
        ({}, 10**12, "attempts must be from 1 to"),
    ],
)
def test_impossible_pools_are_refused_with_the_reason(options, attempts, error):
    signer = key_of("ML-DSA-44").signer(**{"experimental": True} | options)
    with pytest.raises(ValueError, match=error):
        signer.precompute(attempts)
