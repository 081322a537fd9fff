"""The loop model against closed forms, brute force and the C core's own sizes."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import dilithium_lab as dl
from dilithium_lab.core.binding.limits import N, Q
from dilithium_lab.core.primitives.encodings import private_parts
from dilithium_lab.theory import loop

# p_z, p_r0, the hint rejection rate and its spread over keys, mean attempts, three quantiles.
# The hint figures come from a separate calculation that sampled keys and challenges.
KNOWN = {
    "Dilithium1-R2": (0.693017, 0.332188, 0.00057, 0.00023, 4.346, [9, 12, 18]),
    "Dilithium2-R2": (0.620836, 0.279811, 0.00105, 0.00043, 5.763, [13, 16, 25]),
    "Dilithium3-R2": (0.584046, 0.259917, 0.00149, 0.00057, 6.597, [15, 19, 29]),
    "Dilithium4-R2": (0.651984, 0.357059, 0.00011, 0.00005, 4.296, [9, 12, 18]),
    "ML-DSA-44": (0.541471, 0.429748, 0.0145, 0.0044, 4.361, [9, 12, 18]),
    "ML-DSA-65": (0.618891, 0.315654, 0.00378, 0.00085, 5.138, [11, 14, 22]),
    "ML-DSA-87": (0.662382, 0.389540, 0.0078, 0.0018, 3.906, [8, 11, 16]),
}


@pytest.mark.parametrize("name", KNOWN)
def test_published_sets(name):
    p_z, p_r0, hint, spread, mean, quantiles = KNOWN[name]
    model = loop(name)
    assert (model.p_z, model.p_r0) == pytest.approx((p_z, p_r0), abs=1e-6)
    assert model.hint_rejection == pytest.approx(hint, rel=0.02)
    assert model.key_spread.hint_rejection == pytest.approx(spread, rel=0.08)
    assert model.mean_attempts == pytest.approx(mean, abs=6e-4)
    assert [model.quantile(s) for s in (0.9, 0.95, 0.99)] == quantiles


@pytest.mark.parametrize("name", dl.schemes())
def test_the_norm_checks_have_their_closed_forms(name):
    s, model = dl.scheme(name), loop(name)
    masks = 2 * s.gamma1 - (s.generation == "round2")
    p_z = ((2 * (s.gamma1 - s.beta) - 1) / masks) ** (N * s.l)
    p_r0 = ((Q - 1) // (2 * s.gamma2) * (2 * (s.gamma2 - s.beta) - 1) / Q) ** (N * s.k)
    assert (model.p_z, model.p_r0) == pytest.approx((p_z, p_r0), rel=1e-11)


@pytest.mark.parametrize(
    "name", ["ML-DSA-44", "ML-DSA-65", "Dilithium3-R2", "ML-DSA-44(d=14,k=2,omega=255)"]
)
def test_ct0_rejection_against_exact_counting(name):
    """A sum of tau values uniform in (-2^(d-1), 2^(d-1)], by inclusion and exclusion."""
    s = dl.scheme(name)
    width = 2**s.d
    slack = s.tau * (width - 1) // 2 - s.gamma2
    ways = sum(
        (-1) ** j * math.comb(s.tau, j) * math.comb(slack - j * width + s.tau, s.tau)
        for j in range(slack // width + 1)
    )
    expected = -math.expm1(N * s.k * math.log1p(-2 * ways / width**s.tau))
    assert loop(name).ct0_rejection == pytest.approx(expected, rel=0.02, abs=0)


def sampled_hint_rejection(s, t0, challenges, rng):
    """P(weight > omega) for real products c t0, with each hint's own chance."""
    c = np.zeros((challenges, N))
    c[:, : s.tau] = rng.choice([-1, 1], (challenges, s.tau))
    twist = np.exp(1j * np.pi * np.arange(N) / N)
    spectra = np.fft.fft(rng.permuted(c, axis=1) * twist)[:, None] * np.fft.fft(t0 * twist)
    x = (np.fft.ifft(spectra) / twist).real.round().reshape(challenges, -1)
    window = s.gamma2 - s.beta
    tie = (x < 0) * (1 - 2 * s.gamma2 / (Q - 1))
    chances = np.maximum(np.abs(x) - s.beta - 1 + tie, 0) / (2 * window - 1)
    weights = np.zeros((s.omega + 1, challenges))
    weights[0] = 1
    for chance in np.ascontiguousarray(chances.T):
        moved = weights * chance
        weights -= moved
        weights[1:] += moved[:-1]
    return 1 - weights.sum(axis=0)


