"""Papers and their artifacts. Any module of this package that defines PAPER is one."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure

from dilithium_lab import experiments
from dilithium_lab._names import choose
from dilithium_lab.experiments.claims.findings import Observations
from dilithium_lab.experiments.lab import Lab


@dataclass(frozen=True)
class Artifact:
    """A table, a figure or a group of claims in a paper's prose.

    `draw` gets the result's tables and curves by name, and the artifact's rows of claims.csv.
    `caption` says what to see in that figure, unless the docstring of `draw` does.
    """

    name: str
    title: str
    run: Callable[[Lab], Observations]
    draw: Callable[[Mapping[str, pd.DataFrame], pd.DataFrame], Figure] | None = None
    caption: str = ""


Selection = dict[str, Artifact]  # by ID


@dataclass(frozen=True)
class Paper:
    """A source document. Its numbers are in data/published/<name>.csv."""

    name: str
    title: str
    citation: str
    artifacts: Sequence[Artifact]

    @property
    def by_id(self) -> Selection:
        return {f"{self.name}/{artifact.name}": artifact for artifact in self.artifacts}


def papers() -> list[Paper]:
    """Every paper, oldest first."""
    modules = [
        importlib.import_module(f"{experiments.__name__}.{module.name}")
        for module in pkgutil.iter_modules(experiments.__path__)
    ]
    found = [module.PAPER for module in modules if hasattr(module, "PAPER")]
    return sorted(found, key=lambda paper: (paper.name.split("-")[0][-4:], paper.name))


def select(ids: Iterable[str] = ()) -> Selection:
    """The artifacts that PAPER or PAPER/ARTIFACT names stand for, by ID; all if there are none."""
    known = {paper.name: paper for paper in papers()}
    wanted: set[str] = set()
    for typed in ids:
        if not isinstance(typed, str):
            raise TypeError(f"an experiment ID must be a name, not {type(typed).__name__}")
        paper_name, _, artifact_name = typed.partition("/")
        paper = known[choose(paper_name, known, "paper")]
        names = [artifact.name for artifact in paper.artifacts]
        if artifact_name:
            names = [choose(artifact_name, names, f"artifact of {paper.name}")]
        wanted.update(f"{paper.name}/{name}" for name in names)
    everything = [entry for paper in known.values() for entry in paper.by_id.items()]
    return {id_: artifact for id_, artifact in everything if id_ in wanted or not wanted}
