"""The streaming code against the full-memory core, which the conformance tests pin."""

import pytest

import dilithium_lab as dl

SETS = ["ML-DSA-44", "ML-DSA-65", "ML-DSA-87", "Dilithium2", "Dilithium3", "Dilithium5"]
MEMORIES = ["low", "minimal"]
PRODUCTS = ["ntt", "small-ntt", "schoolbook", "kronecker", "auto"]
MESSAGES = [b"%d" % n for n in range(4)]
# Between them: both extreme ranks and every field's widest and narrowest packing.
CUSTOM = [
    "ML-DSA-44(k=1,l=1,eta=1,tau=1,gamma1=2^13,d=10)",
    "ML-DSA-87(k=12,l=12,gamma1=2^21,gamma2=1047552,omega=255,d=14)",
    "Dilithium3(eta=7,tau=60,gamma1=2^21,gamma2=1047552)",
    "ML-DSA-44(k=2,eta=1,tau=20,gamma2=16368,d=10,omega=200)",
    "Dilithium2(eta=3,beta=40)",
]


def key_of(name):
    return dl.scheme(name).keygen(bytes(range(32)))


def signatures(key, strategy, messages=MESSAGES, **settings):
    signer = key.signer(strategy, experimental=True)
    return [signer.sign(message, **settings or {"deterministic": True}) for message in messages]


@pytest.mark.parametrize("name", SETS + CUSTOM)
def test_keys_and_signatures_are_those_of_the_full_memory_code(name):
    key = key_of(name)
    streamed = key.scheme.keygen(key.private_bytes_raw(), strategy="low-memory")
    assert streamed.expanded_bytes() == key.expanded_bytes()
    assert streamed.public_key() == key.public_key()
    expected = signatures(key, "reference")
    for memory in MEMORIES:
        for product in PRODUCTS:
            assert signatures(key, f"memory={memory},product={product}") == expected


@pytest.mark.parametrize("memory", MEMORIES)
@pytest.mark.parametrize("policy", ["tail-reuse", "prefix-reuse", "nonce=prefix,order=z"])
@pytest.mark.parametrize("name", ["ML-DSA-44", "Dilithium3"])
def test_nonce_reuse_streams_to_the_same_bytes(name, policy, memory):
    key, messages = key_of(name), [b"%d" % n for n in range(12)]
    full = key.signer(policy, experimental=True)
    assert any(0 < a.redrawn < key.scheme.l for m in messages for a in full.trace(m))
    streamed = f"{policy},memory={memory}"
    assert signatures(key, streamed, messages) == signatures(key, policy, messages)
    rnd = b"r" * (32 if name.startswith("ML") else 64)
    assert signatures(key, streamed, rnd=rnd) == signatures(key, policy, rnd=rnd)


@pytest.mark.parametrize("memory", MEMORIES)
@pytest.mark.parametrize("order", ["z", "r0"])
@pytest.mark.parametrize("nonce", ["fresh", "tail"])
def test_every_rejection_is_named_as_the_full_memory_signer_names_it(nonce, order, memory):
    scheme = "ML-DSA-44(k=1,l=2,tau=46,d=14,omega=36)"  # c t0 and the hints often fail here
    runs = [
        dl.simulate(scheme, 30, f"nonce={nonce},order={order},memory={kind}", keys=2, workers=1)
        for kind in ("full", memory)
    ]
    full, streamed = (run.to_dict() for run in runs)
    assert min(full["outcomes"].values()) > 0
    assert (streamed["outcomes"], streamed["attempts"]) == (full["outcomes"], full["attempts"])


def test_a_coefficient_exit_forms_what_the_full_memory_signer_forms():
    full, streamed, whole = (
        dl.simulate("ML-DSA-44", 40, strategy, keys=2, workers=1).estimate("coefficients").value
        for strategy in ("early-eval", "early-eval,memory=low", "low-memory")
    )
    assert full == streamed < whole


def test_messages_and_contexts_around_the_block_size():
    key = key_of("ML-DSA-44")
    signer, public = key.signer("low-memory"), key.public_key()
    for length in [0, 69, 70, 71, 205, 206, 207, 70_000]:  # 70 bytes fill the first block
        for context in (None, b"c" * 255):
            signature = signer.sign(b"m" * length, context, rnd=bytes(range(32)))
            assert signature == key.sign(b"m" * length, context, rnd=bytes(range(32)))
            public.verify(signature, b"m" * length, context, strategy="low-memory")
    mu = bytes(range(64))
    assert signer.sign_mu(mu, deterministic=True) == key.sign_mu(mu, deterministic=True)
    public.verify_mu(signer.sign_mu(mu), mu, strategy="low-memory")


def verdict(public, signature, strategy):
    try:
        public.verify(signature, b"", strategy=strategy)
    except dl.InvalidSignature as refusal:
        return refusal.reason
    return "valid"


@pytest.mark.parametrize("name", ["ML-DSA-65", "Dilithium2", CUSTOM[0], CUSTOM[2]])
def test_verification_gives_the_same_verdict_on_damaged_signatures(name):
    key = key_of(name)
    public, good = key.public_key(), key.sign(b"", deterministic=True)
    damaged = [good[:at] + fill + good[at + 4 :] for at in range(0, len(good) - 4, 97)
               for fill in (bytes(4), b"\x55" * 4)]  # fmt: skip
    cases = [good, good[:-1] + b"\xff", *damaged]
    verdicts = [verdict(public, case, "low-memory") for case in cases]
    assert verdicts == [verdict(public, case, None) for case in cases]
    assert set(verdicts) == {"valid", "hint", "norm", "challenge"}


@pytest.mark.parametrize(
    ("name", "strategy", "reason"),
    [
        ("Dilithium3-R2", "low-memory", "not for round 2"),
        ("Dilithium3-AES", "minimal-memory", "AES"),
        ("ML-DSA-87(tau=61)", "low-memory", "at most 60"),
        ("ML-DSA-44", "pspm,memory=low", "needs tables"),
        ("ML-DSA-44", "memory=low,p=0.5", "standard mask"),
        ("ML-DSA-44", "memory=low,reduction=tailored", "no tailored reduction"),
        ("ML-DSA-44", "memory=minimal,build=plain", "no plain build"),
    ],
)
def test_what_cannot_stream_is_refused_with_the_reason(name, strategy, reason):
    with pytest.raises(ValueError, match=reason):
        dl.scheme(name).keygen(strategy=strategy)
    with pytest.raises(ValueError, match=reason):
        dl.scheme(name).keygen().signer(strategy, experimental=True)
