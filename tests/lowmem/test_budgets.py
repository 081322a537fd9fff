"""The paper's budgets, and the memory maps."""

import itertools

import pytest

import dilithium_lab as dl
from dilithium_lab.microcontroller.memory_map import memory_map
from dilithium_lab.theory.memory import memory_budget, tail_probability

MAPS = [("keygen", "low-memory"), ("verify", "low-memory")]
MAPS += [("sign", "low-memory"), ("sign", "minimal-memory")]


@pytest.mark.parametrize(
    ("field", "values"),
    [
        ("sign", [4708, 6244, 7780]),
        ("verify", [2276, 2276, 2276]),
        ("one_row_saving", [2304, 3840, 5376]),
        ("schoolbook_product", [1124, 1124, 1124]),
        ("small_ntt_modulus", [257, 769, 257]),
        ("kronecker_operand", [256, 288, 256]),
    ],
)
def test_the_budgets_of_the_three_sets(field, values):
    assert [memory_budget(f"Dilithium{level}").to_dict()[field] for level in "235"] == values


def test_the_conditions_on_prime_and_width_are_strict():
    at_128 = memory_budget("ML-DSA-87(tau=64)")  # 257 values: one more than 8 bits hold
    assert (at_128.kronecker_width, at_128.small_ntt_modulus, at_128.challenge) == (9, 257, 72)
    assert memory_budget("Dilithium1-R2").small_ntt_modulus == 3329  # 841 values


@pytest.mark.parametrize("name", ["ML-DSA-65", "Dilithium1-R2", "ML-DSA-87(tau=64)"])
def test_the_modelled_kronecker_operand_is_what_a_signer_holds(name):
    key = dl.scheme(name).keygen()
    schoolbook, kronecker = (key.signer(f"product={p}").nbytes for p in ("schoolbook", "kronecker"))
    each = 2048 - memory_budget(name).kronecker_operand
    assert schoolbook - kronecker == (key.scheme.k + key.scheme.l) * each


def test_the_tail_is_that_of_eleven_attempts_or_more():
    assert tail_probability("Dilithium3") == pytest.approx((1 - 1 / 5.138) ** 10, rel=2e-3)
    assert tail_probability("Dilithium3", 0) == pytest.approx(1)


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="w_bits must be from 23 to 32"):
        memory_budget("Dilithium2", w_bits=22)
    with pytest.raises(ValueError, match="factor"):
        tail_probability("Dilithium2", float("nan"))
    with pytest.raises(ValueError, match="only low-memory and minimal-memory"):
        memory_map("Dilithium2", "sign", "reference")


@pytest.mark.parametrize(("operation", "strategy"), MAPS)
@pytest.mark.parametrize("name", ["ML-DSA-44", "Dilithium5", "ML-DSA-44(k=1)"])
def test_a_map_covers_its_workspace_and_nothing_alive_overlaps(name, operation, strategy):
    layout = memory_map(name, operation, strategy)
    lives = list(layout.lifetimes.itertuples())
    assert {life.slot for life in lives} == set(layout.slots["slot"])
    used = {byte for life in lives for byte in range(life.offset, life.offset + life.bytes)}
    assert max(used) < layout.workspace_bytes < len(used) + 8  # the rest is padding
    assert max(life.last_step for life in lives) == len(layout.steps) - 1
    for a, b in itertools.combinations(lives, 2):
        together = a.first_step <= b.last_step and b.first_step <= a.last_step
        apart = a.offset + a.bytes <= b.offset or b.offset + b.bytes <= a.offset
        assert apart or not together, (a, b)


def test_a_map_draws_a_box_for_each_lifetime():
    layout = memory_map("ML-DSA-65")
    assert len(layout.plot().axes[0].patches) == len(layout.lifetimes)
