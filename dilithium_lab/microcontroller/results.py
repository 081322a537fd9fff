"""What an emulated run comes to."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import Any

from dilithium_lab.microcontroller.memory_figures import REACH, draw_tradeoff
from dilithium_lab.microcontroller.toolchain import Firmware
from dilithium_lab.results.base import Result, frame
from dilithium_lab.results.hints import Axes, DataFrame, Figure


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
    """Mean instructions per signature, with its standard error.

    `signatures` were made on the host for the mean counts, or none if the model gave those.
    `check_error` is the worst relative error of the method on whole emulated signatures that it
    was not fitted to. `code_bytes` leaves out the Keccak permutation and AES.
    """

    mean: float
    standard_error: float
    stages: dict[str, float]
    check_error: float
    signatures: int
    emulated_signatures: int
    code_bytes: int
    ram_bytes: int
    method: str


@dataclass(frozen=True, repr=False)
class Footprint(Result):
    """One strategy on one emulated core. Every output was equal to the host's."""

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

    def _data(self) -> dict[str, Any]:
        fields = dataclasses.asdict(self)
        signing = fields.pop("signing")
        del fields["firmware"], signing["mean"], signing["code_bytes"], signing["ram_bytes"]
        fields["sign"] |= signing
        return fields

    def rows(self) -> list[dict[str, Any]]:
        """One for each operation. Only signing's instructions are a mean, with an error."""
        errors = {"keygen": None, "sign": round(self.signing.standard_error), "verify": None}
        rows = [
            {"operation": name, **dataclasses.asdict(getattr(self, name)), "standard_error": error}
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

    def _remarks(self) -> list[str]:
        return [f"cycles: {self.cycle_model}"]

    def _caption(self) -> str:
        return f"{self.scheme}, {self.strategy}: {self._where()}"

    def _summary(self) -> DataFrame:
        table = frame(self.rows())
        reach = REACH * table.pop("standard_error").fillna(0)
        limits = {
            "95% low": table["instructions"] - reach,
            "95% high": table["instructions"] + reach,
        }
        rounded = {name: limit.round().astype(int) for name, limit in limits.items()}
        cycles = table.pop("cycles")
        return table.assign(**rounded, cycles=cycles)
