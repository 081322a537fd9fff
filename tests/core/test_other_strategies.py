"""Strategies that change the bytes: they verify, keep their schedule, and share no mask."""

import itertools

import numpy as np
import pytest
from core import cases
from core.cases import key_of, numerals
from hypothesis import given, settings
from hypothesis import strategies as st

import dilithium_lab as dl

POLICIES = [
    "reference",
    *(f"nonce={nonce},order={order}" for nonce in ("tail", "prefix") for order in ("z", "r0")),
]


@settings(max_examples=30)
@given(
    scheme=st.sampled_from(list(cases.ORACLES)) | cases.published_schemes,
    strategy=cases.other_strategies,
    keeping=cases.keepings,
    messages=st.lists(st.binary(max_size=40), min_size=1, max_size=10),
)
def test_signatures_verify_and_depend_on_the_policy_alone(
    backend, scheme, strategy, keeping, messages
):
    key = key_of(scheme, backend)
    signer = cases.possible_signer(key, strategy, keeping)
    policy = dl.Strategy(order=strategy.order, nonce=strategy.nonce, mask=strategy.mask)
    plain = key_of(scheme, "ref").signer(policy, experimental=True)

    signatures = signer.sign_many(messages, deterministic=True)
    assert signatures == [plain.sign(m, deterministic=True) for m in messages]
    assert signatures[0] == signer.sign(messages[0], deterministic=True)
    assert signatures[0] != key.sign(messages[0], deterministic=True)
    for signature, message in zip(signatures, messages, strict=True):
        cases.verify_everywhere(key, signature, message)
    cases.verify_everywhere(key, signer.sign(b"hedged"), b"hedged")


@pytest.mark.parametrize(
    ("strategy", "kind"),
    [
        ("tail-reuse", "compatible"),
        ("prefix-reuse", "compatible"),
        ("nonce=prefix,order=z", "compatible"),
        ("tail-reuse-z-first", "biased"),
        ("nonce=tail", "biased"),
        ("p=0.5", "biased"),
        ("sigma=25", "biased"),
    ],
)
def test_they_are_labelled_and_need_the_flag(strategy, kind):
    key = key_of("ML-DSA-44")
    with pytest.raises(ValueError, match=f"is {kind}.*experimental=True"):
        key.signer(strategy)
    assert key.signer(strategy, experimental=True).strategy.kind == kind


def test_tail_reuse_in_round_two_checks_r0_first_by_default():
    signer = key_of("Dilithium2-R2").signer("nonce=tail", experimental=True)
    assert (signer.strategy.order, signer.strategy.kind) == ("r0", "compatible")


def to_redraw(strategy, attempt, l):
    """Sprenkels and Westerbaan, Algorithms 2 and 3, the z-first prefix variant and the control."""
    prefix = (attempt.failed_polynomial or 0) + 1
    return {
        ("tail", "r0", "r0"): 1,
        ("tail", "z", "r0"): 1,
        ("prefix", "r0", "r0"): 1,
        ("prefix", "r0", "z"): prefix,
        ("prefix", "z", "z"): prefix,
    }.get((strategy.nonce, strategy.order, attempt.outcome), l)


# ct0 and hint rejections are common here, and never keep a polynomial.
ALL_FOUR_CHECKS_FAIL = "ML-DSA-44(gamma2=65472,tau=64,beta=64,omega=135,eta=1)"


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("method", ["product=ntt", "product=auto,schedule=lanes", "product=pspm64"])
def test_the_nonce_schedule(policy, method, backend):
    key = key_of(ALL_FOUR_CHECKS_FAIL, backend)
    signer, l = key.signer(f"{policy},{method}", experimental=True), key.scheme.l
    outcomes = set()
    for message in numerals(40):
        trace = signer.trace(message)
        nonces, drawn = tuple(range(l)), l
        for attempt in trace:
            assert attempt.nonces == nonces
            new = to_redraw(signer.strategy, attempt, l)
            nonces, drawn = (*range(drawn, drawn + new), *nonces[new:]), drawn + new
            outcomes.add(attempt.outcome)
        assert trace.signature == signer.sign(message, deterministic=True)
    assert outcomes == {"accept", "z", "r0", "ct0", "hint"}