@pytest.mark.parametrize(("name", "seed"), [("ML-DSA-44", 0), ("ML-DSA-44", 1), ("ML-DSA-65", 2)])
def test_one_keys_hint_rejection_against_real_products(name, seed):
    s = dl.scheme(name)
    key = s.keygen(bytes([seed]) * 32)
    t0 = private_parts(s, key.expanded_bytes()).t0.astype(np.int64)
    sample = sampled_hint_rejection(s, t0, 2000, np.random.default_rng(seed))
    assert loop(s, key=key).hint_rejection == pytest.approx(sample.mean(), rel=0.05)


@pytest.mark.slow
def test_keys_average_to_the_averaged_model():
    s = dl.scheme("ML-DSA-44")
    rates = [loop(s, key=s.keygen(bytes([n]) * 32)).hint_rejection for n in range(128)]
    assert np.mean(rates) == pytest.approx(loop(s).hint_rejection, rel=0.08)
    assert np.std(rates) == pytest.approx(loop(s).key_spread.hint_rejection, rel=0.2)


def key_with_t0_of_size(s, size):
    t0 = np.random.default_rng(0).choice([-size, size], N * s.k).tolist()
    fields = sum(2 ** (s.d - 1) - value << s.d * n for n, value in enumerate(t0))
    packed = fields.to_bytes(32 * s.k * s.d, "little")
    return s.private_key(s.keygen(bytes(32)).expanded_bytes()[: -len(packed)] + packed)


def test_crafted_keys_at_both_extremes():
    s = dl.scheme("ML-DSA-44(omega=48)")  # the largest t0 sets about 110 hints
    with pytest.raises(ValueError, match="t0 is too large"):
        loop(s, key=key_with_t0_of_size(s, 4095))
    model = loop(s, key=key_with_t0_of_size(s, 0))
    assert (model.ct0_rejection, model.hint_rejection) == (0, 0)
    assert model.mean_attempts == pytest.approx(loop(s, hints=False).mean_attempts)


def test_budgets_far_into_the_tail():
    model = loop("ML-DSA-65")
    assert [model.budget(miss) for miss in (1e-9, 2**-256)] == [96, 820]
    assert model.quantile(1 - Fraction(1, 2**256)) == 820
    assert math.log2(model.sf(814)) == pytest.approx(-254.2, abs=0.05)
    assert model.budget(Fraction(1, 2**2560)) == pytest.approx(8200, abs=3)


def test_an_ageing_tail_against_powers_of_the_matrix():
    model = loop("ML-DSA-44", "tail-reuse-z-first")
    moves = model._chain.transitions[:, :-1]
    for attempts in (1, 2, 10, 100, 600):
        exact = np.linalg.matrix_power(moves, attempts)[0].sum()
        assert model.sf(attempts) == pytest.approx(exact, rel=1e-9, abs=0)
    assert model.sf(2) < model.sf(1) ** 2  # not geometric


@pytest.mark.parametrize("strategy", ["reference", "prefix-reuse", "tail-reuse-z-first", "p=0"])
def test_the_distribution_is_consistent(strategy):
    model, n = loop("ML-DSA-87", strategy), np.arange(1, 500)
    pmf = model.pmf(n)
    assert np.cumsum(pmf) == pytest.approx(model.cdf(n))
    assert pmf @ n == pytest.approx(model.mean_attempts)
    assert pmf @ (n - model.mean_attempts) ** 2 == pytest.approx(model.std_attempts**2)
    assert [model.budget(miss) for miss in model.sf(n)] == n.tolist()
    assert sum(model.rejections.values()) == pytest.approx(model.mean_attempts - 1)
    assert [model.pmf(x) for x in (-1, 0, 1.5, math.inf)] == [0, 0, 0, 0]
    assert [model.cdf(x) for x in (-math.inf, 0, 1.5, math.inf)] == [0, 0, model.cdf(1), 1]


def test_shares_follow_the_order_of_the_checks():
    z_first, r0_first = (loop("ML-DSA-44", f"order={order}") for order in ("z", "r0"))
    rejected = 1 - z_first.acceptance
    assert z_first.rejection_shares["z"] == pytest.approx((1 - z_first.p_z) / rejected)
    assert r0_first.rejection_shares["r0"] == pytest.approx((1 - z_first.p_r0) / rejected)
    assert r0_first.rejection_shares["hint"] == pytest.approx(0.0044, abs=1e-4)


