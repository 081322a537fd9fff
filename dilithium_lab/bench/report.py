"""What `dilithium-lab bench` prints."""

from typing import Any

from dilithium_lab.bench import figure
from dilithium_lab.bench.peers import BASELINE
from dilithium_lab.bench.settings import Row, Settings
from dilithium_lab.results.base import Result
from dilithium_lab.results.hints import Axes, Figure
from dilithium_lab.results.tables import Table, plain, plus_minus
from dilithium_lab.theory.hardness import caveats
from dilithium_lab.timing.machine import machine

SECTIONS = {
    "targets": "Main ratios (those to peers are geometric means over ML-DSA-44, 65 and 87)",
    "operations": f"Operations in C, single ones with key expansion; × faster than {BASELINE}",
    "peers": "From Python, on a key that is kept; × faster than cryptography",
    "strategies": "Techniques: one signature, and × faster than reference",
    "kernels": "Kernels: one call",
    "stages": "Signing time by stage",
    "lanes": "Keccak lanes in use (counted; portable C has one)",
    "attempts": "One attempt, on one thread; × the cost in simulate",
}
_TOO_DISTURBED = 0.02


class Report(Result):
    """The rows of each section that has been measured."""

    def __init__(self, settings: Settings) -> None:
        self.sections: dict[str, list[Row]] = {}
        self._settings, self._machine = settings, machine()

    def _with(self, section: str, interval: Any) -> list[Row]:
        """The rows, with each estimate as `interval(value, low, high)`."""
        return [
            {name: interval(*x[:3]) if isinstance(x, tuple) else x for name, x in row.items()}
            for row in self.sections[section]
        ]

    def _tables(self) -> dict[str, Table]:
        tables = {}
        for name in self.sections:
            rows = self._with(name, plus_minus)
            used = {column for row in rows for column, cell in row.items() if cell is not None}
            shown = ({column: row[column] for column in row if column in used} for row in rows)
            tables[name] = Table(shown, SECTIONS[name], provenance=())
        return tables

    def _data(self) -> dict[str, Any]:
        def limits(value: float, low: float, high: float) -> dict[str, float]:
            return {"value": value, "low": low, "high": high}

        run = self._settings
        about = {"machine": self._machine, "messages": run.operations, "processes": run.processes}
        about |= {"seed": run.seed, "disturbed": run.disturbed}
        return about | {name: plain(self._with(name, limits)) for name in self.sections}

    def _records(self) -> Table:
        data = self._data()
        return Table({"section": name} | row for name in self.sections for row in data[name])

    def _caption(self) -> str:
        host = "{cpu}, {cores} cores; {compiler}; Python {python}.".format(**self._machine)
        run = self._settings
        return f"{host}\n{run.operations} messages in {run.processes} processes; 95% intervals."

    def _remarks(self) -> list[str]:
        return [
            f"Nothing to measure in {name}." for name, rows in self.sections.items() if not rows
        ]

    def _caveats(self) -> list[str]:
        found = [f"{name}: {text}" for name in self._settings.schemes for text in caveats(name)]
        if (share := self._settings.disturbed) > _TOO_DISTURBED:
            found.append(
                f"Up to {share:.0%} of the batches lost the CPU. Their means are corrected, but "
                "trust no percentile or thread ratio: run this on an idle machine."
            )
        return found

    def _draw(self, main: Axes | None) -> Figure:
        return figure.draw(self.sections, self._caption(), main)

    def to_markdown(self) -> str:
        """What it prints, as a page."""
        caption, tables, sentences = self._shown()
        lines = [caption]
        for table in filter(len, tables):
            cells = table.text()
            rows = [cells, ["---"] * len(cells), *zip(*cells.values(), strict=True)]
            lines += [f"\n### {table.title}\n", *(f"| {' | '.join(row)} |" for row in rows)]
        return "\n".join([*lines, "", *sentences, ""])
