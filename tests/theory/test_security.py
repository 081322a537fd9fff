"""The core-SVP estimates are the designers', and results say what a custom set gives up."""

import math
import sys
import types

import numpy as np
import pytest

import dilithium_lab as dl
from dilithium_lab.core.sets import beta, lattices
from dilithium_lab.theory import secrets

LEAKY = "ML-DSA-44(beta=10,gamma1=2^21)"
# SIS, strong SIS, primal and dual, from pq-crystals/security-estimates at f4ebcc3.
DESIGNERS = {
    "ML-DSA-44": (423, 417, 423, 422),
    "ML-DSA-65": (638, 602, 624, 622),
    "ML-DSA-87": (909, 868, 863, 860),
    "ML-DSA-44(gamma1=2^19)": (395, 351, 423, 422),
    "ML-DSA-44(eta=1)": (423, 417, 387, 386),
    "ML-DSA-44(k=3,l=3)": (285, 281, 287, 287),
    "ML-DSA-65(k=5,eta=2)": (503, 475, 565, 564),
}


@pytest.mark.parametrize("name", DESIGNERS)
def test_block_sizes_are_those_of_the_designers_script(name):
    level = dl.theory.security(name)
    attacks = (level.sis, level.sis_strong, level.primal, level.dual)
    assert tuple(attack.block_size for attack in attacks) == DESIGNERS[name]
    assert level.lwe.block_size == min(DESIGNERS[name][2:])
    for attack in attacks:
        assert attack.classical_bits == pytest.approx(0.2925 * attack.block_size, abs=0.5)
        assert attack.quantum_bits == pytest.approx(0.2653 * attack.block_size, abs=0.5)


def test_the_challenge_has_the_entropy_of_fips_204_table_1():
    bits = [int(dl.theory.security(f"ML-DSA-{n}").challenge_bits) for n in (44, 65, 87)]
    assert bits == [192, 225, 257]


@pytest.mark.parametrize(
    ("dimension", "equations"), [(6144, 3072), (3328, 256), (3328, 3072), (512, 256)]
)
@pytest.mark.parametrize("fall", [0.004, 0.02])
def test_the_plain_profile_keeps_the_volume_however_it_is_cut(dimension, equations, fall):
    norms = lattices._plain(np.full(dimension, fall), dimension, equations, np.arange(dimension))
    assert np.log(norms).sum() == pytest.approx(equations * math.log(8380417), rel=1e-5)


def test_a_bound_of_half_of_q_is_no_obstacle():
    assert dl.theory.security("ML-DSA-44(gamma1=2^21)").sis_strong.classical_bits == 0


@pytest.mark.parametrize("name", [*dl.schemes(), "ML-DSA-44(k=1,l=12)", "ML-DSA-44(k=1,l=1)"])
def test_every_set_has_finite_estimates(name):
    assert np.isfinite(dl.theory.security(name).to_frame()).all(axis=None)


def test_the_exported_program_builds_the_instances(monkeypatch):
    costed = []
    problem = types.SimpleNamespace(Parameters=dict, estimate=costed.append)
    noise = types.SimpleNamespace(Uniform=lambda low, high: (low, high))
    estimator = types.SimpleNamespace(LWE=problem, SIS=problem, ND=noise)
    monkeypatch.setitem(sys.modules, "estimator", estimator)
    monkeypatch.setitem(sys.modules, "sage.all", types.SimpleNamespace(oo=math.inf))
    exec(dl.theory.security("ML-DSA-65").to_estimator(), {})
    lwe, weak, strong = costed
    assert (lwe["n"], lwe["m"], lwe["Xs"], lwe["Xe"]) == (1280, 1536, (-4, 4), (-4, 4))
    assert (weak["n"], weak["m"], weak["norm"]) == (1536, 3072, math.inf)
    assert (weak["length_bound"], strong["length_bound"]) == (724481, 1048576)


@pytest.mark.parametrize(
    "name", [LEAKY, "ML-DSA-44(beta=50)", "ML-DSA-44(beta=77)", "Dilithium3-R2"]
)
def test_the_chance_of_exceeding_beta_is_the_tail_of_the_convolution(name):
    scheme = dl.scheme(name)
    law = secrets.averaged(scheme).cs1
    each, count = law.mean(np.abs(law.values) > scheme.beta), 256 * (scheme.k + scheme.l)
    expected = -math.expm1(count * math.log1p(-each))
    assert beta.excess_chance(scheme) == pytest.approx(expected, rel=1e-9, abs=0)


