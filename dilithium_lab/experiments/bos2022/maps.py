"""Figures 1 to 3, for the recommended set."""

import pandas as pd

from dilithium_lab.experiments.claims.findings import Observations, observed
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.microcontroller.memory_map import MemoryMap, memory_map

_SET = "Dilithium3"
_METHOD = (
    "Offsets and sizes are read from our compiled workspace; the lifetimes describe our code. "
    "The paper's drawing is not in its text, so only the sizes that it names are compared. "
)


def _result(maps: list[MemoryMap], sizes: dict[str, list[str]], remark: str) -> Observations:
    """`sizes` names the slots of the first map that make up each published size."""
    slots = maps[0].slots.set_index("slot")["bytes"]
    findings = [
        observed(_SET, quantity, measured=int(slots[names].sum()), backend="ref")
        for quantity, names in sizes.items()
    ]
    curves = {
        part: pd.concat(getattr(each, part).assign(map=each.title) for each in maps)
        for part in ("steps", "lifetimes")
    }
    tables = {each.title: each.slots for each in maps}
    return Observations(findings, tables, _METHOD + remark, curves)


def fig1(lab: Lab) -> Observations:
    """Signing, and the variant with one polynomial of w that the paper did not build."""
    return _result(
        [memory_map(_SET, "sign", name) for name in ("low-memory", "minimal-memory")],
        {"working polynomial": ["poly"], "seeds": ["mu", "mask_seed"], "challenge": ["c"]},
        "The paper keeps the challenge hash in the signature's buffer. We keep it in the "
        "workspace, and write no output before an attempt is accepted.",
    )


def fig2(lab: Lab) -> Observations:
    """Key generation."""
    remark = (
        "Ours is the streamed key generation that section 4.1 outlines: one row of t at a time."
    )
    return _result([memory_map(_SET, "keygen")], {}, remark)


def fig3(lab: Lab) -> Observations:
    """Verification."""
    return _result(
        [memory_map(_SET, "verify")],
        {"working polynomial": ["poly"], "compressed polynomial": ["w"], "SHAKE state": ["hash"]},
        "The layout is the same for every parameter set.",
    )
