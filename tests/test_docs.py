"""The README and the docs say what the product does: their commands and their Python run, and print what they show."""

import doctest
import importlib
import os
import pkgutil
import re
import shlex
import shutil
from pathlib import Path

import pytest

import fcagraph
from fcagraph.cli.app import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
PUBLIC_TABLE = re.compile(r"[\w-]+\.(?:dat|data)$")


def blocks(page):
    return re.findall(r"^```(console|pycon)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def commands(block):
    """Each command's arguments, and the lines that follow it."""
    for piece in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        line, *shown = piece.rstrip("\n").split("\n")
        yield shlex.split(line, comments=True)[1:], shown


def shows(printed, shown):
    """A line of `...` stands for any lines."""
    pattern = "".join(r"(?:.*\n)*" if line.strip() == "..." else re.escape(line.rstrip()) + "\n" for line in shown)
    return not shown or re.fullmatch(
        pattern, "".join(line.rstrip() + "\n" for line in printed.rstrip("\n").split("\n"))
    )


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_a_page_prints_what_it_shows(page, cli, tmp_path, examples, request):
    shutil.copytree(examples, tmp_path / "examples")
    names = {}
    for language, block in blocks(page):
        if language == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
            assert not runner.run(test, clear_globs=False).failed
            names = test.globs
        for arguments, shown in commands(block) if language == "console" else ():
            for name in filter(PUBLIC_TABLE.match, arguments):
                if "-o" not in arguments[: arguments.index(name)][-1:] and not os.path.exists(name):
                    os.symlink(request.getfixturevalue("datasets") / "data" / name, name)
            printed = cli(*arguments).stdout
            assert shows(printed, shown), f"{shlex.join(arguments)} prints\n{printed}"


def test_every_command_and_option_is_documented():
    import typer.main

    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    for name, command in typer.main.get_command(app).commands.items():
        assert f"`{name}" in (ROOT / "docs/commands.md").read_text(encoding="utf-8")
        for option in (option for parameter in command.params for option in parameter.opts[:1] if option[0] == "-"):
            assert option.replace("--output", "-o") in manual, f"{name} {option}"


def test_every_link_leads_to_a_file_and_its_heading():
    for page in PAGES:
        for link, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text(encoding="utf-8")):
            target = page.parent / link if link else page
            assert target.exists(), f"{page.name}: {link}"
            if anchor:
                headings = re.findall("^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
                assert anchor in anchors, f"{page.name}: {link}#{anchor}"


def test_docstrings_print_what_they_show():
    modules = [
        fcagraph,
        *(importlib.import_module(found.name) for found in pkgutil.walk_packages(fcagraph.__path__, "fcagraph.")),
    ]
    results = [doctest.testmod(module) for module in modules]
    assert sum(result.attempted for result in results) > 5
    assert not any(result.failed for result in results)
