"""Impacts, selections and rewrites as text."""

from collections.abc import Iterator

from rich.text import Text

from skilllog import Impact, Rewrite, Selection, plural, printable

from .parts import named_by_links
from .text import line, prose_mark, some_of

_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_LEFTOVERS_SHOWN = 20


def impact_lines(impact: Impact) -> Iterator[Text]:
    sections = {
        "Breaks": [(each.skill, f"depends on {each.via}{prose_mark(each.from_prose)}") for each in impact.broken],
        "Dangles": [
            (each.skill, f"{each.how}, at {each.origin}{prose_mark(each.from_prose)}") for each in impact.dangling
        ],
        "Loses its only producer": [(each.skill, f"takes {each.type}") for each in impact.starved],
    }
    if not (any(sections.values()) or impact.named_by):
        yield line(f"Nothing breaks or dangles without {impact.skill}.")
    for title, entries in sections.items():
        if entries:
            yield line((f"{title} ({len(entries):,})", "bold"))
        for skill, how in entries:
            yield line(f"  {skill}  ", (how, "dim"))
    if links := named_by_links(impact.named_by, impact.skill):
        yield line((f"Named by ({len(links):,})", "bold"))
        yield from (link.text for link in links)
    if impact.takes_along:
        yield line((f"Goes with it ({len(impact.takes_along):,})", "bold"))
        yield line("  ", some_of(impact.takes_along))
    if impact.namesakes:
        yield line((f"This is for {impact.skill}, which shares its name with {some_of(impact.namesakes, 5)}.", "dim"))


def selection_lines(selection: Selection) -> Iterator[Text]:
    for each in selection.skills:
        needed = f"  needed by {', '.join(each.needed_by)}" if each.needed_by else ""
        yield line(each.id, (needed + prose_mark(each.from_prose), "dim"))
    for agent in selection.agents:
        yield line(f"agent {agent.name}", (f"  needed by {', '.join(agent.needed_by)}", "dim"))
    for dropped in selection.dropped:
        yield line(("left out: ", "bold yellow"), f"{dropped.id}: {dropped.reason}")
    for need in selection.given_up:
        yield line(("given up: ", "yellow"), f"{need.id}: {need.reason}", (prose_mark(True), "dim"))
    for name in selection.unmatched:
        yield line(
            ("not found: ", "yellow"),
            f"{name.skill} needs `{name.written}`, a tool, an agent or a skill that is missing",
        )
    for missing in selection.missing:
        yield line(
            ("incomplete: ", "bold red"), f"{missing.skill} depends on `{missing.written}`, which fits no one skill"
        )


def selection_summary(selection: Selection) -> str:
    budget = "" if selection.budget is None else f" of {selection.budget:,}"
    copied = f"; copied to {selection.out}" if selection.out else ""
    total = f"{plural(len(selection.skills), 'skill')}, {selection.size:,}{budget} characters of catalogue{copied}"
    total += f", with {plural(len(selection.carried), 'file')} from outside their folders" if selection.carried else ""
    notes = [*(f"not copied: {each}" for each in selection.not_copied), *(f"to mend: {e}" for e in selection.to_mend)]
    if selection.out and selection.agents:
        notes.append(f"the agents are in {selection.out / 'agents'}; a client loads them from its own folder of agents")
    return "\n".join([*map(printable, notes), total])


def rewrite_lines(rewrite: Rewrite) -> Iterator[Text]:
    for file in rewrite.files:
        for text in file.diff.removesuffix("\n").split("\n"):
            yield Text(printable(text.removesuffix("\r"), keep="\t"), _DIFF_STYLES.get(text[:1], ""))
    for link in rewrite.links:
        yield line((f"relink {link.path} -> {link.target}", "bold"))
    if rewrite.move:
        yield line((f"move {rewrite.move.path} -> {rewrite.move.target}", "bold"))


def rewrite_summary(rewrite: Rewrite) -> str:
    lines = [printable(f"left as it is: {each}") for each in rewrite.leftovers[:_LEFTOVERS_SHOWN]]
    if more := rewrite.leftovers[_LEFTOVERS_SHOWN:]:
        lines.append(f"and {len(more):,} more, which --format json lists")
    if not (rewrite.files or rewrite.move):
        return "\n".join([*lines, "nothing to change"])
    parts = (plural(len(rewrite.files), "file") if rewrite.files else "", "a folder's name" if rewrite.move else "")
    changes = " and ".join(filter(None, parts))
    return "\n".join([*lines, f"changed {changes}" if rewrite.written else f"--write would change {changes}"])
