"""Runs the manual's examples, in a copy of the example files.

In a `console` block, each line below a command must start a line of its output, in that order. The command must exit
with 0, or as its comment says: `# exit status 1`. A block marked `file=NAME` is saved first.
A `skl` block must compile and pass its tests, and a `python` block must run.
"""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

from skilllog import Library, Source
from skilllog.cli.commands import COMMANDS

REPOSITORY = Path(__file__).parents[2]
PAGES = [REPOSITORY / "README.md", REPOSITORY / "examples" / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# The language's page has a test of its own, which checks its answers too.
RUNNABLE = [
    page
    for page in PAGES
    if page.name != "language.md"
    and {"console", "skl", "python"} & {kind for kind, _, _ in BLOCK.findall(page.read_text())}
]


def name_of(page):
    return page.relative_to(REPOSITORY).as_posix()


@pytest.mark.parametrize("page", RUNNABLE, ids=name_of)
def test_examples(cli, tmp_path, monkeypatch, page):
    shutil.copytree(REPOSITORY / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for kind, file, text in BLOCK.findall(page.read_text()):
        if file:
            Path(file).write_text(text)
        if kind == "skl":
            library = Library.open(".").with_rules(Source("example.skl", text))
            assert library.warnings == []
            assert [each for each in library.test(bundled=False) if not each.passed] == []
        elif kind == "python":
            exec(compile(text, name_of(page), "exec"), {})
        elif kind == "console":
            for command, *expected in (part.splitlines() for part in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]):
                command, _, status = command.partition("  # exit status ")
                program, *arguments = shlex.split(command)
                done = cli(*arguments)
                assert (program, done.status) == ("skilllog", int(status or 0)), (command, done.err)
                printed = iter((done.out + done.err).splitlines())
                for line in expected:
                    assert any(each.startswith(line) for each in printed), (command, line, done.out)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", re.sub(r"`+[^`]*`+", "", BLOCK.sub("", page.read_text()))):
        file, _, anchor = target.partition("#")
        linked = page.parent / file if file else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}, target


def test_the_reference_is_current():
    script = runpy.run_path(str(REPOSITORY / "docs" / "make_reference.py"))
    for page, text in script["pages"]().items():
        assert page.read_text(encoding="utf-8") == text, "run `python docs/make_reference.py`"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[2:] if f"docs/{page.name}" not in readme] == []


def test_every_command_has_help_and_is_in_the_manual(cli):
    listed, overview = (REPOSITORY / "docs" / "commands.md").read_text(), cli("--help").out
    for name, command in COMMANDS.items():
        assert command.about and re.search(rf"`{name}\b", listed) and f"\n  {name} " in overview, name
        assert {"--format", "--help"} <= set(cli(name, "--help").out.split()), name
    assert max(map(len, overview.splitlines())) <= 80
