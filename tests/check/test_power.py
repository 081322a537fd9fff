"""The suite catches each planted fault and names it, and passes what is right."""

import random
import runpy
from dataclasses import replace

import numpy as np
import pytest
from check import families, mutants
from check.faults import FAULTS, implementation
from conformance.support import ML_DSA
from dilithium_py import ml_dsa

import dilithium_lab as dl
from dilithium_lab.conformance.cases import OPERATIONS
from dilithium_lab.conformance.check import ask
from dilithium_lab.conformance.grading import grade
from dilithium_lab.conformance.library import Library
from dilithium_lab.conformance.suite import Suite


def kinds_of(name, operation):
    return Suite(Library(dl.scheme(name)), [operation], 0, 0).kinds[operation]


@pytest.mark.slow
@pytest.mark.parametrize("name", ML_DSA)
def test_an_implementation_without_a_fault_passes_every_case(name):
    right = implementation(name)
    report = dl.check(name, right.keygen, right.sign, right.verify, size=3)
    assert report.ok, report
    table = report.to_frame()
    assert (set(table.result), report.left_out) == ({"passed"}, ())
    assert (table.passed == table.cases).all()
    assert table.cases.min() > 0


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_a_planted_fault_fails_the_kind_that_names_it(fault):
    """Of each earlier kind, a seeded few cases are run too, and must pass."""
    name, chance = fault.only or "ML-DSA-44", random.Random(0)
    function = getattr(implementation(name, (fault.right, fault.wrong)), fault.operation)
    every = kinds_of(name, fault.operation)
    place = [kind.name for kind in every].index(fault.kind)
    kinds = [replace(kind, cases=[chance.choice(kind.cases)]) for kind in every[:place]]
    kinds = [every[0], *kinds[1:], every[place]][-place - 1 :]
    answers = ask(fault.operation, function, kinds, None, lambda done: None)
    verdicts = grade(Library(dl.scheme(name)), fault.operation, kinds, answers)
    assert [verdict.kind for verdict in verdicts if verdict.result == "failed"] == [fault.kind]


@pytest.mark.parametrize("name", ML_DSA[1:])
@pytest.mark.parametrize("factor", ["pow(2, -32, Q)", "1"])
def test_a_sum_of_centred_products_that_wraps_at_32_bits_is_caught(name, factor):
    """The first coefficient of the inverse NTT is the sum of them all, divided by 256."""
    right = "r1, r0 = self.decompose(w)"
    wrong = f"""products = self.expand_a(public[:32]) * ntt(z) % Q * {factor}
        total = centred(products).sum(axis=(1, 2))
        w[:, 0] += (total.astype(np.int32) - total) % Q * pow(256 * {factor}, -1, Q)
        {right}"""
    verify, kinds = implementation(name, (right, wrong)).verify, kinds_of(name, "verify")
    cases = [*kinds[0].cases, *next(kind.cases for kind in kinds if "sums" in kind.name)]
    refused = [case.about for case in cases if not verify(*case.arguments.values())]
    assert (
        refused
        == [f"a sum of {'plain' if factor == '1' else 'Montgomery'} products passes 2^31"] * 2
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ML_DSA)
def test_a_sample_of_the_families_is_caught(name):
    assert families.survivors(name, random.Random(0).sample(families.members(name), 12)) == []


@pytest.mark.slow
def test_a_sample_of_the_mutants_is_killed():
    pytest.importorskip("cosmic_ray")
    reasons, sample = mutants.equivalent(), random.Random(0).sample(list(mutants.mutants()), 80)
    tried = [mutant for mutant in sample if mutant.name not in reasons]
    outcomes = {mutant.name: mutants.outcome(mutant.source, mutant.statement) for mutant in tried}
    assert [name for name in outcomes if outcomes[name] == "survived"] == []
    assert "killed by an aimed case" in outcomes.values()
    unchanged = next(
        m.statement for m in mutants.mutants() if getattr(m.statement, "name", "") == "keygen"
    )
    assert mutants.outcome(mutants.SOURCE, unchanged) == "survived"


@pytest.mark.slow
@pytest.mark.parametrize("name", ML_DSA)
def test_one_coefficient_decides_each_check_of_the_signer_in_every_place(name):
    """By the traces, which the search for the cases does not use."""
    scheme = dl.scheme(name)
    bounds = {"z": scheme.gamma1 - scheme.beta, "r0": scheme.gamma2 - scheme.beta}
    for check, polynomials in (("z", scheme.l), ("r0", scheme.k)):
        (kind,) = (
            k for k in kinds_of(name, "sign") if k.name == f"{check} beyond its bound in each place"
        )
        seen = set()
        for case in kind.cases:
            for attempt in scheme.keygen(case.key_seed).trace(case.arguments["message"]):
                beyond = [
                    (c, *p)
                    for c in bounds
                    for p in np.argwhere(abs(attempt.values[c]) >= bounds[c])
                ]
                seen |= {place[1:] for place in beyond if len(beyond) == 1 and place[0] == check}
        assert len({j for _, j in seen}) == 256
        assert len({(i, j % 16) for i, j in seen}) == 16 * polynomials
        assert len({(i, j // 16) for i, j in seen}) == 16 * polynomials
        assert seen >= {(i, j) for i in range(polynomials) for j in (0, 255)}


@pytest.mark.parametrize("name", ML_DSA)
def test_every_stored_key_has_its_event(repository, name):
    tool, scheme = runpy.run_path(str(repository / "tools/find_check_inputs.py")), dl.scheme(name)
    seeds = {event: seed for (of, event), (seed, _) in tool["stored"]().items() if of == name}
    events = tool["KEY_EVENTS"]
    assert [event for event in events if event not in events[event](scheme, seeds[event])] == []
    assert "a_is_q" not in events["a_is_q"](scheme, seeds["plain_key"])


@pytest.mark.slow
def test_dilithium_py_gives_the_answers_to_a_sample_of_every_kind():
    def sign(private, message, context, rnd):
        return peer._sign_internal(private, bytes([0, len(context)]) + context + message, rnd)

    def verify(public, message, signature, context):
        return peer.verify(public, message, signature, context)

    peer, chance = ml_dsa.ML_DSA_65, random.Random(0)
    for operation, function in zip(OPERATIONS, (peer.key_derive, sign, verify), strict=True):
        for kind in kinds_of("ML-DSA-65", operation):
            case = chance.choice(kind.cases)
            assert case.may_raise or function(*case.arguments.values()) == case.expected, kind.name
