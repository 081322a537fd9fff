"""The model and the real signer must agree on every counter, under every strategy."""

import itertools

import pytest

import dilithium_lab as dl
from dilithium_lab.core.choices.strategies import CHOICES, PRESETS

# Thousands of seeded comparisons: at this confidence a right model passes them all.
CONFIDENCE = 1 - 1e-7

NONCE_POLICIES = [
    f"nonce={nonce},order={order},cache={cache}"
    for nonce, order, cache in itertools.product(("tail", "prefix"), ("z", "r0"), CHOICES["cache"])
]
RESPONSES = [
    f"order={order},early_exit={early_exit},product={product}"
    for order, early_exit, product in itertools.product(
        CHOICES["order"], CHOICES["early_exit"], CHOICES["product"]
    )
]
STREAMING = [
    f"memory={memory},order={order},early_exit={early_exit}"
    for memory, order, early_exit in itertools.product(
        ("low", "minimal"), CHOICES["order"], ("vector", "coefficient")
    )
]
MASKS = ["p=0", "p=0.5", "sigma=25", "tail-reuse-z-first,p=0.25", "prefix-reuse,sigma=10"]
CUSTOM = [
    "ML-DSA-44(gamma1=2^18)",
    "ML-DSA-44(gamma1=2^15)",
    "ML-DSA-44(beta=5)",  # far below tau * eta, so c s1 and c s2 reach past the window
    "ML-DSA-44(omega=60)",  # most rejections after z and r0 are for hints
    "ML-DSA-44(k=1,l=1)",
    "ML-DSA-44(tau=3,omega=16)",
    "ML-DSA-44(d=14,k=2,omega=255)",  # the ct0 check rejects often
    "ML-DSA-87(k=12,l=12,omega=100)",
    "Dilithium2-R2-AES(gamma1=300000)",  # the mask sampler refuses many candidates
]


def predictions(model):
    ages = model.strategy.nonce == "tail" and model.strategy.order == "z"
    return {
        "attempts": model.mean_attempts,
        "hint_rejection": model.hint_rejection,
        "redrawn_per_attempt": model.redrawn_per_attempt,
        "p_r0": model.p_r0,
        **({} if ages else {"p_z": model.p_z}),  # which is that of a fresh mask
        **model.operations,
        **{f"share_{cause}": n * model.acceptance for cause, n in model.rejections.items()},
        **{f"lifetime_{j}": lifetime for j, lifetime in enumerate(model.lifetimes)},
        **{f"share_redrawn_{j}": n * model.acceptance for j, n in model.redrawn.items()},
    }


def disagreements(model, run):
    expected = predictions(model)
    found = {name: run.estimate(name, CONFIDENCE) for name in expected}
    for attempts in (1, 3, 8):
        expected[attempts], found[attempts] = model.cdf(attempts), run.cdf(attempts, CONFIDENCE)
    # Counts for each attempt vary far less than counts for each signature, so they test more.
    for name, count in model.operations.items():
        expected[name, "per attempt"] = count * model.acceptance
        found[name, "per attempt"] = run.ratio(name, "attempts", CONFIDENCE)
    return {
        name: (value, found[name])
        for name, value in expected.items()
        if not found[name].low - 1e-6 <= value <= found[name].high + 1e-6
    }


def check(scheme, strategy, signatures):
    run = dl.simulate(scheme, signatures, strategy, seed=7, keys=64, workers=1, progress=False)
    assert disagreements(dl.theory.loop(scheme, strategy), run) == {}


@pytest.mark.parametrize("scheme", dl.schemes())
def test_every_scheme(scheme):
    check(scheme, "pspm-tee", 1500)


@pytest.mark.parametrize("strategy", [*PRESETS, *NONCE_POLICIES, *MASKS])
def test_every_preset_nonce_policy_and_mask(strategy):
    check("ML-DSA-44", strategy, 256 if "memory" in strategy else 3000)


@pytest.mark.parametrize("strategy", RESPONSES)
def test_every_order_exit_and_product(strategy):
    check("ML-DSA-44", strategy, 400)


@pytest.mark.parametrize("strategy", STREAMING)
def test_streaming_signers(strategy):
    check("ML-DSA-44", strategy, 128)


@pytest.mark.parametrize("scheme", ["Dilithium3-AES", "Dilithium3-R2", "Dilithium3-R2-AES"])
def test_the_longer_stream_of_a_thinned_mask(scheme):
    check(scheme, "p=0", 1000)


@pytest.mark.parametrize("scheme", CUSTOM)
def test_custom_sets(scheme):
    check(scheme, "prefix-reuse,early_exit=coefficient", 1000)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scheme", "strategy"),
    [
        ("ML-DSA-44", "fastest"),
        ("ML-DSA-44", "tail-reuse-z-first"),
        ("ML-DSA-87", "tail-reuse-z-first"),
        ("Dilithium3-R2", "prefix-reuse,sigma=25"),
    ],
)
def test_closely(scheme, strategy):
    check(scheme, strategy, 40_000)


def test_one_key_is_told_from_the_average():
    scheme = "ML-DSA-44(omega=62)"
    run = dl.simulate(scheme, 12_000, seed=2, keys=1, progress=False)
    assert disagreements(dl.theory.loop(scheme, key=run.key(0)), run) == {}
    assert "hint_rejection" in disagreements(dl.theory.loop(scheme), run)


@pytest.mark.parametrize(
    ("ran", "modelled"),
    [("tail-reuse", "prefix-reuse"), ("tail-reuse-z-first", "tail-reuse"), ("p=0", "reference")],
)
def test_the_wrong_model_is_noticed(ran, modelled):
    run = dl.simulate("ML-DSA-65", 3000, ran, seed=7, progress=False)
    assert disagreements(dl.theory.loop("ML-DSA-65", modelled), run)
