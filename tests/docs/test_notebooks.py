"""The notebooks can be read without running them. `make notebook-outputs` stores their outputs."""

import json
import re

import pytest
from docs.pages import NOTEBOOKS, cells_of

pytestmark = pytest.mark.parametrize("notebook", NOTEBOOKS)


def code_cells(notebook):
    return [cell for cell in cells_of(notebook) if cell["cell_type"] == "code"]


def test_it_is_stored_as_it_ran_from_top_to_bottom(notebook):
    cells = code_cells(notebook)
    assert [cell["execution_count"] for cell in cells] == list(range(1, len(cells) + 1))
    assert sum(bool(cell["outputs"]) for cell in cells) > len(cells) / 2


def test_its_outputs_are_small_and_hold_only_results(notebook):
    for output in (output for cell in code_cells(notebook) for output in cell["outputs"]):
        assert output["output_type"] != "error"
        assert output.get("name") != "stderr"
        data = output.get("data", {"text/plain": output.get("text")})
        image = data.pop("image/png", "")
        assert len(image) < 50_000
        assert image or "Figure size" not in "".join(data["text/plain"])
        assert "".join(data["text/plain"]), "what is left of a progress bar"
        assert not re.search(r"[\s'\"]/\w+/| at 0x", json.dumps(data)), "a path or an address"


def test_it_uses_only_public_names(notebook):
    source = "".join(line for cell in code_cells(notebook) for line in cell["source"])
    assert "._" not in source
    assert "from dilithium_lab" not in source
