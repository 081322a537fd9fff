"""What `reproduce` returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from dilithium_lab.experiments.claims import summary
from dilithium_lab.experiments.claims.claim import Claim
from dilithium_lab.experiments.claims.verdicts import MEANINGS
from dilithium_lab.results import style
from dilithium_lab.results.base import Result
from dilithium_lab.results.hints import Axes, Figure
from dilithium_lab.results.tables import Table, plain


@dataclass(frozen=True, repr=False, eq=False)
class Reproduction(Result):
    """What `reproduce` found.

    `claims` has a row for each published number, and one with nothing published for each
    check of a measurement against our model. Its columns are:

      artifact, scheme, quantity, source     which number, and where it is printed
      published, printed, unit               its value, and its digits or bound as text
      model, measured, low, high, our_unit   our values, and the measurement's interval
      verdict, note                          the verdict, with its cause or remedy
      corrected                              for an erratum, what it should have been
      convention                             our model under the paper's own convention
      published_ratio, measured_ratio,       the ratios that the verdicts on speed compare
        ratio_low, ratio_high
      method, samples, backend               modelled, simulated, observed, timed or emulated
      evidence                               constant, modelled, measured or both; or empty
      repeats                                the row that has this figure and counts for it
      impact                                 of an erratum: conclusion, number, trivial or copy
      headline, topic                        what a paper's main claim says by it, and about what
      cause                                  of an erratum, the same for all that share it
      size                                   of a direction-only effect: larger or smaller
      remark                                 the part of the note that holds under any verdict
      row, column                            its place in the paper's table
    """

    claims: pd.DataFrame
    """The rows of claims.csv."""
    summary: pd.DataFrame
    """Published figures by paper and verdict, and the reproduced ones by their evidence.
    Errata are counted by cause."""
    manifest: dict[str, Any]
    page: Path | None
    """index.html, if a folder was given."""

    @property
    def ok(self) -> bool:
        """Whether no claim is `failed`."""
        return not (self.claims.verdict == "failed").any()

    @property
    def headlines(self) -> pd.DataFrame:
        """The rows of headlines.csv: the papers' main claims, by topic."""
        return summary.headline_table(self._rows)

    @property
    def _rows(self) -> list[Claim]:
        return [Claim(**row) for row in self.claims.to_dict("records")]  # type: ignore[arg-type]

    def to_frame(self) -> pd.DataFrame:
        """A copy of `claims`."""
        return self.claims.copy()

    def _data(self) -> dict[str, Any]:
        return {"ok": self.ok, **plain({"headlines": self.headlines, **vars(self)})}

    def _caption(self) -> str:
        settings = "scale {scale}, seed {seed}, on {backend}".format(**self.manifest)
        return f"Published numbers beside ours: {settings}"

    def _tables(self) -> dict[str, Table]:
        """The headlines; or, for artifacts that have none, all claims."""
        if headlines := summary.headlines(self._rows):
            return {"headlines": Table({"topic": row.topic} | _as_read(row) for row in headlines)}
        return {"claims": Table(map(_as_read, self._rows))}

    def _records(self) -> Table:
        return Table(self.summary)

    def _remarks(self) -> list[str]:
        used = dict.fromkeys(self._table(None).columns.get("verdict", ()))
        legend = "\n".join(f"{label}: {MEANINGS[label]}" for label in used)
        papers = summary.grouped(self._rows, "paper").items()
        return [f"{legend}\n", *(f"{paper}: {summary.sentence(rows)}" for paper, rows in papers)]

    def _caveats(self) -> list[str]:
        busy = len(self.manifest.get("too_busy", ()))
        why = f"The machine was too busy to judge the timings of {busy} of the artifacts"
        return [f"{why}, so those are inconclusive. Run them on an idle one."] if busy else []

    def _draw(self, main: Axes | None) -> Figure:
        counts = summary.count_labels(self._rows)
        return style.bar_chart(counts, "published numbers", self._caption(), main)


def _as_read(claim: Claim) -> dict[str, str]:
    return {
        "paper": claim.paper,
        "claim": claim.headline or f"{claim.scheme} {claim.quantity}".strip(),
        "published": claim.published_text,
        "ours": claim.ours_text(),
        "verdict": claim.label,
    }
