"""The published sets, and custom ones up to their limits."""

import dataclasses
import pickle

import pytest
from core import cases
from core.cases import key_of, numerals
from hypothesis import given, settings

import dilithium_lab as dl
from dilithium_lab.core.binding.limits import RANGES, Q
from dilithium_lab.core.binding.native import ffi, lib
from dilithium_lab.core.sets.parameters import c_params

ML_DSA_44 = dl.scheme("ML-DSA-44")


def test_there_are_23_schemes():
    assert len(set(map(dl.scheme, dl.schemes()))) == 23


@pytest.mark.parametrize(
    ("name", "sizes"),
    [  # FIPS 204, Table 2
        ("ML-DSA-44", (2560, 1312, 2420)),
        ("ML-DSA-65", (4032, 1952, 3309)),
        ("ML-DSA-87", (4896, 2592, 4627)),
    ],
)
def test_sizes(name, sizes):
    s, key = dl.scheme(name), key_of(name)
    assert (s.private_key_bytes, s.public_key_bytes, s.signature_bytes) == sizes
    encodings = key.expanded_bytes(), key.public_key().public_bytes_raw(), key.sign(b"")
    assert tuple(map(len, encodings)) == sizes


@pytest.mark.parametrize("typed", ["ml-dsa-44", "ML_DSA_44", " mldsa44 ", "Ml Dsa 44", ML_DSA_44])
def test_names_are_matched_as_people_type_them(typed):
    assert dl.scheme(typed) is ML_DSA_44


def test_a_scheme_is_an_immutable_value():
    with pytest.raises(AttributeError):
        ML_DSA_44.k = 5
    back = ML_DSA_44.replace(omega=81).replace(omega=80)
    assert back == ML_DSA_44
    assert not back.custom
    assert back.keygen(bytes(range(32))).expanded_bytes() == key_of("ML-DSA-44").expanded_bytes()


@pytest.mark.parametrize("name", dl.schemes())
def test_setting_tau_back_gives_the_published_set(name):
    published = dl.scheme(name)
    assert published.replace(tau=20).replace(tau=published.tau) == published


def test_beta_follows_tau_and_eta_unless_it_is_given():
    assert ML_DSA_44.replace(tau=30).beta == 60
    assert ML_DSA_44.replace(tau=30, beta=70).beta == 70


@pytest.mark.parametrize(
    ("changes", "name"),
    [
        ({"tau": 30}, "ML-DSA-44(tau=30,beta=60)"),
        ({"tau": 30, "beta": 78}, "ML-DSA-44(tau=30,beta=78)"),
        ({"eta": 1, "beta": 78}, "ML-DSA-44(eta=1,beta=78)"),
        ({"tau": 26, "eta": 3}, "ML-DSA-44(eta=3,tau=26)"),
    ],
)
def test_a_name_reads_back_even_if_beta_keeps_its_published_value(changes, name):
    custom = ML_DSA_44.replace(**changes)
    assert custom.name == name
    assert dl.scheme(name) == pickle.loads(pickle.dumps(custom)) == custom


@pytest.mark.parametrize("typed", ["-2^18", "2^100", "2^-1", "2^", ""])
def test_a_setting_that_is_no_whole_number_is_quoted_as_typed(typed):
    with pytest.raises(ValueError, match="gamma1 needs a whole number") as refusal:
        dl.scheme(f"ML-DSA-44(gamma1={typed})")
    assert repr(typed) in str(refusal.value)


@pytest.mark.parametrize(
    "change", [{"c_tilde_bytes": 64}, {"aes": True}, {"generation": "round3.1"}]
)
def test_a_field_that_no_name_can_show_cannot_change(change):
    """Another c_tilde_bytes would answer the published set's masks with other challenges."""
    with pytest.raises(ValueError, match=f"cannot change its {next(iter(change))}"):
        dataclasses.replace(ML_DSA_44, **change).private_key(key_of("ML-DSA-44").expanded_bytes())


def signs_and_verifies(scheme, backend, count=6):
    key, messages = key_of(scheme, backend), numerals(count)
    signatures = key.sign_many(messages, deterministic=True)
    public = scheme.private_key(key.expanded_bytes(), backend="ref").public_key()
    assert public == key.public_key()
    assert public.verify_many(signatures, messages).all()
    assert key.public_key().verify_many(signatures, messages).all()


@settings(max_examples=15)
@given(scheme=cases.custom_schemes())
def test_a_custom_set_that_is_accepted_works(backend, scheme):
    signs_and_verifies(scheme, backend, count=3)
    assert dl.scheme(scheme.name) == pickle.loads(pickle.dumps(scheme)) == scheme


# With these the other fields have room to reach either limit.
ROOMY = {"k": 2, "l": 2, "eta": 1, "tau": 8, "gamma1": 2**21, "gamma2": (Q - 1) // 8, "d": 10}


@pytest.mark.parametrize("end", [0, 1])
@pytest.mark.parametrize("field", RANGES)
@pytest.mark.parametrize("name", ["ML-DSA-44", "Dilithium3-AES", "Dilithium2-R2"])
def test_each_field_works_at_its_limit(name, field, end, backend):
    changes = ROOMY | {"omega": 255, field: RANGES[field][end]}
    if (field, end) == ("beta", 0):
        changes["tau"] = 1
    signs_and_verifies(dl.scheme(name).replace(**changes), backend)


@pytest.mark.parametrize("d", range(RANGES["d"][0], RANGES["d"][1] + 1))
def test_the_largest_t1_fits_its_field(d, backend):
    """With d = 15 it would not: q - 1 rounds up to 256, in 8 bits."""
    roomy = ML_DSA_44.replace(k=12, d=d, omega=255, gamma2=(Q - 1) // 8)
    assert (Q - 1 + 2 ** (d - 1) - 1) >> d < 2 ** (23 - d)
    signs_and_verifies(roomy, backend)


@pytest.mark.parametrize("gamma2", cases.GAMMA2)
def test_every_gamma2_works(gamma2, backend):
    signs_and_verifies(ML_DSA_44.replace(**ROOMY | {"gamma2": gamma2, "omega": 255}), backend)


@pytest.mark.parametrize("change", [{"gamma1": 2**18}, {"d": 12}])
def test_changes_that_others_have_mishandled(change, backend):
    signs_and_verifies(ML_DSA_44.replace(**change), backend, count=50)


@pytest.mark.parametrize("field", RANGES)
def test_python_and_c_refuse_a_field_just_past_either_limit(field):
    low, high = RANGES[field]
    for value in low - 1, high + 1:
        with pytest.raises(ValueError, match=f"{field} must be from {low} to {high}, got {value}"):
            ML_DSA_44.replace(**{field: value})
        params = ffi.new("dl_params *", c_params(dl.scheme("Dilithium2-R2"))[0])
        setattr(params, field, value)
        assert lib.dl_params_derive(params) == lib.DL_BAD_PARAMETERS


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"gamma1": 2**17 + 1}, "gamma1 must be a power of two"),
        ({"gamma2": 100_000}, "gamma2 must divide.*95232"),
        ({"gama1": 2**18}, "did you mean 'gamma1'"),
        ({"k": 4.5}, "k must be a whole number"),
        ({"k": 4, "K": 5}, "k is given twice"),
        ({"gamma1": 2**13}, "hardly ever accept.*z check; raise gamma1"),
        ({"omega": 1}, "hardly ever accept.*hint check; raise omega"),
    ],
)
def test_a_bad_set_is_refused_by_field(changes, error):
    with pytest.raises(ValueError, match=error):
        ML_DSA_44.replace(**changes)
