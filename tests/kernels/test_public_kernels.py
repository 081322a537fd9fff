"""dl.kernels as a user calls it: the standard's meanings, any layout, and clear refusals."""

import hashlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from kernels import plain_integers as plain
from kernels.plain_integers import N, Q
from numpy.testing import assert_array_equal

import dilithium_lab as dl
from dilithium_lab.core.choices.strategies import CHOICES

K = dl.kernels
SCHEME = dl.scheme("ML-DSA-65")
A = np.random.default_rng(1).integers(-(2**40), 2**40, (2, 3, N))
C = K.sample_in_ball(SCHEME, bytes(48), backend="ref")
ZERO = np.zeros(N, np.int32)


def test_transforms_have_no_montgomery_factor(backend):
    assert_array_equal(K.ntt(A, backend=backend), plain.ntt(A))
    assert_array_equal(K.inverse_ntt(A, backend=backend), plain.centred(plain.inverse_ntt(A)))
    products = A % Q * (A[0] % Q)
    assert_array_equal(K.pointwise(A, A[0], backend=backend), products % Q)
    assert_array_equal(K.dot(A, A[0], backend=backend), products.sum(axis=1) % Q)


def test_the_inverse_transform_gives_every_residue_exactly():
    a = np.resize(np.arange(-(Q // 2), Q // 2 + 1, dtype=np.int32), (Q // N + 1, N))
    assert np.array_equal(K.inverse_ntt(K.ntt(a)), a)


@pytest.mark.parametrize("dtype", [np.int32, np.int64, np.uint32, np.uint64])
def test_the_ends_of_each_type_are_reduced_or_refused(backend, dtype):
    limits = np.iinfo(dtype)
    for value in (limits.min, limits.max, limits.max // 2 + 1, limits.max // 2 + 2, Q, Q - 1):
        a, same = np.zeros(N, dtype), ZERO.copy()
        a[-1], same[-1] = value, value % Q
        assert_array_equal(K.ntt(a, backend=backend), plain.ntt(same))
        assert_array_equal(K.power2round(a, backend=backend), K.power2round(same))
        if value:
            with pytest.raises(ValueError, match=f"got {value}"):
                K.pack(a, 20, backend=backend)
        if abs(value) > 2**40:
            with pytest.raises(ValueError, match=f"got {value}"):
                K.reduce_tailored(a, backend=backend)


def test_many_factors_meet_many_challenges():
    random = np.random.default_rng(0)
    c = K.sample_in_ball(SCHEME, random.integers(256, size=(3, 1, 48), dtype=np.uint8))
    a = random.integers(-4, 5, (61, N))
    for method in CHOICES["product"]:
        assert_array_equal(K.multiply(c, a, method), K.inverse_ntt(K.pointwise(K.ntt(c), K.ntt(a))))


@pytest.mark.parametrize(("layer", "limit"), [("tailored", 2**18), ("lazy", 8)])
def test_a_first_layer_takes_its_range_and_no_more(backend, layer, limit):
    a = np.where(A % 2, limit, -limit)
    assert_array_equal(K.ntt(a, first_layer=layer, backend=backend), plain.ntt(a))
    with pytest.raises(ValueError, match=f"{layer} first layer.*{limit + 1}"):
        K.ntt(a + 1, first_layer=layer, backend=backend)


def test_reductions_take_any_shape(backend):
    z = A[0, :2, :7]
    assert_array_equal(K.reduce_tailored(z, backend=backend, ifma=False), z - Q * (z >> 23))
    assert_array_equal(K.reduce_montgomery(z << 10, backend=backend) % Q, z * pow(2, -22, Q) % Q)
    assert K.reduce_tailored(2**40, backend=backend) == 2**17 * 8191


def test_the_ifma_form_is_never_replaced_in_silence():
    with pytest.raises(ValueError, match="only the avx512 back end"):
        K.reduce_tailored(0, backend="ref", ifma=True)
    with pytest.raises(ValueError, match="only the avx512 back end"):
        K.keccak(np.zeros(25, int), "rows", backend="ref")


@pytest.mark.parametrize("method", CHOICES["product"])
def test_every_multiplier_is_exact(backend, method):
    for eta in (0, 1, 2, 4):
        s = A[0] % (2 * eta + 1) - eta
        expected = [plain.negacyclic(C, row) for row in s]
        assert_array_equal(K.multiply(C, s, method, backend=backend), expected)
    assert not K.multiply(ZERO, s, method, backend=backend).any()


@pytest.mark.parametrize("name", ["ML-DSA-44", "ML-DSA-65"])
def test_hints_recover_the_high_bits(backend, name):
    gamma2 = dl.scheme(name).gamma2
    z = A[::-1] % (2 * gamma2 + 1) - gamma2
    h = K.make_hint(name, z, A, backend=backend)
    assert_array_equal(h, plain.make_hint(z, A, gamma2))
    assert_array_equal(K.use_hint(name, h, A, backend=backend), plain.decompose(A + z, gamma2)[0])
    assert (K.use_hint(name, ZERO + 1, ZERO, backend=backend) == (Q - 1) // (2 * gamma2) - 1).all()


def test_the_norm_check_is_centred(backend):
    assert K.exceeds([ZERO + Q - 4, ZERO + Q - 5], 5, backend=backend).tolist() == [False, True]


def test_the_kernels_rebuild_a_public_key(backend):
    seed = bytes(range(32))
    seeds = hashlib.shake_256(seed + bytes([SCHEME.k, SCHEME.l])).digest(96)
    s1, s2 = K.expand_s(SCHEME, seeds[32:], backend=backend)
    a_hat = K.expand_a(SCHEME, seeds[:32], backend=backend)
    t1, _ = K.power2round(K.inverse_ntt(K.dot(a_hat, K.ntt(s1))) + s2, backend=backend)
    raw = SCHEME.keygen(seed).public_key().public_bytes_raw()
    assert K.pack(t1, 10, backend=backend).tobytes() == raw[32:]
    assert_array_equal(K.unpack(raw[32:], 10, backend=backend), t1)


def test_samplers_read_their_streams(backend):
    seed = bytes(range(64))
    stream = hashlib.shake_128(seed[:32] + bytes([2, 1])).digest(840)
    entry = K.expand_a(SCHEME, seed[:32], backend=backend)[1, 2]
    assert_array_equal(K.sample_uniform(stream, backend=backend), entry)
    assert_array_equal(entry, [v for u in plain.unpack(stream, 24) if (v := u % 2**23) < Q][:N])
    assert K.sample_eta(SCHEME, stream[:16]).tolist() == plain.sample_eta(SCHEME, stream[:16])
    stream = hashlib.shake_256(seed + (300).to_bytes(2, "little")).digest(640)
    y = K.expand_mask(SCHEME, seed, 299, backend=backend)
    assert_array_equal(SCHEME.gamma1 - y[1], plain.unpack(stream, 20))


@pytest.mark.parametrize("length", [32, 48, 136, 1000])
def test_sample_in_ball_is_algorithm_29(backend, length):
    stream = hashlib.shake_256(bytes(length)).digest(400)
    signs, positions, c = plain.unpack(stream[:8], 1), iter(stream[8:]), [0] * N
    for n, i in enumerate(range(N - SCHEME.tau, N)):
        j = next(j for j in positions if j <= i)
        c[i], c[j] = c[j], 1 - 2 * signs[n]
    assert K.sample_in_ball(SCHEME, bytes(length), backend=backend).tolist() == c


def test_refused_candidates_are_replaced_wherever_they_fall(backend):
    refusals = []
    for seed in range(100):
        rho = bytes([seed] * 32)
        streams = [
            hashlib.shake_128(rho + bytes([column, row])).digest(840)
            for row in range(SCHEME.k)
            for column in range(SCHEME.l)
        ]
        triples = np.frombuffer(b"".join(streams), np.uint8).reshape(len(streams), -1, 3)
        candidates = triples @ [1, 2**8, 2**16] % 2**23
        entries = K.expand_a(SCHEME, rho, backend=backend).reshape(-1, N)
        assert_array_equal(entries, [row[row < Q][:N] for row in candidates])
        refusals += [np.flatnonzero(row >= Q).tolist() for row in candidates]
    assert max(map(len, refusals)) >= 3
    assert {0, N - 1, N} <= {place for places in refusals for place in places}


@pytest.mark.parametrize("name", dl.schemes())
def test_vector_samplers_equal_the_portable_ones(vector_backend, name):
    def sample(backend):
        older = dl.scheme(name).generation in ("round2", "round3.0")
        return [
            *K.expand_a(name, bytes(32), backend=backend),
            *K.expand_s(name, bytes(32 if older else 64), backend=backend),
            K.expand_mask(name, bytes(48 if older else 64), 254, backend=backend),
        ]

    assert_array_equal(np.concatenate(sample(vector_backend)), np.concatenate(sample("ref")))


ON_POLYNOMIALS = {
    "ntt": K.ntt,
    "inverse_ntt": K.inverse_ntt,
    "pointwise": lambda a: K.pointwise(a, ZERO + 3),
    "dot": lambda a: K.dot(a, a),
    "reduce_montgomery": K.reduce_montgomery,
    "reduce_tailored": K.reduce_tailored,
    "multiply": lambda a: K.multiply(C, a, "pspm32"),
    "power2round": K.power2round,
    "decompose": lambda a: K.decompose(SCHEME, a),
    "make_hint": lambda a: K.make_hint(SCHEME, a, ZERO + SCHEME.gamma2),
    "use_hint": lambda a: K.use_hint(SCHEME, a % 2, a),
    "exceeds": lambda a: K.exceeds(a, 99),
    "pack": lambda a: K.pack(a, 7),
    "unpack": lambda a: K.unpack(a, 8),
    "keccak": lambda a: K.keccak(np.asarray(a)[..., :25]),
}


@pytest.mark.parametrize("name", ON_POLYNOMIALS)
def test_type_and_layout_change_nothing(name):
    function, a = ON_POLYNOMIALS[name], (A % 100).astype(np.int32)
    before, expected = a.copy(), function(a)
    misaligned = np.frombuffer(b"x" + a.tobytes(), np.int32, offset=1).reshape(a.shape)
    strided, backwards = np.repeat(a, 2, axis=-1)[..., ::2], a[..., ::-1].copy()[..., ::-1]
    typed = [a.astype(dtype) for dtype in ("i1", "u1", ">i4", "u8", ">i8")]
    for other in (misaligned, strided, backwards, np.asfortranarray(a), *typed):
        assert_array_equal(function(other), expected)
    assert_array_equal(a, before)
    assert np.size(function(a[:0])) == 0


@pytest.mark.parametrize("name", ON_POLYNOMIALS)
@settings(max_examples=25)
@given(
    a=arrays.arrays(
        arrays.integer_dtypes() | arrays.unsigned_integer_dtypes(),
        st.sampled_from([(), (0,), (25,), (255,), (N,), (257,), (2, N), (N, 2), (14, N), (0, N)]),
    )
)
def test_any_array_gives_a_repeatable_result_or_an_error(name, a):
    try:
        first = ON_POLYNOMIALS[name](a)
    except (ValueError, IndexError):  # the second from the slice in this file
        return
    assert_array_equal(ON_POLYNOMIALS[name](a.copy()), first)


@pytest.mark.parametrize(
    ("function", "error", "cause"),
    [
        (lambda: K.ntt(np.zeros(N)), TypeError, "integers.*float64"),
        (lambda: K.ntt([2**70] * N), TypeError, "at most 64 bits"),
        (lambda: K.ntt(None), TypeError, "integers"),
        (lambda: K.ntt(ZERO[:255]), ValueError, r"\(\.\.\., 256\), got \(255,\)"),
        (lambda: K.ntt(ZERO, backend="sve"), ValueError, "unknown back end"),
        (lambda: K.pointwise(A[0], A[0, :2]), ValueError, "do not broadcast"),
        (lambda: K.dot(ZERO, ZERO), ValueError, "1 to 13"),
        (lambda: K.reduce_tailored(2**40 + 1), ValueError, "got 1099511627777"),
        (lambda: K.reduce_montgomery(np.uint64(2**64 - 1)), ValueError, "got 18446744073709551615"),
        (lambda: K.multiply(ZERO + 1, ZERO), ValueError, "at most 64 nonzero"),
        (lambda: K.multiply(2 * C, ZERO), ValueError, "c must hold values from -1 to 1"),
        (lambda: K.multiply(C, ZERO + 8, "auto"), ValueError, "from -7 to 7"),
        (lambda: K.multiply(C, ZERO.astype(int) + 2**32), ValueError, "16384"),
        (lambda: K.power2round(ZERO, 40), ValueError, "d must be from 10 to 14"),
        (lambda: K.use_hint(SCHEME, ZERO + 2, ZERO), ValueError, "h must hold values from 0 to 1"),
        (lambda: K.pack(ZERO + 16, 4), ValueError, "from 0 to 15, got 16"),
        (lambda: K.pack(ZERO, 24), ValueError, "bits must be from 1 to 23"),
        (lambda: K.unpack(bytes(127), 4), ValueError, "multiple of 128 bytes"),
        (lambda: K.expand_a(SCHEME, bytes(31)), ValueError, "rho must be 32 bytes"),
        (lambda: K.expand_mask(SCHEME, bytes(64), 65532), ValueError, "kappa"),
        (lambda: K.sample_uniform(bytes(25)), ValueError, "multiple of 24"),
        (lambda: K.keccak([-1] * 25), ValueError, "from 0 to"),
    ],
)
def test_bad_input_is_refused_with_its_cause(function, error, cause):
    with pytest.raises(error, match=cause):
        function()


def test_a_keccak_state_may_be_a_list_of_python_integers():
    state = dl.kernels.keccak([0] * 25)
    assert state.min() < 2**63 <= state.max()
    assert dl.kernels.keccak(state.tolist()).tolist() == dl.kernels.keccak(state).tolist()
    with pytest.raises(TypeError, match="must hold integers"):
        dl.kernels.keccak([0.5] * 25)


@pytest.mark.parametrize(
    ("function", "length"), [(K.sample_in_ball, 48), (K.expand_a, 32), (K.expand_mask, 64)]
)
def test_the_leading_axes_of_a_seed_are_a_batch(function, length):
    seeds = np.random.default_rng(0).integers(256, size=(2, 3, length), dtype=np.uint8)
    expected = [[function(SCHEME, seed.tobytes()) for seed in row] for row in seeds]
    assert_array_equal(function(SCHEME, seeds), expected)
    assert function(SCHEME, seeds[:0]).shape[:2] == (0, 3)
    with pytest.raises(ValueError, match="bytes long"):
        function(SCHEME, b"x")


def test_a_batch_of_seeds_gives_a_batch_of_both_secrets():
    seeds = np.random.default_rng(0).integers(256, size=(3, 64), dtype=np.uint8)
    for batched, *singly in zip(
        K.expand_s(SCHEME, seeds), *(K.expand_s(SCHEME, seed) for seed in seeds), strict=True
    ):
        assert_array_equal(batched, singly)


def test_samplers_whose_results_differ_in_length_refuse_a_batch():
    streams = np.zeros((2, 24), np.uint8)
    for sampler in (K.sample_uniform, lambda stream: K.sample_eta(SCHEME, stream)):
        with pytest.raises(ValueError, match="one string of bytes"):
            sampler(streams)


@pytest.mark.parametrize(
    ("c_shape", "a_shape"),
    [((3,), ()), ((3,), (3,)), ((3, 1), (2,)), ((1, 3), (2, 1)), ((1,), (2, 4)), ((0,), ())],
)
def test_challenges_broadcast_against_their_factors(c_shape, a_shape):
    random = np.random.default_rng(0)
    c = K.sample_in_ball(SCHEME, random.integers(256, size=(*c_shape, 48), dtype=np.uint8))
    a = random.integers(-4, 5, (*a_shape, N))
    assert_array_equal(K.multiply(c, a, "pspm32"), K.inverse_ntt(K.pointwise(K.ntt(c), K.ntt(a))))
