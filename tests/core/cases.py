"""Keys, and Hypothesis's sources of schemes and strategies, for the tests of the core."""

import functools

from cryptography.hazmat.primitives.asymmetric import mldsa
from hypothesis import reject
from hypothesis import strategies as st

import dilithium_lab as dl
from dilithium_lab.core.binding.limits import RANGES, Q
from dilithium_lab.core.choices.strategies import CHOICES, PRESETS

ORACLES = {
    "ML-DSA-44": mldsa.MLDSA44PublicKey,
    "ML-DSA-65": mldsa.MLDSA65PublicKey,
    "ML-DSA-87": mldsa.MLDSA87PublicKey,
}
STANDARD_PRESETS = [name for name, preset in PRESETS.items() if preset.kind == "standard"]
# One of each generation, and of each way to expand a seed.
GENERATIONS = ["ML-DSA-44", "Dilithium3", "Dilithium2-AES", "Dilithium2-R2", "Dilithium4-R2-AES"]


@functools.cache
def key_of(scheme, backend=None):
    """The key of the seed 00 01 02 ..."""
    scheme = dl.scheme(scheme)
    return scheme.keygen(bytes(range(scheme.seed_bytes)), backend=backend)


def numerals(count):
    return [b"%d" % number for number in range(count)]


def verify_everywhere(key, signature, message):
    """Verify on the portable back end and, for ML-DSA, in `cryptography`."""
    raw = key.public_key().public_bytes_raw()
    key.scheme.public_key(raw, backend="ref").verify(signature, message)
    if oracle := ORACLES.get(key.scheme.name):
        oracle.from_public_bytes(raw).verify(signature, message)


def possible_signer(key, strategy, keeping=()):
    """The signer. Only a streaming one may be refused, and then Hypothesis draws again."""
    try:
        return key.signer(strategy, strategy.kind != "standard", **dict(keeping))
    except ValueError:
        if strategy.memory == "full":
            raise
        reject()


def strategies(**fields):
    """Any values of the fields that are not given. Few stream, since most such are refused."""
    choices = {name: st.sampled_from(values) for name, values in CHOICES.items()}
    choices["order"] = st.sampled_from([None, *CHOICES["order"]])
    choices["memory"] = st.sampled_from(["full"] * 3 + list(CHOICES["memory"]))
    choices["build"] = st.sampled_from(["unrolled"] * 4 + list(CHOICES["build"]))
    return st.builds(dl.Strategy, **choices | fields)


standard_strategies = strategies(nonce=st.just("fresh"))
masks = st.builds(dl.ThinnedEdge, st.floats(0, 1)) | st.builds(dl.GaussianEdge, st.floats(0.1, 500))
other_strategies = strategies(nonce=st.sampled_from(["tail", "prefix"])) | strategies(mask=masks)
keepings = st.sampled_from([{}, {"packed": True}, {"scenario": 1}])
published_schemes = st.sampled_from(dl.schemes())
GAMMA2 = [(Q - 1) // (2 * m) for m in range(4, 257) if (Q - 1) % (2 * m) == 0]


@st.composite
def custom_schemes(draw):
    """A published set with a few fields moved, often to a limit, that signs in fair time."""
    base = dl.scheme(draw(published_schemes))
    values = {field: st.sampled_from(ends) | st.integers(*ends) for field, ends in RANGES.items()}
    values["gamma2"] = st.sampled_from(GAMMA2)
    if base.generation != "round2":
        values["gamma1"] = st.integers(13, 21).map(lambda power: 2**power)
    del values["beta"]  # below tau * eta, signatures need not verify
    fields = draw(st.sets(st.sampled_from(sorted(values)), min_size=1, max_size=4))
    try:
        scheme = base.replace(**{field: draw(values[field]) for field in sorted(fields)})
    except ValueError as refusal:
        if "could hardly ever accept" not in str(refusal):
            raise
        reject()
    return scheme