RESULTS = {
    "loop": dl.theory.loop,
    "simulate": lambda name: dl.simulate(name, 8, keys=1),
    "compare": lambda name: dl.compare(name, ["reference"], 8, keys=1, timed=12),
    "leakage": lambda name: dl.leakage(name, 8, keys=1),
    "recover": lambda name: dl.recover(name, 8),
    "plan": lambda name: dl.plan(name, 1e-3, costs={"attempt": 1}),
}


SETS = [
    ("ML-DSA-44(beta=50)", "biased", "chance of 3.7e-06 per signature, so signatures leak"),
    ("ML-DSA-44(omega=90)", "standard", None),
    ("ML-DSA-44(gamma1=2^19)", "standard", "strong forgery is 351, not 417"),
    ("ML-DSA-44(beta=77)", "standard", "which is negligible"),
    ("ML-DSA-44(tau=30)", "standard", "the challenge has 159 bits, not 192"),
    ("Dilithium3-R2", "standard", None),
]


# All results share their sentences, so one meets every set, and the others one that has some and
# one that has none.
@pytest.mark.parametrize(
    ("result", "name", "kind", "said"),
    [(result, *case) for result in RESULTS for case in (SETS if result == "loop" else SETS[:2])],
)
def test_a_result_says_what_its_set_gives_up(result, name, kind, said):
    result = RESULTS[result](name)
    facts, text = result.to_dict(), " ".join(repr(result).split())
    assert facts.get("strategies", [facts])[0]["kind"] == kind
    if said:
        assert said in text
        assert said in " ".join(facts.get("caveats") or facts["notes"])
    else:
        assert "Weaker" not in text
        assert "tau*eta" not in text


def test_the_command_prints_the_estimates(cli):
    words = ("theory", "ML-DSA-44", "--set", "gamma1=2^19")
    run = cli(*words, "--format", "json")
    assert run.json["security"]["sis_strong"]["block_size"] == 351
    assert "351, not 417" in run.stderr
    assert "351" in cli(*words).stdout
    assert "length_bound=1048576" in cli(*words, "--estimator").stdout
    assert not cli("theory", "ML-DSA-44").stderr


def test_a_leaking_set_is_labelled_in_signers_and_studies_and_still_signs(tmp_path):
    assert "(biased)" in repr(dl.scheme(LEAKY).keygen().signer(experimental=True))
    study = dl.run_study({"schemes": [LEAKY, "ML-DSA-44"], "signatures": 8}, tmp_path)
    assert study.results.groupby("scheme")["kind"].first().tolist() == ["standard", "biased"]
    assert "is below tau*eta = 78" in " ".join(repr(study).split())
    assert "is below tau*eta = 78" in next(tmp_path.glob("*.html")).read_text()


@pytest.mark.parametrize(
    ("base", "target", "bits"),
    [
        ("ML-DSA-44", "ML-DSA-87", 256),
        ("ML-DSA-65", "ML-DSA-87", 384),
        ("Dilithium3", "ML-DSA-65", 256),
    ],
)
def test_a_short_challenge_hash_is_weaker(base, target, bits):
    target = dl.scheme(target)
    fields = ("k", "l", "eta", "tau", "gamma1", "gamma2", "omega", "d")
    same = dl.scheme(base).replace(**{field: getattr(target, field) for field in fields})
    assert dl.theory.security(same).weaker_than(target) == [
        f"the hash c_tilde has {bits} bits, not {8 * target.c_tilde_bytes}"
    ]
    assert dl.theory.security(target).weaker_than(same) == []


def test_the_encoded_challenge_of_round_2_is_no_longer_hash():
    assert dl.theory.security("Dilithium5").weaker_than("Dilithium3-R2") == []


@pytest.mark.parametrize("model", ["loop", "security", "memory_budget"])
def test_every_rendering_of_a_model_says_that_its_set_is_weaker(model):
    for name, is_weak in (("ML-DSA-44(k=3,l=3)", True), ("ML-DSA-44", False)):
        result = getattr(dl.theory, model)(name)
        texts = (result, result._repr_html_(), result.to_latex(), result.to_csv(), result.to_dict())
        assert ["Weaker than" in str(text) for text in texts] == [is_weak] * 5


def test_the_command_prints_the_model(cli):
    assert cli("theory", "ML-DSA-65").stdout == f"{dl.theory.loop('ML-DSA-65', 'reference')}\n"
