"""What an emulated run comes to."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

from dilithium_lab.core.sets.strength import caveats
from dilithium_lab.microcontroller.memory_figures import REACH, draw_tradeoff
from dilithium_lab.microcontroller.toolchain import Firmware
from dilithium_lab.results.base import Listing, Result, frame
from dilithium_lab.results.hints import Axes, DataFrame, Figure
from dilithium_lab.results.statistics import Estimate
from dilithium_lab.results.tables import Table

_BUILT = ("code_bytes", "kernels", "matrix", "verify_code_bytes")


@dataclass(frozen=True)
class Usage:
    """Of one operation. RAM is stack and workspace; the library has no static data.

    Instructions are emulated. Cycles are modelled, and None if qemu could not load our plug-in.
    """

    ram_bytes: int
    stack_bytes: int
    workspace_bytes: int
    instructions: int
    cycles: int | None = None


@dataclass(frozen=True)
class SigningCost:
    """Mean instructions per signature, by stage, with the standard error of their sum.

    `signatures` were made on the host for the mean counts, or none if the model gave those.
    `check_error` is the worst relative error of the method on whole emulated signatures that it
    was not fitted to.
    """

    standard_error: float
    stages: dict[str, float]
    check_error: float
    signatures: int
    emulated_signatures: int
    method: str

    @property
    def mean(self) -> float:
        return sum(self.stages.values())


@dataclass(frozen=True, repr=False)
class Footprint(Result):
    """One strategy on one emulated core. Every output was equal to the host's.

    `code_bytes` leaves out the Keccak permutation and AES. `verify_code_bytes` is all the flash of
    a build that only verifies. `longest_slice` bounds one call of dl_lowmem_sign_slice, for any key
    and message; it is None if the strategy has no slices.
    """

    scheme: str
    strategy: str
    target: str
    scenario: int
    optimization: str
    compiler: str
    seed: int
    fence_bytes: int | None
    keygen: Usage
    sign: Usage
    verify: Usage
    code_bytes: int
    symmetric_code_bytes: int
    signing: SigningCost
    firmware: Firmware
    kernels: str = "portable"
    matrix: str = "stream"
    matrix_bytes: int = 0  # in flash
    from_seed: bool = False
    cycle_model: str = ""
    verify_code_bytes: int | None = None
    longest_slice: Usage | None = None

    def _data(self) -> dict[str, Any]:
        fields = asdict(self)
        fields["sign"] |= fields.pop("signing")
        del fields["firmware"]
        return fields

    def rows(self) -> list[dict[str, Any]]:
        """One for each operation. Only signing's instructions are a mean, with an error."""
        errors = {"keygen": None, "sign": round(self.signing.standard_error), "verify": None}
        rows = [
            {"operation": name, **vars(getattr(self, name)), "standard_error": error}
            for name, error in errors.items()
        ]
        for row in rows:  # the error stays beside the instructions
            row["cycles"] = row.pop("cycles")
        return rows

    def to_frame(self) -> DataFrame:
        """RAM, instructions and cycles by operation."""
        return frame(self.rows(), "operation")

    def plot(self, *others: Footprint | Axes | None, ax: Axes | None = None) -> Figure:
        """RAM against instructions, beside those of other strategies on the same target."""
        return self._plot(ax, *others)

    def _draw(self, main: Axes | None, *others: Footprint) -> Figure:
        if not all(isinstance(other, Footprint) for other in others):
            raise TypeError("plot takes axes, and other results of dl.footprint")
        rows = [{"strategy": r.strategy, **row} for r in (self, *others) for row in r.rows()]
        return draw_tradeoff(frame(rows), f"{self.scheme} on an emulated {self.target}", main)

    def _where(self) -> str:
        parts = [f"emulated {self.target} at -{self.optimization}", f"{self.kernels} kernels"]
        parts += [f"A in {self.matrix}"] if self.matrix != "stream" else []
        return ", ".join(
            [*parts, "from the seed" if self.from_seed else f"scenario {self.scenario}"]
        )

    def _caption(self) -> str:
        return f"{self.scheme}, {self.strategy}: {self._where()}"

    def _shown_rows(self) -> list[dict[str, Any]]:
        usages = {"keygen": self.keygen, "sign": self.sign, "verify": self.verify}
        usages |= {"a slice, at most": self.longest_slice} if self.longest_slice else {}
        rows = [{"operation": name, **vars(usage)} for name, usage in usages.items()]
        mean, reach = self.sign.instructions, round(REACH * self.signing.standard_error)
        rows[1]["instructions"] = Estimate(mean, mean - reach, mean + reach)
        return [{n.replace("cycles", "modelled cycles"): x for n, x in r.items()} for r in rows]

    def _tables(self) -> dict[str, Table]:
        flash = {
            "code of all three operations": self.code_bytes,
            "Keccak and any AES, beside it": self.symmetric_code_bytes,
            "stored matrix": self.matrix_bytes,
            "a whole build that only verifies": self.verify_code_bytes,
        }
        return {
            "operations": Table(self._shown_rows()),
            "flash": Table({"flash": what, "bytes": size} for what, size in flash.items() if size),
        }

    def _records(self) -> Table:
        about = {name: getattr(self, name) for name in ("scheme", "strategy", "target", "scenario")}
        built = {name: getattr(self, name) for name in _BUILT}
        return Table(about | row | built for row in self.rows())

    def _remarks(self) -> list[str]:
        return [
            f"sign: a mean; {self.signing.method}",
            f"cycles: {self.cycle_model}",
            f"The keys, {self.signing.emulated_signatures} signatures and both verdicts equal the "
            "host's. RAM leaves out keys, message, signature and any pool.",
        ]

    def _caveats(self) -> list[str]:
        return caveats(self.scheme)


def side_by_side(results: list[Footprint]) -> Listing:
    """Several strategies for one scheme and target. One that ran on other kernels says so."""
    first, rows = results[0], []
    for each in results:
        name = each.strategy + ("" if each.kernels == first.kernels else f" ({each.kernels})")
        rows += [{"strategy": name} | row for row in each._shown_rows()]
    return Listing(
        f"{first.scheme}: {first._where()}",
        {"operations": Table(rows)},
        data=[result.to_dict() for result in results],
        records=[row for result in results for row in result._records().records],
        remarks=[f"cycles: {first.cycle_model}"],
        caveats=first._caveats(),
    )
