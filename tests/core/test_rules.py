"""The records of policies, masks and checks, as Python and the model see them."""

from dataclasses import dataclass

import pytest

import dilithium_lab as dl
from dilithium_lab.core.binding.native import ffi, lib
from dilithium_lab.core.choices import rules
from dilithium_lab.core.choices.strategies import CHOICES, EdgeMask


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("nonce=fresh,order=z", "standard"),
        ("nonce=fresh,order=r0", "standard"),
        ("nonce=tail,order=z", "biased"),
        ("nonce=tail,order=r0", "compatible"),
        ("nonce=prefix,order=z", "compatible"),
        ("nonce=prefix,order=r0", "compatible"),
        ("p=1", "biased"),
        ("prefix-reuse,sigma=10", "biased"),
    ],
)
def test_a_strategy_has_the_worst_kind_of_its_records(text, kind):
    assert dl.scheme("ML-DSA-44").keygen().signer(text, experimental=True).strategy.kind == kind


@pytest.mark.parametrize("field", [field for field in CHOICES if field != "build"])
def test_a_value_that_the_core_does_not_define_has_no_kind(field):
    def kind_with(value):
        return lib.dl_strategy_kind(ffi.new("dl_strategy *", {field: value}))

    assert kind_with(len(CHOICES[field]) - 1) != lib.DL_KIND_UNKNOWN
    assert kind_with(len(CHOICES[field])) == lib.DL_KIND_UNKNOWN


def test_a_policy_without_a_record_is_an_error(monkeypatch):
    monkeypatch.setattr(rules, "POLICIES", (*rules.POLICIES, "mine"))
    monkeypatch.setitem(CHOICES, "nonce", rules.POLICIES)
    strategy = dl.Strategy(nonce="mine")
    with pytest.raises(ValueError, match="unknown"):
        _ = strategy.kind
    with pytest.raises(ValueError, match="unknown"):
        dl.scheme("ML-DSA-44").keygen().signer(strategy, experimental=True)
    with pytest.raises(ValueError, match="unknown"):
        dl.simulate("ML-DSA-44", 10, strategy)


def test_every_outcome_has_a_record():
    assert rules.OUTCOMES == ("accept", "z", "r0", "ct0", "hint")
    assert len(rules.OUTCOMES) == lib.DL_OUTCOMES


@dataclass(frozen=True)
class Ramp(EdgeMask):
    slope: float

    def weight(self, depth):
        return max(0.0, 0.5 - self.slope * depth)


def test_a_new_shape_of_mask_is_signed_with_and_modelled():
    strategy = dl.Strategy(mask=Ramp(0.01))
    assert strategy.kind == "biased"
    run = dl.simulate("ML-DSA-44", 2000, strategy, seed=1)
    model, uniform = (dl.theory.loop("ML-DSA-44", s).mean_attempts for s in (strategy, "reference"))
    assert run.mean_attempts == pytest.approx(model, rel=0.06)
    assert model < 0.8 * uniform


def test_weights_that_rise_are_refused():
    with pytest.raises(ValueError, match="never rise"):
        dl.simulate("ML-DSA-44", 10, dl.Strategy(mask=Ramp(-0.001)))


def test_the_model_refuses_a_policy_that_it_cannot_follow(monkeypatch):
    monkeypatch.setattr(rules, "redraws", lambda *rejection: 1)  # even after z has failed
    with pytest.raises(ValueError, match="cannot follow"):
        _ = dl.theory.loop("ML-DSA-44(omega=79)", "tail-reuse").mean_attempts
