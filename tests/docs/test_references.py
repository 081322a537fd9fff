"""The manual names all that is public and nothing else, and its links lead somewhere."""

import inspect
import re
from functools import cached_property
from operator import attrgetter

import pytest
import typer
from docs.pages import PAGES, ROOT, prose_of, text_of

import dilithium_lab as dl
from dilithium_lab.cli.app import build_app, command_names


def test_the_command_reference_has_every_command():
    text = text_of("docs/commands.md")
    first_column = re.findall(r"^\|(.*?)\|", text.partition("\n## ")[0], re.MULTILINE)
    listed = re.findall(r"`([a-z]+)`", "".join(first_column))
    assert sorted(listed) == command_names()


def test_the_options_named_in_prose_exist():
    commands = typer.main.get_command(build_app(command_names())).commands.values()
    flags = {
        flag
        for command in commands
        for option in command.params
        for flag in [*option.opts, *option.secondary_opts]
    }
    named = {flag for page in PAGES for flag in re.findall(r"`(--[a-z][-a-z]*)", prose_of(page))}
    assert named - flags == {"--help", "--host"}  # the second is Dask's


def test_the_api_reference_has_every_public_name():
    assert set(re.findall(r"\bdl\.(\w+)", prose_of("docs/api.md"))) == set(dl.__all__)


@pytest.mark.parametrize(("name", "page"), [("theory", "model"), ("kernels", "api")])
def test_a_module_has_every_function_on_its_page(name, page):
    module = getattr(dl, name)
    functions = {name for name in module.__all__ if inspect.isfunction(getattr(module, name))}
    assert functions - set(re.findall(r"[`.](\w+)", text_of(f"docs/{page}.md"))) == set()


@pytest.mark.parametrize("page", PAGES)
def test_the_names_in_prose_exist(page):
    for name in re.findall(r"\bdl\.([\w.]*\w)", prose_of(page)):
        attrgetter(name)(dl)


@pytest.mark.parametrize("name", dl.__all__)
def test_help_explains_every_public_name_and_member(name):
    """The manual leaves these details to `help`."""
    thing = getattr(dl, name)
    members = [
        member
        for member_name, member in inspect.getmembers(thing)
        if not member_name.startswith("_")
        and (inspect.isfunction(member) or isinstance(member, property | cached_property))
    ]
    assert [each for each in [thing, *members] if not inspect.getdoc(each)] == []


def test_the_readme_leads_to_every_page():
    contents = text_of("README.md").partition("## Manual")[2]
    assert {"README.md", *re.findall(r"docs/[\w-]+\.md", contents)} == set(PAGES)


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
