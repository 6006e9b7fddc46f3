"""The first screen."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from skilllog import Library
from skilllog.dsl import plural
from skilllog.render import line

from ..interpreter import highlighted


def welcome_lines(library: Library, starters: Sequence[tuple[str, str]], width: int) -> Iterator[Text]:
    roots = ", ".join(str(root.resolve() if str(root) == "." else root) for root in library.roots)
    others = f" and {plural(len(library.parts), 'other part')}" if library.parts else ""
    yield line(("skilllog", "bold"), f"  {plural(len(library.skills), 'skill')}{others} in {roots}")
    if not library.skills and not others:
        yield line(("A skill is a folder with a SKILL.md, and -L names a library. Rules work without any.", "yellow"))
    yield line()
    yield line("Try one of these; the up arrow brings them to the prompt.")
    for query, about in starters:
        typed, remark = line("  ") + highlighted(query), line((f"  # {about}", "dim"))
        yield from [typed + remark] if typed.cell_len + remark.cell_len <= width else [typed, line("  ") + remark]
    yield line()
    yield line(("`enforce NAME` saves the last query as a rule that `skilllog check` enforces.", "dim"))
    yield line(("Tab completes, `list` shows the relations, `help` the rest. Ctrl-D leaves.", "dim"))
