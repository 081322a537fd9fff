"""The suite catches each planted fault and names it, and passes what is right."""

import runpy

import pytest
from check.faults import EXPAND_A, FAULTS, INPUTS, implementation
from conformance.support import ML_DSA
from dilithium_py import ml_dsa

import dilithium_lab as dl


def functions(mldsa):
    return {"keygen": mldsa.keygen, "sign": mldsa.sign, "verify": mldsa.verify}


@pytest.mark.parametrize("name", ML_DSA)
def test_an_implementation_without_a_fault_passes_every_case(name):
    report = dl.check(name, **functions(implementation(name)), size=3)
    assert report.ok, report
    table = report.to_frame()
    assert set(table.result) == {"passed"}
    assert (table.passed == table.cases).all()
    assert table.cases.min() > 0


def planted():
    """Each fault in one scheme, and slowly in the others in which it has an effect."""
    for label, fault in FAULTS.items():
        for name in [fault.only] if fault.only else ML_DSA:
            repeats = label.removeprefix("verify: ") in INPUTS | EXPAND_A  # the signer has them too
            quick = name == (fault.only or "ML-DSA-44") and not repeats
            yield pytest.param(
                name, fault, id=f"{name} {label}", marks=[pytest.mark.slow] * (not quick)
            )


@pytest.mark.parametrize(("name", "fault"), list(planted()))
def test_a_planted_fault_is_caught_and_named_first(name, fault):
    function = functions(implementation(name, (fault.right, fault.wrong)))[fault.operation]
    report = dl.check(name, **{fault.operation: function}, size=0)
    assert not report.ok
    first = report.failures[0]
    assert (first.kind, first.follows) == (fault.kind, None), report
    assert first.likely_fault in str(report).replace("\n", " ")


@pytest.mark.parametrize("name", ML_DSA)
def test_every_stored_input_reaches_its_event(repository, name):
    tool, scheme = runpy.run_path(str(repository / "tools/find_check_inputs.py")), dl.scheme(name)
    stored = {event: row for (of, event), row in tool["stored"]().items() if of == name}
    assert list(stored) == [*tool["KEY_EVENTS"], *tool["signing_events"](scheme)]
    assert [event for event, row in stored.items() if not tool["reaches"](scheme, event, row)] == []
    assert not tool["reaches"](scheme, "a_is_q", stored["plain_key"])
    assert not tool["reaches"](scheme, "z_on_bound_plus", stored["z_on_bound_minus"])


@pytest.mark.parametrize("name", ML_DSA)
def test_openssl_gives_every_verdict_that_the_suite_expects(name):
    from cryptography.hazmat.primitives.asymmetric import mldsa

    def verify(public, message, signature, context):
        key = getattr(mldsa, f"MLDSA{name[-2:]}PublicKey").from_public_bytes(public)
        return key.verify(signature, message, context) is None

    report = dl.check(name, verify=verify)
    assert report.ok, report


@pytest.mark.slow
@pytest.mark.parametrize("name", ML_DSA)
def test_dilithium_py_gives_every_key_and_signature_that_the_suite_expects(name):
    peer = getattr(ml_dsa, name.replace("-", "_"))

    def sign(private, message, context, rnd):
        return peer._sign_internal(private, bytes([0, len(context)]) + context + message, rnd)

    report = dl.check(name, keygen=peer.key_derive, sign=sign)
    assert report.ok, report
