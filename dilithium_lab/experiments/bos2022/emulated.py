"""Tables 2 and 3, and the trade-off between RAM and speed, on an emulated Cortex-M4."""

from collections.abc import Iterator

from dilithium_lab.experiments.bos2022.budgets import KIB
from dilithium_lab.experiments.claims.findings import Finding, Observations, Row, emulated
from dilithium_lab.experiments.emulation import cost, emulate, emulation_method
from dilithium_lab.experiments.lab import ROUND3, Lab
from dilithium_lab.microcontroller.job import runnable_presets
from dilithium_lab.microcontroller.results import Footprint
from dilithium_lab.theory.memory import memory_budget

_RECOMMENDED = "Dilithium3"
_LETTERS = {"keygen": "K", "sign": "S", "verify": "V"}
_NAMES = {"keygen": "key generation", "sign": "signing", "verify": "verification"}
# The paper's rows of C code, and our strategy that stands beside each.
_ROWS = {"PQClean": "reference", "This work": "low-memory"}

_OTHER_CODE = (
    "We emulate our own C, against our own full-memory signer with the same kernels; "
    "the paper counts cycles of its code against PQClean's."
)
_ASSEMBLY = "Our tuned kernels are other assembly, and our cycles are modelled."
_STREAMED = "Our key generation holds one row of t at a time, which the paper only outlines."


def _cells(result: Footprint, row: str) -> Iterator[Finding]:
    def ram(quantity: str, kib: float, reason: str = "") -> Finding:
        return emulated(result.scheme, quantity, measured=kib, unit="KiB", reason=reason)

    for operation, letter in _LETTERS.items():
        kib = getattr(result, operation).ram_bytes / KIB
        reason = _STREAMED if operation == "keygen" else ""
        yield ram(f"{row} {letter} KiB", kib, reason)
        yield cost(result, f"{row} {letter} kcc", operation, reason=_OTHER_CODE)
        if row == "This work":
            yield ram(f"RAM of {_NAMES[operation]}", kib, reason)
    if row == "This work":
        yield ram("headroom in 8 KiB", 8 - result.sign.ram_bytes / KIB)
        excess = result.sign.ram_bytes - memory_budget(result.scheme).sign
        yield ram("signing above its budget", excess / KIB)


def _wide(result: Footprint) -> Row:
    return (
        {"scheme": result.scheme, "strategy": result.strategy}
        | {f"{op} KiB": getattr(result, op).ram_bytes / KIB for op in _LETTERS}
        | {f"{op} k instructions": getattr(result, op).instructions // 1000 for op in _LETTERS}
        | {"sign standard error": round(result.signing.standard_error / 1000)}
        | {"sign k cycles": result.sign.cycles and result.sign.cycles // 1000}
        | {"error on whole signatures (%)": 100 * result.signing.check_error}
    )


def _method(results: list[Footprint]) -> str:
    return (
        f"Emulated on a Cortex-M4 under qemu, compiled at -Os by {results[0].compiler}. Keys and "
        "signatures were equal to the host's. RAM is stack and workspace. Key generation and "
        f"verification are one run each. {emulation_method(results)}"
    )


def table2(lab: Lab) -> Observations:
    """Our `low-memory` stands beside the paper's code, and our `reference` beside the others."""
    cases = [(name, row) for name in ROUND3 for row in _ROWS]
    results = emulate(lab, [(name, _ROWS[row]) for name, row in cases], "portable")
    findings = [f for each, (_, row) in zip(results, cases, strict=True) for f in _cells(each, row)]
    findings += [
        cost(result, f"{row} {letter} kcc", operation, reason=_ASSEMBLY)
        for result in emulate(lab, [(name, "reference") for name in ROUND3], "Cortex-M4")
        for row in ("pqm4", "Abdulrahman")
        for operation, letter in _LETTERS.items()
    ]
    return Observations(
        findings,
        {"RAM and instructions of the portable C": map(_wide, results)},
        _method(results) + " The paper's code and PQClean are C, so our portable kernels stand in "
        "for them, with and without streaming. The first two programs are assembly, so our tuned "
        "kernels do; their RAM is only quoted. The paper has no PQClean figures for Dilithium5, "
        "so that set is compared with Dilithium3. K, S and V are the three operations.",
    )


def table3(lab: Lab) -> Observations:
    """One build serves all three sets, here as in the paper."""
    results = emulate(lab, [(_RECOMMENDED, strategy) for strategy in _ROWS.values()], "portable")
    findings = [emulated(name, "This work -Os", measured=results[-1].code_bytes) for name in ROUND3]
    table = [
        {"strategy": result.strategy, "code": result.code_bytes}
        | {"Keccak permutation and AES": result.symmetric_code_bytes}
        for result in results
    ]
    return Observations(
        findings,
        {"Bytes of code and constants": table},
        f"Linked for a Cortex-M4 at -Os by {results[0].compiler}, with unused functions dropped. "
        "The streaming library has all six sets, both signers and all three products. We leave "
        "out only the permutation, where the paper leaves out all of SHAKE. Our reference build "
        "has every generation and every full-memory strategy, so it is not PQClean's equal.",
    )


def tradeoff(lab: Lab) -> Observations:
    """Every strategy that does not leak, and the cost of holding one polynomial of w."""
    names = runnable_presets(_RECOMMENDED)
    names += lab.size(
        quick=[], paper=["memory=low,product=schoolbook", "memory=low,product=kronecker"]
    )
    results = emulate(lab, [(_RECOMMENDED, name) for name in names], "portable")
    points = [{"strategy": result.strategy, **row} for result in results for row in result.rows()]
    return Observations(
        [cost(result, result.strategy, reason=_OTHER_CODE) for result in results],
        {"RAM and instructions": map(_wide, results)},
        _method(results) + " The paper dismisses one polynomial of w at a time as about twice as "
        "slow; minimal-memory is that variant, built.",
        {"points": points},
    )
