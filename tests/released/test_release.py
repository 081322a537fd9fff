"""Programs and files from the releases keep working. record.py says how 0e761a3/ was made.

The study folder and chunk store of 3f5957d are opened in tests/simulation/test_studies.py.
"""

import doctest
import json
import lzma
import pickle
import re

import pytest
from released import record

from dilithium_lab.experiments.checkpoints import Checkpoints
from dilithium_lab.microcontroller.boards import missing_tools

BROKEN = "|".join(  # CHANGELOG.md has the upgrade step for each
    [
        r"(\(|: |--)(expansion|online)\b",
        r"^findings\.write_json",
        r"\((scenario=None|signatures=100000)\)",  # the default is spelled another way
    ]
)
EARLIER = record.RECORDED.with_name("3f5957d")
EXAMPLES = json.loads((record.RECORDED / "examples.json").read_text())
PICKLES = pickle.loads(lzma.decompress((record.RECORDED / "pickles.xz").read_bytes()))


@pytest.mark.slow
def test_no_name_argument_default_column_flag_or_json_key_is_gone(cli):
    if remedy := missing_tools():
        pytest.skip(remedy)
    now = record.python_surface(record.objects("made"))
    now |= record.command_surface(lambda words: cli(*words).json)
    then = (record.RECORDED / "surface.txt").read_text().splitlines()
    gone = [line for line in then if line not in now]
    assert [line for line in gone if not re.search(BROKEN, line)] == []


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page, blocks in EXAMPLES.items() if blocks])
def test_the_examples_of_its_manual_run_and_print_the_same(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in EXAMPLES[page]:
        if block.lstrip().startswith(">>>"):
            session = doctest.DocTestParser().get_doctest(block, names, page, page, 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
            assert not runner.run(session, clear_globs=False).failed
            names = session.globs
        else:
            exec(block, names)


def leaves(value, path=""):
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {p: v for key, item in items for p, v in leaves(item, f"{path}/{key}").items()}


@pytest.mark.parametrize("name", PICKLES)
def test_its_pickles_load_with_the_same_content(name):
    content, facts = PICKLES[name]
    thing = pickle.loads(content)
    then, now = (leaves(json.loads(text)) for text in (facts, json.dumps(record.facts(thing))))
    if name == "findings":  # whose pickle does not hold the back end
        then |= {path: "unknown" for path in then if path.endswith("/backend")}
    assert {path: now[path] for path in then} == pytest.approx(then, nan_ok=True)
    if hasattr(thing, "to_latex"):
        assert "tabular" in thing.to_latex()


@pytest.mark.parametrize("id_", record.REPORTED)
def test_its_checkpoints_of_a_reproduction_load_whole(id_, tmp_path):
    Checkpoints(tmp_path, {}).save(id_, Checkpoints(EARLIER, {}).load(id_))
    (again,) = tmp_path.iterdir()
    then, now = (leaves(json.loads(p.read_text())) for p in (EARLIER / again.name, again))
    assert {path: now[path] for path in then} == pytest.approx(then, nan_ok=True)