@pytest.mark.parametrize("name", ["Dilithium2", "Dilithium3", "Dilithium5"])
def test_masks_drawn_under_reuse_have_their_closed_forms(name):
    tail, prefix = (loop(name, s, hints=False) for s in ("tail-reuse", "prefix-reuse"))
    l, p_z = tail.scheme.l, tail.p_z
    heads = tail.mean_attempts * (1 - tail.p_r0)
    assert tail.operations["mask_polynomials"] == pytest.approx(heads + l / p_z)
    prefixes = (1 - p_z) / (p_z * (1 - p_z ** (1 / l)))
    assert prefix.operations["mask_polynomials"] == pytest.approx(heads + prefixes)


@pytest.mark.slow
@settings(max_examples=30)
@given(
    st.fixed_dictionaries(
        {},
        optional={
            "k": st.integers(1, 12),
            "l": st.integers(1, 12),
            "eta": st.integers(1, 7),
            "tau": st.sampled_from([1, 2, 20, 64]),
            "beta": st.sampled_from([1, 30, 400]),
            "gamma1": st.sampled_from([2**13, 2**16, 2**21]),
            "gamma2": st.sampled_from([16368, 95232, 1047552]),
            "omega": st.sampled_from([1, 80, 255]),
            "d": st.integers(10, 14),
        },
    ),
    st.sampled_from(["ML-DSA-65", "Dilithium1-R2-AES"]),
    st.sampled_from(["pspm-tee", "prefix-reuse", "tail-reuse-z-first", "p=0", "sigma=0.1"]),
)
def test_any_custom_set_has_a_finite_model(changes, base, strategy):
    try:
        scheme = dl.scheme(base).replace(**changes)
    except ValueError:
        assume(False)
    model = loop(scheme, strategy)
    json.dumps([model.to_dict(), dl.theory.leakage(scheme, strategy).to_dict()], allow_nan=False)
    assert 0 < model.acceptance < 1
    assert model.sf(model.budget(2**-256)) <= 2**-256 < model.sf(model.budget(2**-256) - 1)


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("name", ["ML-DSA-44", "ML-DSA-87(gamma1=2^20)", "Dilithium3-R2"])
def test_sizes_are_those_of_real_pools_and_keys(name, packed):
    key = dl.scheme(name).keygen()
    signer = key.signer("reference", experimental=True, packed=packed)
    assert dl.theory.key_bytes(name, packed=packed) == signer.nbytes
    assert dl.theory.pool_bytes(name, 3, packed=packed) == signer.precompute(3, packed).nbytes


def test_bad_arguments_are_named():
    model, key = loop("ML-DSA-44"), dl.scheme("Dilithium2").keygen()
    for value in (0, 1, 99, math.nan):
        with pytest.raises(ValueError, match="above 0 and below 1"):
            model.quantile(value)
    with pytest.raises(TypeError, match="miss must be a number"):
        model.budget("1e-9")
    with pytest.raises(TypeError, match="attempts must be numbers"):
        model.cdf("3")
    with pytest.raises(ValueError, match="the key is for Dilithium2, not for ML-DSA-44"):
        loop("ML-DSA-44", key=key)
    with pytest.raises(TypeError, match="private key"):
        loop("Dilithium2", key=key.public_key())


def test_command(cli, tmp_path):
    result = cli("theory", "ml_dsa_44", "--set", "gamma1=2^18", "--format", "json")
    assert result.json["p_z"] == pytest.approx((1 - 78.5 / 2**18) ** 1024)
    assert {"p_r0", "hint_rejection", "mean_attempts"} <= set(result.json)
    assert "Weaker than ML-DSA-44" in result.stderr
    assert (
        "depends on s1" in cli("theory", "ML-DSA-44", "--strategy", "p=0", "--plot", "a.png").stdout
    )
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert (
        "gamma1 must be a power of two"
        in cli("theory", "ML-DSA-44", "--set", "gamma1=99999", code=2).stderr
    )


def test_command_for_one_key(cli, tmp_path):
    key = dl.scheme("ML-DSA-44").keygen(bytes(32))
    dl.save_key(key, tmp_path / "private.pem")
    dl.save_key(key.public_key(), tmp_path / "public.pem")
    result = cli("theory", "ML-DSA-44", "--key", "private.pem", "--format", "json").json
    assert result["hint_rejection"] == loop("ML-DSA-44", key=key).hint_rejection
    assert "public key" in cli("theory", "ML-DSA-44", "--key", "public.pem", code=2).stderr


def test_a_count_of_attempts_may_exceed_64_bits():
    model = dl.theory.loop("ML-DSA-44")
    assert (model.cdf(2**64), model.sf(2**64), model.pmf(2**64)) == (1, 0, 0)
