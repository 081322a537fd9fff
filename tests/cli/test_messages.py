"""What the commands tell a user to type exists, and what a user types is understood."""

import ast
import re
from pathlib import Path

import pytest
import typer

import dilithium_lab as dl
from dilithium_lab.cli.app import build_app, command_names

ROOT = typer.main.get_command(build_app(command_names()))
OPTIONS = {
    name: {"--help", *(flag for p in command.params for flag in (*p.opts, *p.secondary_opts))}
    for name, command in {"": ROOT, **ROOT.commands}.items()
}
FLAG = re.compile(r"(?<![\w,-])--[a-z][a-z0-9-]+")
# `dilithium-lab NAME ...` or `NAME ...`, up to the closing quote or the end of the line.
CALL = re.compile(rf"(?:dilithium-lab |`)({'|'.join(command_names())}) ([^`\n#|]*)")


def unknown_options(text, known):
    """Those in a call must be its command's, and the rest must be among `known`."""
    calls = [(OPTIONS[name], rest.partition(" -- ")[0]) for name, rest in CALL.findall(text)]
    parts = [*calls, (known, CALL.sub("", text))]
    return [flag for own, part in parts for flag in FLAG.findall(part) if flag not in own]


def test_every_option_named_in_the_source_exists():
    """In a command's module it must be that command's. The `cli` fixture holds each error that
    any test provokes, from whatever module, to the options of the command that printed it."""
    package, anywhere, wrong = Path(dl.__file__).parent, set().union(*OPTIONS.values()), []
    for path in package.rglob("*.py"):
        if path.parent.name == "microcontroller" or path.stem == "_version":
            continue  # Their options are those of gcc, binutils, qemu and git.
        known = OPTIONS.get(path.stem, anywhere) if path.parent.name == "commands" else anywhere
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                wrong += [(path.name, flag) for flag in unknown_options(node.value, known)]
    assert not wrong


def test_every_option_in_the_manuals_calls_exists(repository):
    for page in [repository / "README.md", *(repository / "docs").glob("*.md")]:
        text = page.read_text(encoding="utf-8")
        assert not unknown_options(text, FLAG.findall(text)), page.name


def test_an_option_of_another_command_is_noticed():
    assert unknown_options("try `info --force`, --seed or --set", {"--set"}) == [
        "--force",
        "--seed",
    ]


def test_info_takes_the_option_that_it_asks_for(cli):
    cli("keygen", "Dilithium2", "--pub", "pub.bin")
    assert "as --scheme" in cli("info", "--key", "pub.bin", code=2).stderr
    run = cli("info", "--key", "pub.bin", "--scheme", "Dilithium2", "--format", "json")
    assert run.json["scheme"] == "Dilithium2"


@pytest.mark.parametrize(
    "words",
    [
        ["ML-DSA-44", "--set", "gamma1=1,048,576", "--set", "k=5"],
        ["ML-DSA-44", "--set", "gamma1=1,048,576,k=5"],
        ["ML-DSA-44(k=5, gamma1=1,048,576)"],
    ],
)
def test_a_setting_may_have_thousands_separators(cli, words):
    shown = cli("info", *words, "--format", "json").json
    assert (shown["gamma1"], shown["k"]) == (2**20, 5)


@pytest.mark.parametrize(
    ("option", "text", "cause"),
    [
        ("--set", "k=4,5", "k needs a whole number, as in k=5 or k=2^18; got '4,5'"),
        ("--strategy", "p=0,5", "with no comma; got '0,5'"),
        ("--strategy", "sigma=1,000", "with no comma; got '1,000'"),
    ],
)
def test_another_comma_in_a_number_is_named(cli, option, text, cause):
    assert cause in cli("theory", "ML-DSA-44", option, text, code=2).stderr


def test_a_trace_goes_to_standard_output_as_json(cli, tmp_path):
    assert (
        cli("trace", "ML-DSA-44", "--out", "-").raw
        == cli("trace", "ML-DSA-44", "--format", "json").raw
    )
    assert "both print" in cli("trace", "ML-DSA-44", "--out", "-", "--diff", "x", code=2).stderr
    assert not list(tmp_path.iterdir())


FOLDERS = [
    (name, parameter.opts[0])
    for name, command in ROOT.commands.items()
    for parameter in command.params
    if parameter.metavar in ("DIR", "FOLDER") and parameter.opts[0].startswith("--")
]


@pytest.mark.parametrize(
    ("name", "option"), [*FOLDERS, ("bench", "--markdown"), ("memory", "--keep-elf")]
)
def test_nothing_is_made_under_the_name_of_a_pipe(cli, tmp_path, name, option):
    assert "standard output" in cli(name, "ML-DSA-44", option, "-", code=2).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "line", ["{}", "keygen {}", "keygen ML-DSA-44 {}", "simulate ML-DSA-44 -n {}", "run {} --out o"]
)
def test_a_seed_in_the_wrong_place_is_not_repeated(cli, line):
    seed = "9f" + bytes(range(31)).hex()
    said = cli(*line.format(seed).split(), code=2).stderr
    assert "rror" in said
    assert seed[:16] not in said
