"""Writes reference.md and invariants.md from the bundled packs: `python docs/make_reference.py`."""

import re
import tempfile
import textwrap
from collections.abc import Callable
from functools import cache
from itertools import groupby
from pathlib import Path

from skilllog import Library
from skilllog.operations import Definition
from skilllog.render import in_reading_order

DOCS = Path(__file__).parent
EXAMPLES = DOCS.parent / "tests" / "findings" / "examples.txt"
RELATIONS = """\
# Relations

These are the public relations, inputs and types, by pack. Every query and [rule](language.md) over a library can
read them. `skilllog rules` also lists the invariants, params and maintenance actions, `skilllog rules NAME` shows one
definition with its rules, and `skilllog rules --all` adds the packs' helpers.

`python docs/make_reference.py` writes this page from the packs.
"""
INVARIANTS = """\
# Every finding

Each entry says what must hold, and shows a small library in which it does not. Lines with `-` are the fault, and those
with `+` mend it. `@@` starts a file, and `---` or `+++` one that goes or comes. Usual front matter is left out.

Under each is the comment that hides that finding at one line of a Markdown file, or else the setting that turns it
off. [Findings and CI](findings.md#silence-a-finding) has the other ways.

`python docs/make_reference.py` writes this page from the packs, and from the examples that test them.
"""


def pages() -> dict[Path, str]:
    with tempfile.TemporaryDirectory() as empty:
        definitions = in_reading_order(Library.open(empty).rules())
    public = [each for each in definitions if each.kind in ("input", "relation", "type") and not each.hidden]
    invariants = [each for each in definitions if each.kind == "invariant"]
    return {
        DOCS / "reference.md": page_of(RELATIONS, public, item_of),
        DOCS / "invariants.md": page_of(INVARIANTS, invariants, entry_of),
    }


def page_of(introduction: str, definitions: list[Definition], text_of: Callable[[Definition], str]) -> str:
    sections = [introduction]
    for file, group in groupby(definitions, lambda each: each.file):
        sections.append(f"## [{Path(file).stem}](../{file})\n\n{''.join(map(text_of, group)).rstrip()}\n")
    return "\n".join(sections)


@cache
def examples() -> dict[str, tuple[str, list[str]]]:
    """For each invariant: the options of the `check` that finds it, and the lines of its example."""
    found = re.findall(r"^## (\w+) ?(.*)\n((?:.+\n)+)", EXAMPLES.read_text(encoding="utf-8"), re.MULTILINE)
    return {rule: (options, text.splitlines()) for rule, options, text in found}


def entry_of(invariant: Definition) -> str:
    options, lines = examples()[invariant.name]
    severities = dict.fromkeys(re.findall(r"^ +(error|warning|note) if ", "\n".join(invariant.rules), re.MULTILINE))
    about = f"{invariant.doc} *{' or '.join(severities).capitalize()}*" + (f", with `{options}`." if options else ".")
    is_in_text = re.match(r"@@ \S+\.md$", lines[0]) and any("at File, Line" in each for each in invariant.rules)
    silence = f"`<!-- skilllog: ignore {invariant.name} -->`" if is_in_text else f'`severity.{invariant.name} = "off"`'
    example = "\n".join(["````diff", *lines, "````"])
    return f"### {invariant.name}\n\n{textwrap.fill(about, 120)}\n\n{example}\n\nTo silence it: {silence}\n\n"


def item_of(definition: Definition) -> str:
    item = f"- `{definition.signature}`: {definition.doc}"
    if isinstance(values := definition.value, tuple):
        item = f"- The type `{definition.name}` is one of {', '.join(f'`{each}`' for each in values)}. {definition.doc}"
    return textwrap.fill(item, 120, subsequent_indent="  ", break_on_hyphens=False) + "\n"


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8")
