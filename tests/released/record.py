"""What the last release offered. Run with that release installed, this writes its folder:

python record.py PATH_OF_ITS_CHECKOUT
"""

import contextlib
import inspect
import json
import lzma
import pickle
import re
import subprocess
import sys
import tempfile
import textwrap
import tomllib
from pathlib import Path

import typer

import dilithium_lab as dl
from dilithium_lab.cli.app import build_app, command_names

RECORDED = Path(__file__).parent / "0e761a3"
SCHEME = "ML-DSA-44"
REPORTED = ["ravi2019/table6", "bos2022/tail"]
STUDY = 'schemes = ["ML-DSA-44"]\nstrategies = ["reference"]\nsignatures = 16\nbias = true\n'
COMMANDS = f"""\
info
info {SCHEME}
theory {SCHEME}
simulate {SCHEME} -n 16
compare {SCHEME} reference -n 16 --scenario 1
leakage {SCHEME} -n 16
leakage {SCHEME} -n 16 --tradeoff --untimed --strategy p=0
plan {SCHEME} --miss 0.01 --cost ntt=1 --scenario 3
find {SCHEME} --min-attempts 3
find {SCHEME} --estimate
trace {SCHEME} --message a
memory {SCHEME} -n 100
bench operations --scheme {SCHEME} --backend ref -n 8 --processes 1
run study.toml --out study
reproduce --list
reproduce bos2022/budgets --out report""".splitlines()


def objects(folder):
    """One of each thing that the interface hands out, by a name."""
    key = dl.scheme(SCHEME).keygen(bytes(32))
    signer, trace = key.signer(experimental=True), key.trace(b"a")
    run, found = dl.simulate(SCHEME, 64, "tail-reuse", keys=4), dl.find(SCHEME, min_attempts=3)
    return {
        "scheme": dl.scheme("Dilithium2(gamma1=2^18)"),
        "strategy": dl.Strategy(mask=dl.GaussianEdge(25), order="r0"),
        "key": key,
        "public_key": key.public_key(),
        "signer": signer,
        "pool": signer.precompute(1),
        "trace": trace,
        "attempt": trace[0],
        "diff": dl.diff_trace(trace, {"attempt0.y": key.trace(b"b")[0].values["y"]}),
        "diagnosis": dl.diagnose(key.public_key(), trace.signature, b"b"),
        "simulation": run,
        "estimate": run.estimate("attempts"),
        "comparison": dl.compare(SCHEME, ["reference"], 16, keys=2),
        "leakage": dl.leakage(SCHEME, 64, "p=0", keys=4),
        "tradeoff": dl.leakage_tradeoff(SCHEME, 16, ["p=0"], keys=2, timed=False),
        "plan": dl.plan(SCHEME, 1e-3, costs={"attempt": 10}),
        "findings": found,
        "found": found[0],
        "forecast": found.estimate,
        "model": dl.theory.loop(SCHEME, "tail-reuse"),
        "leakage_model": dl.theory.leakage(SCHEME, "p=0"),
        "budget": dl.theory.memory_budget(SCHEME),
        "map": dl.memory_map(SCHEME),
        "footprint": dl.footprint(SCHEME, signatures=100),
        "own_run": dl.simulate(SCHEME, key=key, messages=[b"a", b"b"], strategy="reference"),
        "variant_run": dl.simulate(SCHEME, 16, dl.Variant("plain"), keys=2),
        "variant_leakage": dl.leakage(SCHEME, 64, dl.Variant("plain"), keys=2),
        "foreign": dl.leakage_of(
            key, key.sign_many([b"%d" % n for n in range(64)], deterministic=True)
        ),
        "recovery": dl.recover(SCHEME, 64, "p=0"),
        "security": dl.theory.security("ML-DSA-44(k=3)"),
        "design": dl.design(SCHEME, vary={"k": [4], "l": [4], "eta": [2], "d": [13]}),
        "check": dl.check(SCHEME, verify=lambda *_: True),
        "batch": next(dl.attempts(SCHEME, 2, fields="c")),
        "study": dl.run_study({"schemes": [SCHEME], "signatures": 16}, folder),
        "reproduction": dl.reproduce("bos2022/budgets"),
    }


