"""Programs and files from release 0.1.0 keep working. record.py says how 0.1.0/ was made.

Its study folder and chunk store are opened in tests/simulation/test_studies.py.
"""

import doctest
import json
import lzma
import pickle

import pytest
from released import record

from dilithium_lab.experiments.checkpoints import Checkpoints
from dilithium_lab.measure.cortexm import missing_tools

EXAMPLES = json.loads((record.RECORDED / "examples.json").read_text())
PICKLES = pickle.loads(lzma.decompress((record.RECORDED / "pickles.xz").read_bytes()))


@pytest.mark.slow
def test_no_name_argument_default_column_flag_or_json_key_is_gone(cli):
    if remedy := missing_tools():
        pytest.skip(remedy)
    now = record.python_surface(record.objects("made"))
    now |= record.command_surface(lambda words: cli(*words).json)
    then = (record.RECORDED / "surface.txt").read_text().splitlines()
    # Their default is None now, which means the same.
    respelled = ["dl.compare(expansion=cached)", "key.signer(expansion=cached)"]
    respelled += ["dl.compare(signatures=10000)", "dl.simulate(signatures=100000)"]
    # Its default is None now: the model's mean, in place of a sample that was 4% off.
    corrected = ["cortexm.footprint(signatures=4000)"]
    assert [line for line in then if line not in now] == sorted(corrected + respelled)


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
    if name == "simulation":  # Its intervals were too narrow for a small sample.
        for path in [path for path in then if path.endswith(("/low", "/high"))]:
            outwards = 1 if path.endswith("/high") else -1
            assert outwards * (now[path] - then.pop(path)) >= -1e-12, path
    assert {path: now[path] for path in then} == pytest.approx(then, nan_ok=True)
    if hasattr(thing, "to_latex"):
        assert "tabular" in thing.to_latex()


@pytest.mark.parametrize("id_", record.CHECKPOINTED)
def test_its_checkpoints_of_a_reproduction_load_whole(id_, tmp_path):
    Checkpoints(tmp_path, {}).save(id_, Checkpoints(record.RECORDED, {}).load(id_))
    (again,) = tmp_path.iterdir()
    then, now = (leaves(json.loads(p.read_text())) for p in (record.RECORDED / again.name, again))
    assert {path: now[path] for path in then} == pytest.approx(then, nan_ok=True)
