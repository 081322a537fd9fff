"""`dl.attempts`, a user's own keys and messages, and the arrays of keys and signatures."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import stats

import dilithium_lab as dl
from dilithium_lab.core.loop import batch as batches
from dilithium_lab.simulation import bulk

KEY = dl.scheme("ML-DSA-44").keygen(bytes(32))
MESSAGES = [b"", b"a", b"\0" * 300, *(b"%d" % n for n in range(30))]


def whole(*arguments, **options):
    found = list(dl.attempts(*arguments, **options))
    return {name: np.concatenate([batch[name] for batch in found]) for name in found[0]}


@pytest.mark.parametrize(
    ("name", "strategy"),
    [
        ("ML-DSA-44", None),
        ("ML-DSA-44(gamma2=47616,omega=140)", "r0-first"),  # every check fails at times
        ("ML-DSA-65", "prefix-reuse,cache=sum"),
        ("ML-DSA-87", "low-memory,nonce=tail"),
        ("Dilithium1-R2-AES", "sigma=25"),
        ("ML-DSA-65-ipd", None),
        ("Dilithium2-R3.0", None),
    ],
)
def test_every_field_is_that_of_the_trace(backend, name, strategy):
    how = {"seed": 5, "keys": 3, "backend": backend}
    run = dl.simulate(name, 5, strategy, **how)
    found = whole(name, 5, strategy, fields=batches.FIELDS, **how)
    traces = [run.key(i).signer(strategy, True).trace(run.message(i)) for i in range(5)]
    rows = [(i, n, attempt) for i, trace in enumerate(traces) for n, attempt in enumerate(trace)]
    assert len(found["y"]) == len(rows) == round(5 * run.mean_attempts)
    for row, (index, number, attempt) in enumerate(rows):
        failed = -1 if attempt.failed_polynomial is None else attempt.failed_polynomial
        expected = attempt.values | {"signature": index, "attempt": number}
        expected |= {"outcome": attempt.outcome, "nonces": attempt.nonces}
        expected["failed_polynomial"] = failed
        expected["e"] = 0
        assert expected.keys() == found.keys() - {"coins"}
        for field, value in expected.items():
            value = list(value) if isinstance(value, bytes) else value
            assert_array_equal(found[field][row], value, field)
    assert found["z"].dtype == np.int32


@pytest.mark.parametrize("name", ["ML-DSA-44(gamma2=47616,omega=140)", "Dilithium1-R2"])
@pytest.mark.parametrize("size", [0, 300, 2**22 - 2**13])
def test_every_value_follows_its_formula(backend, name, size):
    s, k = dl.scheme(name), dl.kernels

    def noisy(rng, shape, s):
        y = rng.integers(1 - s.gamma1 - size, s.gamma1 + min(size, 2**21), shape)
        return y.clip(-(s.q // 2)), rng.integers(-size, size + 1, (s.k, 256))

    def centred(a):
        return (a + s.q // 2) % s.q - s.q // 2

    rule = dl.Variant("noisy", mask=noisy, accept=lambda a: a["attempt"] == 2) if size else None
    key = dl.simulate(s, 1, keys=1).key(0)
    a = whole(s, 12, rule, fields=batches.FIELDS, keys=1, backend=backend)
    w = centred(k.inverse_ntt(k.dot(key.A_hat, k.ntt(a["y"])[:, None])) + a["e"])
    w1, w0 = k.decompose(s, w)
    cs1, cs2, ct0 = (k.multiply(a["c"][:, None], part) for part in (key.s1, key.s2, key.t0))
    seen, r0 = w - a["e"] - cs2 + ct0, k.decompose(s, w - a["e"] - cs2)[1]
    expected = {"w": w, "w1": w1, "w0": w0, "cs1": cs1, "cs2": cs2, "ct0": ct0, "r0": r0}
    expected |= {"z": a["y"] + cs1, "u": w0 - a["e"] - cs2, "h": k.decompose(s, seen)[0] != w1}
    expected |= {f"{name}_hat": centred(k.ntt(a[name])) for name in "ywc"}
    expected |= {f"norm_{n}": abs(expected[n]).max((1, 2)) for n in ("z", "u", "r0", "ct0")}
    for field, value in (expected | {"hint_weight": expected["h"].sum((1, 2))}).items():
        assert_array_equal(a[field], value, field)
    assert a["e"].any() == bool(size)
    if not size:  # MakeHint itself, wherever the r0 check passes, and not always otherwise
        same = (k.make_hint(s, -ct0, seen) == a["h"]).all((1, 2))
        assert same[a["norm_u"] < s.gamma2 - s.beta].all()
        assert not same.all()


def test_coins_are_uniform_and_follow_from_the_seed_alone():
    def coins(rule=None, count=600, **how):
        return whole("ML-DSA-44", count, rule, fields=("coins", "c_tilde"), **how)

    found = coins()
    assert 0 <= found["coins"].min() < found["coins"].max() < 1
    assert len(set(found["coins"])) == len(found["coins"])
    assert stats.kstest(found["coins"], "uniform").pvalue > 1e-3
    for other in (found["outcome"] == "accept", found["attempt"], np.roll(found["coins"], 1)):
        assert stats.pearsonr(found["coins"], other * 1.0).pvalue > 1e-3
    few = coins(dl.Variant("same"), 20, backend="ref")["coins"]
    assert_array_equal(few, found["coins"][: len(few)])
    assert not set(coins(count=20, seed=1)["coins"]) & set(few)


def test_signatures_that_take_far_longer_than_expected_are_whole():
    name = "ML-DSA-44(omega=50)"  # nearly every attempt has too many hints
    lengths = np.bincount(whole(name, 24)["signature"])
    assert lengths.mean() == dl.simulate(name, 24).mean_attempts > 30


def test_batches_are_bounded_and_hold_whole_signatures(monkeypatch):
    monkeypatch.setattr(bulk, "_BATCH_BYTES", 2**19)
    found = list(dl.attempts("ML-DSA-44", 400, fields="y"))
    assert max(batch["y"].nbytes for batch in found) < 2**20
    assert all(batch["attempt"][0] == 0 and batch["outcome"][-1] == "accept" for batch in found)
    outcomes = np.concatenate([batch["outcome"] for batch in found])
    counts = dl.simulate("ML-DSA-44", 400).to_dict()["outcomes"]
    assert {name: int((outcomes == name).sum()) for name in counts} == counts


def test_a_batch_of_long_signatures_is_cut_short(monkeypatch):
    monkeypatch.setattr(bulk, "_BATCH_BYTES", 2**18)
    late = dl.Variant("late", accept=lambda a: a["attempt"] == 49)
    found = dl.attempts("ML-DSA-44", 4, late, fields="y")
    assert [batch["signature"].tolist() for batch in found] == [[n] * 50 for n in range(4)]


def test_only_the_fields_that_are_asked_for_are_computed(monkeypatch):
    monkeypatch.setitem(batches._RECIPES, "u", None)
    batch = next(dl.attempts("ML-DSA-44", 2, fields=["cs1"]))
    assert set(batch) == {"signature", "attempt", "outcome", "cs1"}
    with pytest.raises(KeyError, match="ask for 'z'"):
        batch["z"]
    with pytest.raises(TypeError, match="not callable"):
        next(dl.attempts("ML-DSA-44", 2, fields=["u"]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "number of signatures"),
        ({"signatures": 1, "fields": ["norm"]}, "unknown field"),
        ({"signatures": 1, "fields": ["_keys"]}, "unknown field"),
        ({"signatures": 2, "messages": [b""]}, "there are 1 messages"),
        ({"messages": []}, "empty"),
        ({"messages": b"abc"}, "sequence of bytes"),
        ({"signatures": 1, "key": KEY.public_key()}, "must be a private key"),
        ({"signatures": 1, "key": dl.scheme("ML-DSA-65").keygen()}, "is for ML-DSA-65"),
        ({"signatures": 1, "key": KEY, "strategy": "tail-reuse"}, "experimental"),
    ],
)
def test_bad_arguments_are_refused_at_the_call(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        dl.attempts("ML-DSA-44", **options)


@pytest.mark.parametrize("strategy", ["fastest", "low-memory"])
def test_a_users_key_and_messages_are_the_ones_signed(strategy):
    lengths = [len(KEY.trace(message)) for message in MESSAGES]
    found = whole("ML-DSA-44", strategy=strategy, key=KEY, messages=iter(MESSAGES))
    assert np.bincount(found["signature"]).tolist() == lengths
    run = dl.simulate("ML-DSA-44", strategy=strategy, key=KEY, messages=MESSAGES, workers=2)
    assert run.attempts["signatures"].tolist() == np.bincount(lengths)[1:].tolist()
    assert (run.message(1), run.key(7).expanded_bytes()) == (b"a", KEY.expanded_bytes())


def test_compare_takes_them_too():
    found = dl.compare("ML-DSA-44", ["reference"], key=KEY, messages=iter(MESSAGES), timed=1)
    expected = np.mean([len(KEY.trace(message)) for message in MESSAGES])
    assert found.table["attempts"].tolist() == pytest.approx([expected])


def test_a_users_key_stays_out_of_pickles_checkpoints_and_clusters(tmp_path):
    other = dl.scheme("ML-DSA-44").keygen(bytes([1]) * 32)
    for key, messages in ((KEY, MESSAGES), (other, MESSAGES), (KEY, [m + b"." for m in MESSAGES])):
        run = dl.simulate("ML-DSA-44", key=key, messages=messages, checkpoint=tmp_path)
        assert run.mean_attempts == np.mean([len(key.trace(message)) for message in messages])
    stored = pickle.dumps(run) + b"".join(p.read_bytes() for p in tmp_path.glob("*/*.chunk"))
    assert KEY.expanded_bytes()[32:64] not in stored
    assert pickle.loads(pickle.dumps(run)).to_dict() == run.to_dict()
    with pytest.raises(ValueError, match="never sent to a cluster"):
        dl.simulate("ML-DSA-44", 10, key=KEY, client="tcp://127.0.0.1:1")


@pytest.mark.parametrize("name", ["ML-DSA-65", "Dilithium2-AES", "Dilithium1-R2"])
def test_keys_and_signatures_come_apart_into_their_arrays(name):
    s, k = dl.scheme(name), dl.kernels
    key = s.keygen(bytes(s.seed_bytes))
    public, last = key.public_key(), key.trace(b"m")[-1].values
    t = k.inverse_ntt(k.dot(public.A_hat, k.ntt(key.s1))) + key.s2
    assert_array_equal(t % s.q, ((public.t1 << s.d) + key.t0) % s.q)
    assert_array_equal(key.t1, public.t1)
    assert key.A_hat.shape == (s.k, s.l, s.n)

    signature = key.sign(b"m", deterministic=True)
    c_tilde, z, h = s.decode_signature(signature)
    assert (c_tilde, z.tolist(), h.tolist()) == (
        last["c_tilde"],
        last["z"].tolist(),
        last["h"].tolist(),
    )
    assert s.encode_signature(c_tilde, z.tolist(), h.astype(bool)) == signature


def test_what_does_not_fit_a_signature_is_refused():
    s, signature = KEY.scheme, KEY.sign(b"", deterministic=True)
    c_tilde, z, h = s.decode_signature(signature)
    for parts, message in [
        ((c_tilde[1:], z, h), "32 bytes"),
        ((c_tilde, z[1:], h), "shape"),
        ((c_tilde, z * 0 - s.gamma1, h), "values from"),
        ((c_tilde, z, h * 0 + 1), "holds 80"),
    ]:
        with pytest.raises(ValueError, match=message):
            s.encode_signature(*parts)
    assert s.decode_signature(s.encode_signature(c_tilde, z * 0 + s.gamma1, h)).z.min() == s.gamma1
    at = -s.omega - s.k
    swapped = signature[:at] + signature[at + 1 : at - 1 : -1] + signature[at + 2 :]
    for damaged in (swapped, signature[:-1] + b"\xff", signature[:-5] + b"\1" + signature[-4:]):
        with pytest.raises(ValueError, match="valid encoding"):
            s.decode_signature(damaged)
