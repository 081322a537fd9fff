"""Libraries as people have them: with other interfaces, and with things that they cannot do."""

import random

import pytest
from check.faults import PREFIX, R0, Z, implementation
from conformance.support import ML_DSA
from cryptography.hazmat.primitives.asymmetric import mldsa

import dilithium_lab as dl

SCHEME = dl.scheme("ML-DSA-44")
HEDGED = ("rnd", "deterministic")


def pyca(name, interface):
    private, public = (getattr(mldsa, f"MLDSA{name[-2:]}{x}Key") for x in ("Private", "Public"))

    def sign(seed, message, context, rnd):
        key = private.from_seed_bytes(seed)
        return key.sign_mu(message) if interface == "mu" else key.sign(message, context)

    def verify(raw, message, signature, context):
        key = public.from_public_bytes(raw)
        if interface == "mu":
            return key.verify_mu(signature, message) is None
        return key.verify(signature, message, context) is None

    return lambda seed: private.from_seed_bytes(seed).public_key().public_bytes_raw(), sign, verify


@pytest.mark.slow
@pytest.mark.parametrize("name", ML_DSA)
def test_openssl_gives_every_key_and_verdict_that_the_suite_expects(name):
    keygen, _, verify = pyca(name, "pure")
    report = dl.check(name, keygen, verify=verify, lacks="expanded-key")
    assert report.ok, report


@pytest.mark.slow
@pytest.mark.parametrize("interface", ["pure", "mu"])
def test_pyca_passes_once_it_declares_what_the_report_suggests(interface):
    functions, lacks = pyca(SCHEME.name, interface), ()
    for expected in [("expanded-key",), ("expanded-key", *HEDGED)]:
        report = dl.check(SCHEME, *functions[:2], lacks=lacks, interface=interface, size=0)
        assert f"declare lacks={expected}" in report.failures[0].likely_fault
        assert "throughout" not in str(report)
        lacks = expected
    report = dl.check(SCHEME, *functions, lacks=lacks, interface=interface)
    assert report.ok, report
    assert ("sign", "z on its bound") in report.left_out
    assert "could not be tested" in str(report)


def lacking(lack):
    """Our own signer, which refuses what needs that."""

    def sign(private, message, context, rnd):
        needs = {
            "expanded-key": len(private) != 32,
            "rnd": any(rnd),
            "deterministic": not any(rnd),
            "context": context,
            "long-message": len(message) > 8192,
            "non-acvp": not 1 <= len(message) <= 8192,
        }
        if needs[lack]:
            raise NotImplementedError
        key = SCHEME.keygen(private) if lack == "expanded-key" else SCHEME.private_key(private)
        return key.sign(message, context, rnd=rnd)

    return sign


@pytest.mark.slow
@pytest.mark.parametrize("lack", ["expanded-key", *HEDGED, "context", "long-message", "non-acvp"])
def test_a_lack_is_named_and_once_declared_it_passes(lack):
    first = dl.check(SCHEME, sign=lacking(lack), size=1).failures[0]
    assert f"declare lacks={(lack,)}" in first.likely_fault
    report = dl.check(SCHEME, sign=lacking(lack), lacks=[lack], size=1)
    assert report.ok, report
    assert report.left_out


def test_a_wrong_mask_seed_is_not_taken_for_a_lack():
    def sign(private, message, context, rnd):
        return SCHEME.private_key(private).sign(message, context, rnd=bytes(x ^ 1 for x in rnd))

    first = dl.check(SCHEME, sign=sign, size=0).failures[0]
    assert "lacks" not in first.likely_fault
    assert "It is valid" in first.detail


SEED = "private[32:64] + rnd + mu"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edit", "fault"),
    [
        ((R0, f"{R0} + 2"), "the check on r0"),
        ((Z, f"{Z} + 4"), "the check on z"),
        ((SEED, "private[32:64] + mu"), "a mask is used again"),
        (("(kappa + r)", "(kappa + r // 2)"), "a mask is used again"),
        (("unpack(streams, self.z_bits)", "(unpack(streams, self.z_bits) | 8)"), "not uniform"),
    ],
)
def test_a_signer_that_draws_its_own_rnd_fails_although_it_may_verify(edit, fault):
    planted, chance = implementation(SCHEME.name, edit), random.Random(0)
    report = dl.check(
        SCHEME, sign=lambda *given: planted.sign(*given[:3], chance.randbytes(32)), lacks=HEDGED
    )
    assert fault in report.failures[0].likely_fault


FORMATTED = {  # what plain_mldsa.py hashes in place of the pure interface's M'
    "internal": (PREFIX, "message"),
    "mu": (f"shake_256(tr + {PREFIX}).digest(64)", "message"),
    "SHAKE-128": (
        PREFIX,
        "bytes([1, len(context)]) + context + bytes.fromhex('060960864801650304020B')"
        " + shake_128(message).digest(32)",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("interface", FORMATTED)
def test_each_interface_passes_what_is_right_and_finds_a_fault_on_a_bound(interface):
    right = implementation(SCHEME.name, FORMATTED[interface])
    assert dl.check(SCHEME, verify=right.verify, interface=interface, size=1)
    lax = implementation(SCHEME.name, FORMATTED[interface], (R0, R0.replace(">=", ">")))
    report = dl.check(SCHEME, sign=lax.sign, interface=interface, size=0)
    assert report.failures[0].kind == "r0 on its bound"
    assert all(failure.follows for failure in report.failures[1:])


def test_a_signer_of_another_interface_is_told_which():
    def sign(private, message, context, rnd):
        return SCHEME.private_key(private).sign(message, context, rnd=rnd, prehash="SHA3-256")

    assert 'interface="SHA3-256"' in dl.check(SCHEME, sign=sign, size=0).failures[0].detail
