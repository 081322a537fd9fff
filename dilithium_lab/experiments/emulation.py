"""Costs on an emulated Cortex-M core, as findings."""

from collections.abc import Iterable, Mapping
from typing import Any

from dilithium_lab.core.choices.strategies import Strategy
from dilithium_lab.experiments.claims.findings import Finding, NotRun, emulated
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.microcontroller import boards, measuring
from dilithium_lab.microcontroller.results import Footprint
from dilithium_lab.results.statistics import Exact, Mean, Measurement, deviations

# Settings of `dl.footprint`. Where a paper ran assembly, our tuned kernels stand in for it.
BUILDS = {
    "portable": {"target": "cortex-m4", "optimization": "Os", "kernels": "portable"},
    "portable at -O3": {"target": "cortex-m4", "optimization": "O3", "kernels": "portable"},
    "Cortex-M4": {"target": "cortex-m4", "optimization": "Os", "kernels": "tuned"},
    "Cortex-M3": {"target": "cortex-m3", "optimization": "Os", "kernels": "portable"},
}
_PREFIXES = {"k": 1e3, "M": 1e6}


def emulate(
    lab: Lab, cases: Iterable[tuple[str, Strategy | str]], build: str, **how: Any
) -> list[Footprint]:
    """`dl.footprint` of each scheme and strategy. Emulations are cached, so artifacts share them.

    Raises NotRun if the tools are missing.
    """
    if remedy := boards.missing_tools():
        raise NotRun(remedy)
    return measuring.footprints([*cases], seed=lab.seed, progress=False, **BUILDS[build], **how)


def cost(
    footprint: Footprint, quantity: str, operation: str = "sign", prefix: str = "k", **more: Any
) -> Finding:
    """Modelled cycles, unless this qemu can only count instructions.

    Signing's 95% limits are the worst error of its method.
    """
    unit = "instructions" if footprint.sign.cycles is None else "cycles"
    value = getattr(getattr(footprint, operation), unit) / _PREFIXES[prefix]
    measured: Measurement = Exact(value)
    if operation == "sign":
        error = value * footprint.signing.check_error / deviations(0.05)
        measured = Mean(value, error, footprint.signing.emulated_signatures)
    more |= {"backend": footprint.target, "unit": prefix + unit}
    return emulated(footprint.scheme, quantity, measured=measured, **more)


def signing_costs(
    lab: Lab, schemes: Iterable[str], signers: Mapping[str, str], build: str, reason: str
) -> tuple[list[Finding], list[Footprint]]:
    """`cost` of each scheme under each quantity's strategy; or, without the tools, the remedy."""
    cells = [(scheme, quantity) for scheme in schemes for quantity in signers]
    try:
        footprints = emulate(lab, [(scheme, signers[name]) for scheme, name in cells], build)
    except NotRun as remedy:
        return [emulated(*cell, missing=str(remedy)) for cell in cells], []
    named = zip(footprints, cells, strict=True)
    return [cost(each, quantity, reason=reason) for each, (_, quantity) in named], footprints


def emulation_method(footprints: list[Footprint]) -> str:
    """How `cost` came about, for the `method` of an artifact."""
    if not footprints:
        return ""
    worst = max(footprint.signing.check_error for footprint in footprints)
    cycles = (
        "This qemu cannot load the plug-in that models cycles, so these are instructions."
        if footprints[0].sign.cycles is None
        else "Cycles are modelled from the instructions that ran, and the limits leave out that "
        "model's error."
    )
    return (
        "Each stage of signing is emulated, and weighted by the loop model's mean counts. On the "
        f"instructions of whole emulated signatures that it was not fitted to, this method is off "
        f"by at most {worst:.2%}, and each cost's limits are its own such error. {cycles}"
    )
