"""Writes reference.md from the bundled packs: `python docs/make_reference.py`."""

import tempfile
from itertools import groupby
from pathlib import Path

from skilllog import Definition, Library, as_literal

PAGE = Path(__file__).with_name("reference.md")
INTRODUCTION = """\
# Relations, invariants and params

`python docs/make_reference.py` writes this page from the packs. All of them are loaded over every library.
`skilllog rules NAME` shows a definition with its rules, and `skilllog rules --all` lists the packs' helpers too. An
`input` is filled by skilllog, and for an invariant the kind is its severity.
"""


def reference() -> str:
    with tempfile.TemporaryDirectory() as empty:
        definitions = [each for each in Library.open(empty).rules() if not each.hidden]
    sections = [INTRODUCTION]
    for file, group in groupby(definitions, lambda each: each.file):
        rows = "".join(map(row_of, group))
        sections.append(f"## [{Path(file).stem}](../{file})\n\n| Name | Kind | Meaning |\n|---|---|---|\n{rows}")
    return "\n".join(sections)


def row_of(definition: Definition) -> str:
    name = definition.signature + ("" if definition.value is None else f" = {as_literal(definition.value)}")
    cells = f"`{name}`", definition.severity or definition.kind, definition.doc
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