@pytest.mark.parametrize("policy", POLICIES)
def test_only_the_control_keeps_a_polynomial_that_has_been_through_a_z_verdict(policy):
    key = key_of("ML-DSA-44")
    signer, kept_after_verdict = key.signer(policy, experimental=True), 0
    for message in numerals(60):
        for attempt, following in itertools.pairwise(signer.trace(message)):
            if attempt.outcome == "z":
                judged = attempt.nonces[: attempt.failed_polynomial + 1]
            else:
                z_was_checked = attempt.outcome != "r0" or signer.strategy.order == "z"
                judged = attempt.nonces if z_was_checked else ()
            kept_after_verdict += len(set(judged) & set(following.nonces))
    assert (kept_after_verdict > 0) == (signer.strategy.kind == "biased")


@pytest.mark.parametrize("policy", POLICIES)
def test_a_polynomial_changes_exactly_when_its_nonce_does(policy, backend):
    signer = key_of("ML-DSA-65", backend).signer(f"{policy},schedule=lanes", experimental=True)
    for message in numerals(5):
        pairs = {
            (nonce, polynomial.tobytes())
            for attempt in signer.trace(message)
            for nonce, polynomial in zip(attempt.nonces, attempt.values["y"], strict=True)
        }
        assert len(pairs) == len(dict(pairs)) == len({polynomial for _, polynomial in pairs})


def mask_values(signer, rnd):
    """Pairs of neighbours, so that a stream that is shared but shifted or thinned shows too."""
    y = np.concatenate([a.values["y"].ravel() for a in signer.trace(b"same", rnd=rnd)[:4]])
    return set(itertools.pairwise(y.tolist()))


def assert_disjoint(signers, hedged):
    rnd = bytes(signers[0]._config.rnd_bytes) if hedged else None
    drawn = [(signer, mask_values(signer, rnd)) for signer in signers]
    for (one, first), (other, second) in itertools.combinations(drawn, 2):
        assert len(first & second) <= 1, (one, other)  # one pair may meet by chance


@pytest.mark.parametrize("hedged", [False, True])
@pytest.mark.parametrize("name", cases.GENERATIONS)
def test_no_two_policies_share_a_mask(name, hedged):
    masks = ["p=0", "p=0.5", "p=0.501", "p=1", "sigma=25", "sigma=26", "tail-reuse,p=0.5"]
    key = key_of(name)
    assert_disjoint([key.signer(policy, experimental=True) for policy in POLICIES + masks], hedged)


def test_the_comparison_of_masks_would_see_a_shared_one():
    key = key_of("ML-DSA-44")
    with pytest.raises(AssertionError):
        assert_disjoint([key.signer("reference"), key.signer("r0-first")], hedged=False)


def variations(scheme):
    return [
        scheme,
        scheme.replace(tau=scheme.tau - 1, beta=scheme.beta),
        scheme.replace(beta=scheme.beta + 1),
        scheme.replace(omega=scheme.omega + 1),
        scheme.replace(gamma1=2**20),
        scheme.replace(gamma2=(8380417 - 1) // 16),
    ]


@pytest.mark.parametrize("hedged", [False, True])
@pytest.mark.parametrize("name", cases.GENERATIONS)
def test_one_expanded_key_under_two_custom_sets_shares_no_mask(name, hedged):
    expanded = key_of(name).expanded_bytes()
    assert_disjoint([s.private_key(expanded) for s in variations(dl.scheme(name))], hedged)


@pytest.mark.parametrize("name", cases.GENERATIONS)
def test_one_seed_gives_unrelated_keys_under_custom_sets(name):
    base = dl.scheme(name)
    others = [{"k": base.k - 1}, {"l": base.l - 1}, {"d": base.d - 1}, {"eta": 1}]
    sets = variations(base) + [base.replace(**change) for change in others]
    keys = [key_of(scheme).expanded_bytes() for scheme in sets]
    for part in slice(0, 32), slice(32, 64), slice(128, 160):  # rho, K, and some of s1
        assert len({key[part] for key in keys}) == len(sets)
