"""The manual's pages with their fenced blocks, and the notebooks."""

import json
import re
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]
NOTEBOOKS = sorted(path.stem for path in ROOT.glob("notebooks/*.ipynb"))
_FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def prose_of(page):
    return _FENCED.sub("", text_of(page))


def blocks(page, *languages):
    """The blocks in those languages, padded so that their line numbers are the page's."""
    text = text_of(page)
    return [
        "\n" * text.count("\n", 0, found.start(2)) + textwrap.dedent(found[2])
        for found in _FENCED.finditer(text)
        if found[1] in languages
    ]


def cells_of(notebook):
    return json.loads(text_of(f"notebooks/{notebook}.ipynb"))["cells"]
