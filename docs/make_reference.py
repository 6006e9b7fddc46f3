"""Writes reference.md from the bundled packs: `python docs/make_reference.py`."""

import tempfile
import textwrap
from itertools import groupby
from pathlib import Path

from skilllog import Library
from skilllog.operations import Definition
from skilllog.render import in_reading_order

PAGE = Path(__file__).with_name("reference.md")
INTRODUCTION = """\
# Relations

These are the public relations, inputs and types, by pack. Every query and [rule](language.md) over a library can
read them. `skilllog rules` also lists the invariants, params and maintenance actions, `skilllog rules NAME` shows one
definition with its rules, and `skilllog rules --all` adds the packs' helpers.

`python docs/make_reference.py` writes this page from the packs.
"""


def reference() -> str:
    with tempfile.TemporaryDirectory() as empty:
        definitions = Library.open(empty).rules()
    public = [each for each in definitions if each.kind in ("input", "relation", "type") and not each.hidden]
    sections = [INTRODUCTION]
    for file, group in groupby(in_reading_order(public), lambda each: each.file):
        sections.append(f"## [{Path(file).stem}](../{file})\n\n{''.join(map(item_of, group))}")
    return "\n".join(sections)


def item_of(definition: Definition) -> str:
    item = f"- `{definition.signature}`: {definition.doc}"
    if isinstance(values := definition.value, tuple):
        item = f"- The type `{definition.name}` is one of {', '.join(f'`{each}`' for each in values)}. {definition.doc}"
    return textwrap.fill(item, 120, subsequent_indent="  ", break_on_hyphens=False) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
