"""The solutions for the notebook on leaks, which test_exercises.py checks."""

import re

import numpy as np

import dilithium_lab as dl


def from_alarm_to_key():
    def coarse(rng, shape, s):
        return 8 * rng.integers(1 - s.gamma1 // 8, s.gamma1 // 8 + 1, shape)

    found = dl.leakage("ML-DSA-44", 100, dl.Variant("coarse", mask=coarse), keys=4)
    tests = found.tests.set_index("test")
    pattern = re.search(r"a pattern with the period \d+", found.conclusion)[0]
    yield f"`{tests['sigma'].abs().idxmax()}`, which finds {pattern}."

    def four_bits(rng, shape, s):
        y = rng.integers(1 - s.gamma1, s.gamma1 + 1, shape)
        y[:, 255] = rng.integers(-7, 9, shape[0])
        return y

    def observe(a):
        is_known = (a["outcome"] == "accept")[:, None, None] & (np.arange(256) == 255)
        room = np.where(is_known, 0, np.inf)
        return a["z"] - 8 - room, a["z"] + 7 + room

    weak = dl.Variant("four bits", mask=four_bits)
    broken = dl.recover("ML-DSA-44", 20_000, weak, observe=observe, seed=1)
    assert broken.recovered == "s1"
    yield f"About {round(broken.signatures, -3):,} signatures"
