"""Tables 2 and 3, and the trade-off between RAM and speed, on an emulated Cortex-M4."""

from collections.abc import Iterator, Sequence

import pandas as pd

from dilithium_lab import microcontroller
from dilithium_lab.experiments.bos2022.budgets import KIB, SETS
from dilithium_lab.experiments.claims.findings import Finding, Result, emulated
from dilithium_lab.experiments.lab import Lab, cost, cost_unit, emulation_method
from dilithium_lab.microcontroller import Footprint
from dilithium_lab.results.statistics import Measurement
from dilithium_lab.theory.memory import memory_budget

_RECOMMENDED = "Dilithium3"
_LETTERS = {"keygen": "K", "sign": "S", "verify": "V"}
_NAMES = {"keygen": "key generation", "sign": "signing", "verify": "verification"}
# Our strategy, and the paper's row that stands beside it.
_ROWS = {"reference": "PQClean", "low-memory": "This work"}

_OTHER_CODE = (
    "We emulate our own C, against our own full-memory signer with the same kernels; "
    "the paper counts cycles of its code against PQClean's."
)
_STREAMED = "Our key generation holds one row of t at a time, which the paper only outlines."


def _measure(lab: Lab, cases: Sequence[tuple[str, str]]) -> list[Footprint]:
    """Emulations are cached, so artifacts share them."""
    return lab.emulate(cases)


def _finding(
    scheme: str, quantity: str, value: Measurement | float, unit: str, reason: str = ""
) -> Finding:
    return emulated(scheme, quantity, measured=value, unit=unit, reason=reason)


def _cells(result: Footprint) -> Iterator[Finding]:
    row = _ROWS[result.strategy]
    for operation, letter in _LETTERS.items():
        kib = getattr(result, operation).ram_bytes / KIB
        reason = _STREAMED if operation == "keygen" else ""
        yield _finding(result.scheme, f"{row} {letter} KiB", kib, "KiB", reason)
        work, unit = cost(result, operation, 1000), f"k {cost_unit(result)}"
        yield _finding(result.scheme, f"{row} {letter} kcc", work, unit, _OTHER_CODE)
        if result.strategy == "low-memory":
            yield _finding(result.scheme, f"RAM of {_NAMES[operation]}", kib, "KiB", reason)
    if result.strategy == "low-memory":
        ram = result.sign.ram_bytes
        yield _finding(result.scheme, "headroom in 8 KiB", 8 - ram / KIB, "KiB")
        excess = (ram - memory_budget(result.scheme).sign) / KIB
        yield _finding(result.scheme, "signing above its budget", excess, "KiB")


def _wide(results: Sequence[Footprint]) -> pd.DataFrame:
    return pd.DataFrame(
        {"scheme": result.scheme, "strategy": result.strategy}
        | {f"{op} KiB": getattr(result, op).ram_bytes / KIB for op in _LETTERS}
        | {f"{op} k instructions": getattr(result, op).instructions // 1000 for op in _LETTERS}
        | {"sign standard error": round(result.signing.standard_error / 1000)}
        | {f"{op} k {cost_unit(result)}": int(cost(result, op, 1000).value) for op in _LETTERS}
        | {"error on whole signatures (%)": 100 * result.signing.check_error}
        for result in results
    )


def _method(results: Sequence[Footprint]) -> str:
    return (
        f"Emulated on a Cortex-M4 under qemu, compiled at -Os by {results[0].compiler}. Keys and "
        "signatures were equal to the host's. RAM is stack and workspace. Key generation and "
        f"verification are one run each. {emulation_method(results)}"
    )


def table2(lab: Lab) -> Result:
    """Our `low-memory` stands beside the paper's code, and our `reference` beside PQClean."""
    results = _measure(lab, [(name, strategy) for name in SETS for strategy in _ROWS])
    return Result(
        [finding for result in results for finding in _cells(result)],
        {"RAM and instructions": _wide(results)},
        _method(results) + " Our reference strategy stands in for PQClean. The paper has no "
        "PQClean figures for Dilithium5, so that set is compared with Dilithium3.",
    )


def table3(lab: Lab) -> Result:
    """One build serves all three sets, here as in the paper."""
    results = _measure(lab, [(_RECOMMENDED, strategy) for strategy in _ROWS])
    findings = [
        _finding(name, f"{_ROWS[result.strategy]} -Os", result.code_bytes, "bytes")
        for result in results
        for name in SETS
    ]
    table = pd.DataFrame(
        {
            "strategy": result.strategy,
            "code": result.code_bytes,
            "Keccak permutation and AES": result.symmetric_code_bytes,
        }
        for result in results
    )
    return Result(
        findings,
        {"Bytes of code and constants": table},
        f"Linked for a Cortex-M4 at -Os by {results[0].compiler}, with unused functions dropped. "
        "The streaming library has all six sets, both signers and all three products. We leave "
        "out only the permutation, where the paper leaves out all of SHAKE. Our reference build "
        "has every generation and every full-memory strategy, so it is not PQClean's equal.",
    )


def tradeoff(lab: Lab) -> Result:
    """Every strategy that does not leak, and the cost of holding one polynomial of w."""
    names = microcontroller.runnable_presets(_RECOMMENDED)
    names += lab.size(
        quick=[], paper=[f"memory=low,product={p}" for p in ("schoolbook", "kronecker")]
    )
    results = _measure(lab, [(_RECOMMENDED, name) for name in names])
    signing = {result.strategy: cost(result, "sign", 1000) for result in results}
    return Result(
        [
            _finding(_RECOMMENDED, name, signing[name], f"k {cost_unit(results[0])}", _OTHER_CODE)
            for name in ("low-memory", "minimal-memory")
        ],
        {"RAM and instructions": _wide(results)},
        _method(results) + " The paper dismisses one polynomial of w at a time as about twice as "
        "slow; minimal-memory is that variant, built.",
        {
            "points": pd.DataFrame(
                {"strategy": result.strategy, **row} for result in results for row in result.rows()
            )
        },
    )