def members(name, owner):
    """A line for each public member, and for each argument with its place and its default."""
    for member in (member for member in dir(owner) if not member.startswith("_")):
        yield f"{name}.{member}"
        value = getattr(owner, member)
        value = getattr(value, "__func__", value)
        if inspect.isfunction(value):
            for place, p in enumerate(inspect.signature(value).parameters.values()):
                named = p.kind is p.KEYWORD_ONLY
                yield f"{name}.{member}({'*' if named else place}: {p.name})"
                if p.default is not p.empty:
                    yield f"{name}.{member}({p.name}={str(p.default)[:40]})"


def python_surface(made):
    modules = {"dl": dl, "theory": dl.theory, "kernels": dl.kernels}
    lines = {line for name, owner in (modules | made).items() for line in members(name, owner)}
    for name, result in made.items():
        if hasattr(result, "to_frame"):
            lines |= {f"{name} column {column}" for column in result.to_frame()}
    return lines


def key_paths(value, path):
    if isinstance(value, list):
        for item in value:
            yield from key_paths(item, path)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}/{key}"
            yield from key_paths(item, f"{path}/{key}")


def command_surface(run):
    """Every flag, and the JSON keys of COMMANDS. `run` gives the JSON for a list of words."""
    commands = typer.main.get_command(build_app(command_names())).commands
    lines = {
        f"{name} {flag}"
        for name, command in commands.items()
        for option in command.params
        for flag in option.opts + option.secondary_opts
    }
    Path("study.toml").write_text(STUDY)
    for number, command in enumerate(COMMANDS):
        printed = run([*command.split(), "--format", "json"])
        lines |= set(key_paths(printed, f"{command.split()[0]}#{number}"))
    return lines


def facts(thing):
    """What must come back from a pickle."""
    if hasattr(thing, "to_list"):
        return thing.to_list()
    if isinstance(thing, tuple | dl.Batch | dl.Scheme | dl.Strategy) or hasattr(
        thing, "at_attempt"
    ):
        return repr(thing)
    for name in ("signature", "norm_z", "workspace_bytes", "ok", "folder"):
        if hasattr(thing, name) and not hasattr(thing, "verdict"):
            return str(getattr(thing, name))
    return thing.public_bytes_raw().hex() if isinstance(thing, dl.PublicKey) else thing.to_dict()


def main(checkout):
    def run(words):
        return json.loads(subprocess.check_output([sys.executable, "-m", "dilithium_lab", *words]))

    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        made = objects("made")
        lines = python_surface(made) | command_surface(run)
    dl.reproduce(REPORTED, out=RECORDED / "report", backend="ref")
    dl.leakage(SCHEME, 2000, "reference", keys=4, checkpoint=RECORDED / "leakage")
    dl.simulate(SCHEME, 64, dl.Variant("plain"), keys=4, checkpoint=RECORDED / "variant")
    dl.run_study(tomllib.loads(STUDY), RECORDED / "study")
    dl.save_trace(made["trace"], RECORDED / "trace.npz")
    (RECORDED / "surface.txt").write_text("".join(f"{line}\n" for line in sorted(lines)))
    pickled = {}
    for name, thing in made.items():
        with contextlib.suppress(TypeError):  # it holds a private key
            pickled[name] = pickle.dumps(thing), json.dumps(facts(thing))
    (RECORDED / "pickles.xz").write_bytes(lzma.compress(pickle.dumps(pickled)))
    examples = {}
    for page in [checkout / "README.md", *sorted(checkout.glob("docs/*.md"))]:
        blocks = re.findall(r"(?ms)^ *```(?:python|pycon)\n(.*?)^ *```$", page.read_text())
        examples[page.name] = list(map(textwrap.dedent, blocks))
    (RECORDED / "examples.json").write_text(json.dumps(examples, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
