"""The references name all that is public and nothing else, and links lead somewhere."""

import inspect
import re

import pytest
import typer
from docs.pages import PAGES, ROOT, prose_of, text_of

import dilithium_lab as dl
from dilithium_lab.cli.app import build_app, command_names

CLASSES = [dl.Scheme, dl.PrivateKey, dl.PublicKey, dl.Signer, dl.Pool, dl.Strategy]


def test_the_command_reference_has_every_command_and_only_real_options():
    text = text_of("docs/commands.md")
    listed = re.findall(r"^\| `([a-z]+)[ `]", text.partition("\n## ")[0], re.MULTILINE)
    assert sorted(listed) == command_names()
    commands = typer.main.get_command(build_app(command_names())).commands.values()
    flags = {flag for command in commands for option in command.params for flag in option.opts}
    assert set(re.findall(r"--[a-z][-a-z]*", text)) - flags == {"--help"}


def test_the_api_reference_has_every_public_name():
    text = prose_of("docs/api.md")
    assert set(re.findall(r"\bdl\.(\w+)", text)) == set(dl.__all__)
    assert set(re.findall(r"\bdl\.theory\.(\w+)", text)) == set(dl.theory.__all__)


@pytest.mark.parametrize("cls", CLASSES)
def test_the_api_reference_has_every_member(cls):
    named = set(re.findall(r"`(\w+)", prose_of("docs/api.md")))
    assert {name for name in dir(cls) if not name.startswith("_")} - named == set()


def test_the_api_reference_gives_the_methods_real_arguments():
    rows = re.findall(r"^\| `(\w+)(\(.*?\))` \|", text_of("docs/api.md"), re.MULTILINE)
    real = set()
    for cls in CLASSES:
        for name, method in inspect.getmembers(cls, inspect.isfunction):
            bare = [
                parameter.replace(annotation=parameter.empty)
                for parameter in inspect.signature(method).parameters.values()
            ]
            real.add((name, str(inspect.Signature(bare[1:])).replace("'", '"')))
    assert rows
    assert [row for row in rows if row not in real and "`" not in row[1]] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", prose_of(page))
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose):
        name, _, anchor = link.partition("#")
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
