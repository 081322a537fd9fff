"""A set that leaks its key signs under a user's key only when asked to."""

import pytest

import dilithium_lab as dl

LEAKY = "ML-DSA-44(beta=10)"
WAYS = {
    "sign": lambda key: key.sign(b"m"),
    "context": lambda key: key.sign(b"m", b"c", deterministic=True),
    "digest": lambda key: key.sign_digest(bytes(32), prehash="SHA2-256"),
    "mu": lambda key: key.sign_mu(bytes(64)),
    "internal": lambda key: key.sign_internal(b"m"),
    "many": lambda key: key.sign_many([b"m"]),
    "trace": lambda key: key.trace(b"m"),
    "trace of mu": lambda key: key.trace(bytes(64), interface="mu"),
    "trace of M'": lambda key: key.trace(b"m", interface="internal"),
}


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_each_way_to_sign_needs_the_flag(way):
    key = dl.scheme(LEAKY).keygen()
    assert way(key.signer(experimental=True))
    with pytest.raises(ValueError, match=r"is biased: beta = 10.*experimental=True"):
        way(key)
    assert way(dl.scheme("ML-DSA-44(beta=77)").keygen())  # its chance of a leak is negligible


@pytest.mark.parametrize(
    "use",
    [
        lambda **own: own["key"].signer("low-memory", own["experimental"]),
        lambda **own: dl.simulate(LEAKY, 8, **own),
        lambda **own: dl.compare(LEAKY, ["fastest"], 8, **own),
        lambda **own: dl.leakage(LEAKY, 8, **own),
        lambda **own: next(dl.attempts(LEAKY, 8, **own)),
    ],
)
def test_so_does_each_function_that_takes_a_key(use):
    key = dl.scheme(LEAKY).keygen()
    use(key=key, experimental=True)
    with pytest.raises(ValueError, match="experimental=True"):
        use(key=key, experimental=False)


@pytest.mark.parametrize(
    "use",
    [
        lambda: dl.simulate(LEAKY, 8).valid,
        lambda: dl.compare(LEAKY, ["fastest"], 8),
        lambda: dl.recover(LEAKY, 8),
        lambda: dl.find(LEAKY, min_attempts=2),
    ],
)
def test_throwaway_keys_need_none(use):
    assert use()
