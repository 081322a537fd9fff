"""Every kernel table against the contracts of csrc/kernels/kernels.h, at the stated limits.

Each result must equal plain integer arithmetic and portable C: exactly, or modulo q and within
its bound. Outputs lie between guards, at an address that is not aligned to a vector.
"""

import dataclasses
import hashlib

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from hypothesis import given, settings
from hypothesis import strategies as st
from kernels import plain_integers as plain
from kernels.plain_integers import N, Q, wide
from numpy.testing import assert_array_equal

import dilithium_lab as dl
from dilithium_lab.core.binding.arrays import call, padded
from dilithium_lab.core.binding.backends import kernel_table
from dilithium_lab.core.binding.native import lib
from dilithium_lab.core.choices.strategies import CHOICES
from dilithium_lab.core.sets.parameters import c_params

PORTABLE = lib.dl_backend_kernels(lib.DL_BACKEND_REF)
GUARD, GUARD_ITEMS = 0x5A, 67
LAZY_LIMIT = 2**31 - 2**22 - 1
GAMMA2 = [(Q - 1) // (2 * m) for m in range(4, 257) if (Q - 1) % (2 * m) == 0]

seeds = st.integers(0, 2**32)
few = settings(max_examples=12)


@pytest.fixture(
    scope="module",
    params=[
        *("REF", "REF_PLAIN", "AVX2", "AVX512", "AVX512_IFMA", "AVX512_ZEN4", "AVX512_ZEN5"),
        *("NEON", "NEON_AES", "NEON_SHA3"),
    ],
)
def table(request):
    kernels = lib.dl_backend_kernels(getattr(lib, f"DL_BACKEND_{request.param}"))
    if not kernels:
        pytest.skip(f"this CPU lacks the features of {request.param}")
    return kernels


class Out:
    """An output argument: a shape, or the array that it starts as."""

    def __init__(self, start, dtype=np.int32):
        self.start = np.zeros(start, dtype) if isinstance(start, tuple) else start


def run(name, table, *arguments):
    """The function's outputs, then its result if it has one."""
    outputs, guards, passed = [], [], []
    for argument in arguments:
        if isinstance(argument, Out):
            start = argument.start
            room = np.full(start.size + 2 * GUARD_ITEMS, GUARD, start.dtype)
            argument = room[GUARD_ITEMS:-GUARD_ITEMS].reshape(start.shape)
            argument[...] = start
            outputs.append(argument)
            guards += [room[:GUARD_ITEMS], room[-GUARD_ITEMS:]]
        passed.append(argument)
    result = call(getattr(lib, f"dl_array_{name}"), table, *passed)
    assert all((guard == GUARD).all() for guard in guards), f"{name} wrote outside its output"
    outputs += [] if result is None else [result]
    return outputs[0] if len(outputs) == 1 else outputs


def check_exact(expected, name, table, *arguments):
    for kernels in (table, PORTABLE):
        assert_array_equal(run(name, kernels, *arguments), expected)


def check_modulo_q(expected, bound, name, table, *arguments):
    for kernels in (table, PORTABLE):
        result = wide(run(name, kernels, *arguments))
        assert_array_equal(result % Q, expected % Q)
        assert (abs(result) <= bound).all()


def polys(seed, low, high, *near, dtype=np.int32):
    """Rows that are uniform; all at either end; at the ends in each butterfly's pattern or at
    random; and within two of the ends, zero and the values in `near`."""
    random = np.random.default_rng(seed)
    ends = np.array([low, high])
    patterns = [np.arange(N) >> layer & 1 for layer in range(9)]
    edges = random.choice([low, high, 0, *near], (4, N)) + random.integers(-2, 3, (4, N))
    rows = [
        random.integers(low, high + 1, (2, N)),
        ends[patterns],
        ends[::-1][patterns],
        random.choice(ends, (2, N)),
        edges.clip(low, high),
    ]
    return np.concatenate(rows).astype(dtype)


def on_vectors(table):
    return lib.dl_array_lanes(table) > 1


def with_gamma2(gamma2):
    return dataclasses.replace(dl.scheme("ML-DSA-44"), gamma2=gamma2)


@pytest.mark.parametrize(
    ("first", "limit", "portable_bound", "vector_bound"),
    [
        (0, Q, 9.1 * Q, 52 * Q),
        (0, 1, 1 + 8.1 * Q, 52 * Q),
        (1, 2**18, 3490 * 2**18 + 9 * Q, 3700 * 2**18 + 46 * Q),
        (2, 8, 11 * Q, 52 * Q),
    ],
    ids=["full", "short", "tailored", "lazy"],
)
@few
@given(seed=seeds)
def test_ntt(table, first, limit, portable_bound, vector_bound, seed):
    a = polys(seed, -limit, limit)
    bound = vector_bound if on_vectors(table) else portable_bound
    check_modulo_q(plain.ntt(a), bound, "ntt", table, len(a), Out(a.shape), a, first)


@few
@given(seed=seeds)
def test_inverse_ntt(table, seed):
    limit = 250_000_000 if on_vectors(table) else 2**23 - 1
    a = polys(seed, -limit, limit, 2**15, -(2**15), 2**16, 2**23 - 1)
    result = wide(run("inverse_ntt", table, len(a), Out(a)))
    assert_array_equal(result % Q, plain.inverse_ntt(a) * (2**32 % Q) % Q)
    assert abs(result).max() < 0.751 * Q
    assert_array_equal(result % Q, run("inverse_ntt", PORTABLE, len(a), Out(a % Q)) % Q)


def commit(table, a, y, gamma2, gamma1=None):
    """w1 and w0 from the fused step. With gamma1, it gets y packed."""
    scheme = dataclasses.replace(with_gamma2(gamma2), k=len(a), l=len(y))
    bits = ((Q - 1) // (2 * gamma2) - 1).bit_length()
    outputs = Out((len(a), N)), Out((len(a), 32 * bits), np.uint8), Out(a.astype(np.int32))
    given = y
    if gamma1:
        scheme = dataclasses.replace(scheme, gamma1=gamma1)
        packed = [plain.pack(gamma1 - row, gamma1.bit_length()).ljust(4 * N, b"?") for row in y]
        given = np.frombuffer(b"".join(packed), np.int32).reshape(y.shape)
    w0, packed, _, left = run("commit", table, *outputs, Out(given), bool(gamma1), c_params(scheme))
    assert_array_equal(left, y)
    fields = np.unpackbits(packed, bitorder="little").reshape(len(a), N, bits)
    return fields @ (1 << np.arange(bits)), w0


# The fused steps: each compiled form, and in REF the unfused ones.
FUSING = ["AVX2", "AVX512", "AVX512_IFMA", "NEON"]
fused_forms = pytest.mark.parametrize("table", FUSING, indirect=True)
each_form = pytest.mark.parametrize("table", ["REF", *FUSING], indirect=True)
published_gamma2 = pytest.mark.parametrize("gamma2", [(Q - 1) // 88, (Q - 1) // 32])


@each_form
@published_gamma2
@pytest.mark.parametrize("columns", range(1, 9))
@settings(max_examples=2)
@given(seed=seeds)
def test_commit(table, gamma2, columns, seed):
    """Some rows and masks repeat a polynomial, so that terms reach their extremes together."""
    entries, masks = polys(seed, 0, Q - 1, Q - 2, 2**13 - 1), polys(seed + 1, -Q, Q)
    random = np.random.default_rng(seed)
    repeated = entries[[0, 10, 19, 20, 22, 23], None].repeat(columns, axis=1)
    a = np.concatenate([repeated, random.choice(entries, (6, columns))])
    for y in (masks[[0] * columns], masks[[10] * columns], random.choice(masks, columns)):
        w = plain.inverse_ntt((wide(a) * (plain.ntt(y) % Q) % Q).sum(axis=1) % Q)
        assert_array_equal(commit(table, a, y, gamma2), plain.decompose(w, gamma2))


@fused_forms
@pytest.mark.parametrize(
    ("rows", "columns", "gamma1"), [(4, 4, 2**17), (6, 5, 2**19), (8, 7, 2**19), (1, 2, 2**21)]
)
@settings(max_examples=3)
@given(seed=seeds)
def test_commit_unpacks_its_masks(table, rows, columns, gamma1, seed):
    random = np.random.default_rng(seed)
    a = random.choice(polys(seed, 0, Q - 1, Q - 2, 2**13 - 1), (rows, columns))
    y = random.choice(polys(seed + 1, 1 - gamma1, gamma1), columns)
    w = plain.inverse_ntt((wide(a) * plain.ntt(y) % Q).sum(axis=1))
    gamma2 = (Q - 1) // 32
    assert_array_equal(commit(table, a, y, gamma2, gamma1), plain.decompose(w, gamma2))


def commit_to(table, w, gamma2):
    one = np.eye(1, N, dtype=np.int32)
    return commit(table, dl.kernels.ntt(w)[:, None] % Q, one, gamma2)


@each_form
@few
@given(seed=seeds)
def test_commit_rounds_at_the_edges(table, seed):
    for gamma2 in GAMMA2:
        w = polys(seed, -Q, Q, *range(0, Q, gamma2))[-12:] % Q
        assert_array_equal(commit_to(table, w, gamma2), plain.decompose(w, gamma2))


@pytest.mark.slow
@fused_forms
@published_gamma2
def test_commit_rounds_all_of_zq(table, gamma2):
    for start in range(0, Q, 12 * N):
        w = np.arange(start, start + 12 * N).reshape(-1, N) % Q
        assert np.array_equal(commit_to(table, w, gamma2), plain.decompose(w, gamma2))


def dot_bound(table, exact):
    return abs(exact) / 2**32 + (8.1 * Q if on_vectors(table) else Q / 2)


@given(seed=seeds, terms=st.integers(1, lib.DL_MOST_TERMS), limit=st.sampled_from([Q, 52 * Q]))
def test_dot(table, seed, terms, limit):
    a, b = (
        np.stack([polys([seed, side, term], -size, size) for term in range(terms)], axis=1)
        for side, size in enumerate((Q, limit))
    )
    exact = (wide(a) * b).sum(axis=1)
    expected, bound = exact % Q * pow(2, -32, Q), dot_bound(table, exact)
    check_modulo_q(expected, bound, "dot", table, len(a), Out(exact.shape), a, b, terms)


@few
@given(seed=seeds)
def test_dot_of_the_largest_transforms(table, seed):
    a, b = polys(seed, -54 * Q, 54 * Q), polys(seed + 1, -162 * Q, 162 * Q)
    exact = wide(a) * b
    expected, bound = exact % Q * pow(2, -32, Q), dot_bound(table, exact)
    check_modulo_q(expected, bound, "dot", table, len(a), Out(a.shape), a, b, 1)


@few
@given(seed=seeds, terms=st.integers(1, lib.DL_MOST_TERMS))
def test_sum(table, seed, terms):
    limit = LAZY_LIMIT // terms
    a = np.stack([polys([seed, term], -limit, limit) for term in range(terms)], axis=1)
    exact = wide(a).sum(axis=1)
    check_modulo_q(exact, 0.751 * Q, "sum", table, len(a), Out(exact.shape), a, terms)


@few
@given(seed=seeds)
def test_add_and_freeze(table, seed):
    a, b = polys(seed, -(2**30), 2**30 - 1), polys(seed + 1, -(2**30), 2**30 - 1)
    check_exact(wide(a) + b, "add", table, len(a), Out(a.shape), a, b)
    a = polys(seed, -LAZY_LIMIT, LAZY_LIMIT, Q, -Q, 255 * Q, -255 * Q, 2**22, -(2**22))
    check_exact(a % Q, "freeze", table, len(a), Out(a))


@few
@given(seed=seeds)
def test_montgomery_reduction(table, seed):
    z = polys(seed, 1 - 2**31 * Q, 2**31 * Q - 1, 2**31, -(2**31), 2**32, dtype=np.int64)
    bound = np.minimum(abs(z) / 2**32 + Q / 2, Q - 1)
    check_modulo_q(z % Q * pow(2, -32, Q), bound, "reduce", table, len(z), Out(z.shape), z, 0)


@few
@given(seed=seeds)
def test_tailored_reduction(table, seed):
    z = polys(seed, -(2**40), 2**40, 2**23, -(2**23), 2**32, -(2**32), dtype=np.int64)
    check_exact(z - Q * (z >> 23), "reduce", table, len(z), Out(z.shape), z, 1)


@few
@given(seed=seeds, d=st.integers(10, 14))
def test_power2round(table, seed, d):
    r = polys(seed, 1 - Q, Q - 1, 2 ** (d - 1), 3 * 2 ** (d - 1), 2 ** (d - 1) - Q)
    outputs = Out(r.shape), Out(r.shape)
    check_exact(plain.power2round(r, d), "power2round", table, len(r), *outputs, r, d)


@each_form
@few
@given(seed=seeds)
def test_public_row(table, seed):
    t, s2 = polys(seed, 0, Q - 1, 4096, 8192, Q - 4096), polys(seed + 1, -7, 7)
    products = (plain.ntt(t - s2) * pow(2, -32, Q) % Q).astype(np.int32)
    outputs = Out((len(t), 320), np.uint8), Out((len(t), 416), np.uint8)
    packed_t1, packed_t0 = run(
        "public_row", table, len(t), *outputs, products, s2, c_params(dl.scheme("ML-DSA-44"))
    )
    t1, t0 = plain.power2round(t.ravel(), 13)
    assert packed_t1.tobytes() == plain.pack(t1, 10)
    assert packed_t0.tobytes() == plain.pack(4096 - t0, 13)


def check_rounding(table, r, hints, gamma2):
    scheme, shape = with_gamma2(gamma2), r.shape
    expected = plain.decompose(r, gamma2)
    check_exact(expected, "decompose", table, len(r), Out(shape), Out(shape), r, c_params(scheme))
    packed = np.packbits(hints, axis=-1, bitorder="little")
    expected = plain.use_hint(hints, r, gamma2)
    check_exact(expected, "use_hint", table, len(r), Out(shape), r, packed, c_params(scheme))


@settings(max_examples=3)
@given(seed=seeds)
def test_rounding_at_the_edges_of_every_gamma2(table, seed):
    for gamma2 in GAMMA2:
        edges = np.arange(0, Q, gamma2)
        r = polys(seed, 1 - Q, Q - 1, *edges, *(edges - Q))[-8:]
        check_rounding(table, r, polys(seed + 1, 0, 1, dtype=np.uint8)[-8:], gamma2)


@pytest.mark.slow
@published_gamma2
def test_rounding_on_all_of_zq(backend, gamma2):
    scheme = with_gamma2(gamma2)
    for start in range(0, Q, 2**16):
        r = np.arange(start, start + 2**16).reshape(-1, N)
        r1, r0 = dl.kernels.decompose(scheme, r, backend=backend)
        assert np.array_equal((r1, r0), plain.decompose(r, gamma2))
        hinted = dl.kernels.use_hint(scheme, np.ones(N, int), r, backend=backend)
        assert np.array_equal(hinted, (r1 + np.where(r0 > 0, 1, -1)) % ((Q - 1) // (2 * gamma2)))


@given(seed=seeds, gamma2=st.sampled_from(GAMMA2))
def test_make_hint(table, seed, gamma2):
    scheme = with_gamma2(gamma2)
    e = polys(seed, -2 * gamma2, 2 * gamma2, gamma2, -gamma2)
    w1 = polys(seed + 1, 0, (Q - 1) // (2 * gamma2) - 1)
    expected = plain.make_hint(e, w1 * 2 * gamma2, gamma2)
    outputs = Out((len(e), 32), np.uint8), Out((len(e),))
    for kernels in (table, PORTABLE):
        hints, weights = run("make_hint", kernels, len(e), *outputs, e, w1, c_params(scheme))
        assert_array_equal(np.unpackbits(hints, axis=-1, bitorder="little"), expected)
        assert_array_equal(weights, expected.sum(axis=1))


@few
@given(
    seed=seeds,
    bound=st.sampled_from([1, 2, 2**17 - 78, 2**21]) | st.integers(1, 2**22),
    sign=st.sampled_from([1, -1]),
    far=st.booleans(),
)
def test_norm_checks_find_one_coefficient_in_any_place(table, seed, bound, sign, far):
    random = np.random.default_rng(seed)
    total = random.choice([1 - bound, 0, bound - 1], (N + 1, N)).astype(np.int32)
    total[np.arange(N), np.arange(N)] = sign * (2**30 - 1 if far else bound)  # the last row passes
    total[: N // 2, -2] = bound  # a later failure must not hide the first
    verdicts = run("exceeds", table, N + 1, Out((N + 1,)), total, bound)
    assert_array_equal(verdicts != 0, np.arange(N + 1) < N)
    single = np.triu(np.tril(total))
    assert run("exceeds", table, N, Out((N,)), single, bound).all()

    b = random.integers(-4096, 4097, total.shape).astype(np.int32)
    outputs = Out((N + 1,)), Out(total.shape)
    stops, out = run("add_until", table, N + 1, *outputs, total - b, b, bound)
    assert_array_equal(stops, np.arange(N + 1))
    assert_array_equal(np.tril(out, -1), np.tril(total, -1))


@settings(max_examples=4)
@given(seed=seeds, from_top=st.booleans())
def test_packing_in_every_width(table, seed, from_top):
    for bits in range(1, 24):
        fields = polys(seed, 0, 2**bits - 1)[[0, 2, 10, 19, 20, 22]]
        top = 2 ** (bits - 1) if from_top else 0
        a = top - fields if top else fields
        data = np.array([list(plain.pack(row, bits)) for row in fields], np.uint8)
        check_exact(data, "pack", table, len(a), Out(data.shape, np.uint8), a, bits, top)
        check_exact(a, "unpack", table, len(a), Out(a.shape), data, bits, top)
        check_exact(fields - top, "unpack", table, len(a), Out(a.shape), data, bits, -top)
        if on_vectors(table):
            in_place = np.zeros(N, np.int32)
            in_place.view(np.uint8)[: 32 * bits] = data[0]
            call(lib.dl_array_unpack, table, 1, in_place, in_place.view(np.uint8), bits, top)
            assert_array_equal(in_place, a[0])


def check_sampler(accepted, filled, name, table, *arguments):
    kept = np.arange(N, dtype=np.int32)
    expected = [*kept[:filled], *accepted][:N]
    for kernels in (table, PORTABLE):
        a, count = run(name, kernels, Out(kept), filled, *arguments)
        assert_array_equal(a[:count], expected)


fills = st.sampled_from([0, 239, 240, 241, 248, 249, 255]) | st.integers(0, 255)
shares = st.sampled_from([0, 0.02, 0.5, 1])


@settings(max_examples=100)
@given(
    seed=seeds,
    filled=fills,
    groups=st.integers(0, 40),
    gamma1=st.none() | st.just((Q - 1) // 16) | st.integers(2**13, 2**21),
    at_edge=shares,
)
def test_field_sampler(table, seed, filled, groups, gamma1, at_edge):
    """A's rule, or that of round 2's masks."""
    if gamma1 is None:
        bits, keep, limit, top = 24, 2**23 - 1, Q, 0
    else:
        bits, keep, limit, top = (
            (2 * gamma1 - 2).bit_length(),
            2**32 - 1,
            2 * gamma1 - 1,
            gamma1 - 1,
        )
    random = np.random.default_rng(seed)
    fields = random.integers(0, 2**bits, 8 * groups)
    edges = random.choice([limit - 1, limit, 2**bits - 1] if seed % 2 else [limit], len(fields))
    fields = np.where(random.random(len(fields)) < at_edge, edges, fields)
    accepted = [top - v if top else v for v in fields & keep if v < limit]
    data = padded(plain.pack(fields, bits))
    check_sampler(accepted, filled, "sample_fields", table, data, groups, bits, keep, limit, top)


@settings(max_examples=100)
@given(
    seed=seeds,
    filled=fills,
    words=st.integers(0, 40),
    base=st.sampled_from(["ML-DSA-44", "Dilithium4-R2"]),
    eta=st.integers(1, 7),
    constant=st.sampled_from([0, 0xFF, 0xEE, 0x0F]),
    share=shares,
)
def test_eta_sampler(table, seed, filled, words, base, eta, constant, share):
    scheme = dataclasses.replace(dl.scheme(base), eta=eta)
    random = np.random.default_rng(seed)
    noise = random.integers(0, 256, 8 * words)
    data = bytes(np.where(random.random(8 * words) < share, constant, noise).tolist())
    arguments = padded(data), len(data), c_params(scheme)
    check_sampler(plain.sample_eta(scheme, data), filled, "sample_eta", table, *arguments)


@pytest.mark.parametrize(
    ("method", "tailored", "limits"),
    [
        ("ntt", 0, [1, 8, 2**12, 2**14]),
        ("ntt", 1, [1, 8, 9, 2**14]),
        ("pspm32", 0, [1, 2, 4, 7, 2**10, 2**14]),
        ("pspm64", 0, [1, 2, 4, 7, 2**10, 2**14]),
        ("schoolbook", 0, [1, 2**14]),
        ("small-ntt", 0, [1, 2, 4, 7]),
        ("kronecker", 0, [1, 2, 4, 7]),
        ("auto", 0, [1, 2, 3, 4, 5, 6, 7]),
    ],
)
@settings(max_examples=6)
@given(seed=seeds, tau=st.sampled_from([64, 1, 39, 49, 60, 63]))
def test_products_with_the_challenge(table, method, tailored, limits, seed, tau):
    random = np.random.default_rng(seed)
    for limit in limits:
        scheme = dataclasses.replace(dl.scheme("ML-DSA-44"), tau=tau, eta=min(limit, 7))
        c = np.zeros(N, np.int32)
        signs = [[1], [-1], [1, -1]][random.integers(3)]
        c[random.choice(N, tau, replace=False)] = random.choice(signs, tau)
        a = polys(seed, -limit, limit)[[0, 10, 19, 2, 20, 22, 1, 10, 19]]
        a[-1] = limit * np.where(c[::-1], c[::-1], 1)  # the last coefficient reaches tau * limit
        expected = [plain.negacyclic(c, row) for row in a]
        assert expected[-1][-1] == tau * limit
        index = CHOICES["product"].index(method)
        arguments = Out(a.shape), c, a, index, tailored, c_params(scheme), limit
        for kernels in (table, PORTABLE):
            out, status = run("multiply", kernels, len(a), *arguments)
            assert status == lib.DL_OK
            assert_array_equal(out, expected)


@each_form
@given(seed=seeds, eta=st.integers(1, 7), count=st.integers(1, 15), sign=st.sampled_from([1, -1]))
def test_the_product_with_a_secret_checks_its_sum(table, seed, eta, count, sign):
    random, bound, bits = np.random.default_rng(seed), 2**17 - 78, (2 * eta).bit_length()
    c = np.zeros(N, np.int32)
    c[random.choice(N, 64, replace=False)] = random.choice([1, -1], 64)
    a, negated = random.choice(polys(seed, -eta, eta), count), int(random.integers(count + 1))
    products = np.array([plain.negacyclic(c, row) for row in a])
    products[negated:] *= -1
    total, failing = random.choice([1 - bound, bound - 1], a.shape), random.random(count) < 0.5
    total[failing, random.integers(N, size=failing.sum())] = sign * bound
    fields = padded(b"".join(plain.pack(eta - row, bits) for row in a))
    inputs = (total - products).astype(np.int32), c, fields, bits, eta, negated, bound
    outputs = Out((count,)), Out(a.shape)
    verdicts, out, status = run("add_secret_product", table, count, *outputs, *inputs)
    assert status == lib.DL_OK
    assert_array_equal(out[~failing], total[~failing])
    assert_array_equal(verdicts, failing)


@each_form
@published_gamma2
@few
@given(seed=seeds)
def test_product_hints(table, gamma2, seed):
    random, values = np.random.default_rng(seed), (Q - 1) // (2 * gamma2)
    ct0 = polys(seed, 1 - gamma2, gamma2 - 1)
    failing = random.random(len(ct0)) < 0.5
    ct0[failing, random.integers(N, size=failing.sum())] = random.choice([gamma2, -gamma2])
    e = polys(seed + 1, -2 * gamma2, 2 * gamma2, gamma2, -gamma2)
    w1 = polys(seed + 2, 0, values - 1)
    sizes = random.choice([-52, 0, 51], (2, *ct0.shape)) * Q  # as large as a transform may be
    c_hat, t0_hat = (sizes + np.stack([np.ones_like(ct0), plain.ntt(ct0)])).astype(np.int32)
    packed = b"".join(plain.pack(row, (values - 1).bit_length()) for row in w1)
    outputs = Out((len(e), 32), np.uint8), Out((len(e),)), Out((len(e),))
    inputs = c_hat, t0_hat, e - ct0, packed, c_params(with_gamma2(gamma2))
    hints, weights, verdicts = run("product_hints", table, len(e), *outputs, *inputs)
    expected = plain.make_hint(e, w1 * 2 * gamma2, gamma2)[~failing]
    assert_array_equal(np.unpackbits(hints[~failing], axis=-1, bitorder="little"), expected)
    assert_array_equal(verdicts, failing)
    assert_array_equal(weights[~failing], expected.sum(axis=1))


@each_form
@settings(max_examples=200)
@given(seed=seeds, tau=st.integers(1, 64), least=st.sampled_from([0, 170, 200, 250]))
def test_sample_ball_is_algorithm_29_or_declines(table, seed, tau, least):
    block = bytes(np.random.default_rng(seed).integers(least, 256, 136).tolist())
    signs, c, n = plain.unpack(block[:8], 1), [0] * N, 0
    for j in block[8:]:
        if n < tau and j <= (i := N - tau + n):
            c[i], c[j], n = c[j], 1 - 2 * signs[n], n + 1
    out, ran = run("sample_ball", table, Out((N,)), block, tau)
    assert ran == (n == tau)
    assert not ran or out.tolist() == c


def test_the_plain_keccak_is_that_of_hashlib():
    state = [0x1F] + [0] * 19 + [1 << 63] + [0] * 4
    assert plain.pack(plain.keccak(state), 64)[:168] == hashlib.shake_128().digest(168)


@few
@given(seed=seeds, count=st.integers(1, 17))
def test_every_form_of_keccak(table, seed, count):
    states = np.random.default_rng(seed).integers(0, 2**64, (count, 25), np.uint64)
    states[1::5], states[2::5] = 0, 2**64 - 1
    expected, _ = run("keccak", PORTABLE, count, Out(states), lib.DL_KECCAK_SINGLE)
    assert expected[0].tolist() == plain.keccak(states[0])
    for form in (lib.DL_KECCAK_SINGLE, lib.DL_KECCAK_LANES, lib.DL_KECCAK_ROWS):
        result, present = run("keccak", table, count, Out(states), form)
        assert present == (form != lib.DL_KECCAK_ROWS or lib.dl_array_lanes(table) == 8)
        if present:
            assert_array_equal(result, expected)


def test_any_set_of_lanes_is_permuted_or_blanked(backend):
    kernels = kernel_table(backend)
    lanes, random = lib.dl_array_lanes(kernels), np.random.default_rng(0)
    state = random.integers(0, 2**64, (25, lanes), np.uint64)
    blocks = random.integers(0, 2**64, (lanes, 17), np.uint64)
    permuted = dl.kernels.keccak(state.T, backend="ref").T
    for mask in range(2**lanes):
        chosen = (mask >> np.arange(lanes) & 1).astype(bool)
        if mask:
            result = run("permute", kernels, Out(state), mask)
            assert_array_equal(result[:, chosen], permuted[:, chosen])
        expected = state * ~chosen
        fed = (5 * mask + 3) % 2**lanes
        expected[:17] ^= blocks.T * (fed >> np.arange(lanes) & 1).astype(bool)
        expected[20, chosen & (np.arange(lanes) % 2 == 0)] = 2**63
        result = run("absorb", kernels, Out(state), blocks.tobytes(), fed, mask, mask & 0x55)
        assert_array_equal(result, expected)


def test_lanes_are_extracted_within_the_slack(backend):
    kernels = kernel_table(backend)
    lanes = lib.dl_array_lanes(kernels)
    state = np.random.default_rng(0).integers(0, 2**64, (25, lanes), np.uint64)
    for words in (0, 17, 21):
        size = 8 * words + lib.DL_ARRAY_SLACK
        out = run("extract", kernels, Out((lanes, size), np.uint8), size, state, words)
        assert out[:, : 8 * words].tobytes() == state[:words].T.astype("<u8").tobytes()


@given(seed=seeds)
def test_candidates_of_a_are_cut_from_the_state(table, seed):
    lanes, random = lib.dl_array_lanes(table), np.random.default_rng(seed)
    candidates = random.choice([0, 1, 0x123456, Q - 1], (lanes, 56))
    candidates[np.arange(lanes), random.integers(56, size=lanes)] = random.choice([Q - 1, Q], lanes)
    fields = candidates + (random.integers(2, size=candidates.shape) << 23)
    blocks = b"".join(plain.pack(row, 24).ljust(200, b"\xff") for row in fields)
    state = np.frombuffer(blocks, "<u8").reshape(lanes, 25).T.copy()
    chosen, last = random.integers(2**lanes, size=2).tolist()
    out, refused = run("candidates", table, Out((lanes, 56)), state, chosen, last)
    for lane in range(lanes):
        written = (chosen >> lane & 1) * (32 if last >> lane & 1 else 56)
        assert out[lane].tolist() == candidates[lane, :written].tolist() + [0] * (56 - written)
        assert refused >> lane & 1 == (written and Q in candidates[lane])


@given(seed=seeds, share=st.sampled_from([0, 0.01, 0.5, 1]))
def test_refused_candidates_are_dropped(table, seed, share):
    random = np.random.default_rng(seed)
    a = np.where(random.random(N) < share, Q, Q - 1 - np.arange(N)).astype(np.int32)
    out, filled = run("drop_refused", table, Out(a))
    assert out[:filled].tolist() == a[a < Q].tolist()


@few
@given(
    key=st.binary(min_size=32, max_size=32),
    nonce=st.sampled_from([0, 255, 256, 65535]),
    first=st.sampled_from([0, 4, 252, 65532]),
    fours=st.integers(1, 13),
)
def test_aes_is_that_of_cryptography(table, key, nonce, first, fours):
    counter = nonce.to_bytes(2, "little") + bytes(10) + first.to_bytes(4, "big")
    expected = Cipher(algorithms.AES(key), modes.CTR(counter)).encryptor().update(bytes(64 * fours))
    out = run("aes", table, Out((64 * fours,), np.uint8), key, nonce, first, 4 * fours)
    assert out.tobytes() == expected
