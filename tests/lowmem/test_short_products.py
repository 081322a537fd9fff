"""The small NTT and Kronecker substitution, at the limits of their primes and widths."""

import numpy as np
import pytest

import dilithium_lab as dl

METHODS = ["small-ntt", "kronecker"]
# (tau, eta): the published bounds, and those on each side of a change of prime or width.
BOUNDS = [(1, 1), (1, 7), (9, 7), (32, 2), (39, 2), (60, 2), (63, 2), (64, 2), (43, 3), (49, 4)]
BOUNDS += [(51, 5), (64, 4), (64, 6), (55, 7), (64, 7)]


def negacyclic(c, a):
    full = np.convolve(np.append(c, 0), a)
    return full[:256] - full[256:]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("tau", "eta"), BOUNDS)
def test_products_are_exact_where_they_reach_the_bound(method, tau, eta):
    random = np.random.default_rng(tau * eta)
    run, spread = np.zeros((2, 256), np.int64)
    run[:tau] = 1
    spread[random.choice(256, tau, replace=False)] = random.choice([-1, 1], tau)
    for c in (run, -run, run[::-1], spread):
        aligned = eta * np.where(c[::-1] < 0, -1, 1)  # every term adds up in the top coefficient
        factors = np.array([aligned, -aligned, *(eta * random.choice([-1, 1], (6, 256)))])
        expected = np.array([negacyclic(c, a) for a in factors])
        assert (expected.min(), expected.max()) == (-tau * eta, tau * eta)
        np.testing.assert_array_equal(dl.kernels.multiply(c, factors, method), expected)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", dl.schemes())
def test_the_ordinary_signer_has_them_for_every_scheme(name, method):
    scheme = dl.scheme(name)
    key, messages = scheme.keygen(bytes(scheme.seed_bytes)), [b"a", b"b", b"c"]
    signed = key.signer(f"product={method}").sign_many(messages, deterministic=True, threads=1)
    assert signed == [key.sign(message, deterministic=True) for message in messages]
