"""A self-contained index.html, with its figures and tables also as files beside it."""

import base64
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from dilithium_lab._files import staged, write_atomically
from dilithium_lab.results import style
from dilithium_lab.results.render import as_latex, html_table, write_csv
from dilithium_lab.results.tables import Table, cell_text


@dataclass(frozen=True)
class Section:
    """A part of a page. `name` gives its anchor and file names; `tables` maps captions to frames.

    `numbers` has, by caption, the CSV of a table that is text.
    """

    name: str
    title: str
    text: str = ""
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    figure: Figure | None = None
    numbers: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    caveats: Sequence[str] = ()


def write_page(
    out: Path, title: str, sections: Iterable[Section], manifest: Mapping[str, Any] | None = None
) -> Path:
    """Writes index.html, figures/ and tables/ in `out`, and returns the page's path."""
    with staged(out) as draft:
        folder = Folder(draft)
        written = [folder.add(section) for section in sections]
        render(draft, "page.html", title=title, sections=written, manifest=manifest or {})
    return out / "index.html"


def render(out: Path, template: str, **values: Any) -> None:
    """Fills a template, escaping every value, and writes it as index.html."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("dilithium_lab.results"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["cell"] = cell_text
    html = environment.get_template(template).render(**values)
    write_atomically(out / "index.html", html.encode())


class Folder:
    """Writes sections' files under names that are safe and distinct, whatever their titles."""

    def __init__(self, out: Path) -> None:
        self._out = out
        self._taken: set[str] = set()

    def add(self, section: Section, curves: Mapping[str, pd.DataFrame] = {}) -> dict[str, Any]:
        """Writes the section's files, and returns what a template needs to show it.

        `curves` are the data of its figure, and are only written as CSV.
        """
        stem = self._stem("sections", section.name).name
        tables = [
            self._table(stem if len(section.tables) == 1 else f"{stem}-{caption}", caption, section)
            for caption in section.tables
        ]
        paths = {name: self._stem("tables", f"{stem}-{name}") for name in curves}
        for name, path in paths.items():
            write_csv(Table(curves[name]), self._out / f"{path}.csv")
        return {
            "anchor": stem,
            "title": section.title,
            "paragraphs": [*filter(str.strip, section.text.split("\n\n")), *section.caveats],
            "tables": tables,
            "curves": paths,
            "figure": section.figure and self.figure(stem, section.figure),
        }

    def figure(self, name: str, figure: Figure, caption: str = "") -> dict[str, Any]:
        """Writes it as PNG and PDF, and returns what a template needs to show it."""
        path = self._stem("figures", name)
        image = style.save(figure, self._out / path)
        return {"path": path, "png": base64.b64encode(image).decode(), "caption": caption}

    def table_files(
        self, name: str, table: Table, numbers: Table | None = None, caveats: Sequence[str] = ()
    ) -> Path:
        """Writes a table as LaTeX, and it or `numbers` as CSV. Returns the path, with no suffix."""
        path = self._stem("tables", name)
        write_csv(table if numbers is None else numbers, self._out / f"{path}.csv", caveats)
        write_atomically(self._out / f"{path}.tex", as_latex(table, "", caveats).encode())
        return path

    def _stem(self, folder: str, name: str) -> Path:
        first = stem = re.sub(r"[^a-z0-9]+", "-", name.lower())[:70].strip("-") or "unnamed"
        repeats = 1
        while f"{folder}/{stem}" in self._taken:
            repeats += 1
            stem = f"{first}-{repeats}"
        self._taken.add(f"{folder}/{stem}")
        return Path(folder, stem)

    def _table(self, name: str, caption: str, section: Section) -> dict[str, Any]:
        table = Table(section.tables[caption], provenance=())
        numbers = Table(section.numbers[caption]) if caption in section.numbers else None
        path = self.table_files(name, table, numbers, section.caveats)
        return {"caption": caption, "path": path, "html": html_table(table)}
