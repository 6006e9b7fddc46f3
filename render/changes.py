"""Changes to a library: what a commit changed, what a removal would break, and selections and rewrites."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from operator import attrgetter
from textwrap import shorten
from typing import TYPE_CHECKING

from rich.text import Text

from skilllog.dsl import plural
from skilllog.engine.printing import printable
from skilllog.engine.refactoring import Adoption, Impact, Leftover, Loss, Rewrite, Selection

from .parts import named_by_lines
from .tables import columns
from .text import line, prose_mark, some_of

if TYPE_CHECKING:
    from skilllog.engine.changes import Diff

_STYLES = {"added": "green", "removed": "red", "renamed": "yellow", "moved": "yellow", "edited": "blue"}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_LEFTOVERS_SHOWN = 20
_LINES_SHOWN = 8
_LOSSES_SHOWN = 15
_SENTENCE_SHOWN = 100


def diff_lines(diff: Diff) -> Iterator[Text]:
    for part in diff.parts:
        was = {"renamed": f", was {part.old_name}", "moved": f", was at {part.old_path}"}.get(part.change, "")
        yield line(
            _change(part.change), f"{part.kind} ", (part.id, "bold"), was, (" (copy)" if part.is_copy else "", "dim")
        )
    for edge in diff.edges:
        origin = " (prose)" if edge.is_typed_by_prose else ""
        yield line(_change(edge.change), f"edge {edge.source} {edge.type} {edge.target}", (origin, "dim"))
    by_cause = defaultdict(list)
    for each in diff.reached:
        by_cause[each.cause].append(each.id if each.via == each.cause else f"{each.id} (through {each.via})")
    for cause, reached in sorted(by_cause.items()):
        yield line((cause, "bold"), f" reaches {', '.join(reached)}")


def _change(change: str) -> tuple[str, str]:
    return f"{change:<8}", _STYLES[change]


def impact_lines(impact: Impact) -> Iterator[Text]:
    sections = {
        "Breaks": [(each.skill, f"depends on {each.via}{prose_mark(each.from_prose)}") for each in impact.broken],
        "Dangles": list(_dangling_by_file(impact)),
        "Loses its only producer": [
            (each.skill, f"takes {each.type}{prose_mark(each.from_prose)}") for each in impact.starved
        ],
    }
    if not (any(sections.values()) or impact.named_by):
        yield line(f"Nothing breaks or dangles without {impact.skill}.")
    for title, entries in sections.items():
        if entries:
            yield line((f"{title} ({len(entries):,})", "bold"))
        for skill, how in entries:
            yield line(f"  {skill}  ", (how, "dim"))
    if links := named_by_lines(impact.named_by, impact.skill):
        yield line((f"Named by ({len(links):,})", "bold"))
        yield from links
    if impact.takes_along:
        yield line((f"Goes with it ({len(impact.takes_along):,})", "bold"))
        yield line("  ", some_of(impact.takes_along))
    if impact.namesakes:
        yield line((f"This is for {impact.skill}, which shares its name with {some_of(impact.namesakes, 5)}.", "dim"))


def _dangling_by_file(impact: Impact) -> Iterator[tuple[str, str]]:
    """An entry for each reference, but one for all of a skill's mentions, which may be dozens."""
    for (skill, how), group in groupby(impact.dangling, attrgetter("skill", "how")):
        origins = [each.origin for each in group]
        if how == "mentions":
            origins = [", ".join([origins[0], *(each.rpartition(":")[2] for each in origins[1:])])]
        yield from ((skill, f"{how}, at {origin}") for origin in origins)


def loss_lines(losses: Sequence[Loss]) -> Iterator[Text]:
    if not losses:
        yield line("Nothing needs or names any skill.")
        return
    rows = [(f"{each.broken:,}", f"{each.named_by:,}", each.skill) for each in losses[:_LOSSES_SHOWN]]
    yield from columns(("Skills broken", "Named by", "Skill that goes"), rows)
    more = f"{len(losses) - len(rows):,} more are in `--format json`. " if len(losses) > len(rows) else ""
    yield line((f"{more}`impact SKILL` lists what breaks, and why.", "dim"))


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
    for move in filter(None, (*rewrite.other_moves, rewrite.move)):
        yield line((f"move {move.path} -> {move.target}", "bold"))


def rewrite_summary(rewrite: Rewrite) -> str:
    lines = list(map(printable, _left_alone(rewrite.left_alone)))
    if not (rewrite.files or rewrite.move):
        return "\n".join([*lines, "nothing to change"])
    moves = f"{len(rewrite.other_moves) + 1:,} folders' names" if rewrite.other_moves else "a folder's name"
    parts = (plural(len(rewrite.files), "file") if rewrite.files else "", moves if rewrite.move else "")
    changes = " and ".join(filter(None, parts))
    return "\n".join([*lines, f"changed {changes}" if rewrite.written else f"--write would change {changes}"])


def _left_alone(places: Iterable[Leftover]) -> Iterator[str]:
    """A heading for each reason, and under it a line for each file."""
    groups: dict[str, dict[str, list[str]]] = {}
    for each in places:
        groups.setdefault(each.message, {}).setdefault(each.path, []).extend([str(each.line)] if each.line else [])
    for message, files in sorted(groups.items()):
        yield f"left as it is, since {message}:"
        for path, lines in islice(files.items(), _LEFTOVERS_SHOWN):
            more = f" and {plural(len(lines) - _LINES_SHOWN, 'more line')}" if lines[_LINES_SHOWN:] else ""
            yield f"  {path}:{', '.join(lines[:_LINES_SHOWN])}{more}" if lines else f"  {path}"
        if len(files) > _LEFTOVERS_SHOWN:
            yield f"  and {plural(len(files) - _LEFTOVERS_SHOWN, 'more file')}, which --format json lists"


def adoption_lines(adoption: Adoption) -> Iterator[Text]:
    return rewrite_lines(Rewrite(adoption.files))


def adoption_summary(adoption: Adoption) -> str:
    """Each edge with the words or the entry that it comes from, so that the diff can be reviewed."""
    lines = []
    for each in adoption.adopted:
        said = f": {shorten(each.sentence, _SENTENCE_SHOWN, placeholder='...')}" if each.sentence else ""
        lines.append(f"{each}, from {each.place}{said}")
    contracts = adoption.contracts
    lines += map(str, contracts.adopted)
    lines += (f"no longer counts, unless it is confirmed first: {each}" for each in contracts.displaced)
    lines += (f"refused: {each}: {each.message}" for each in adoption.refused)
    lines += (f"refused: {each}: {each.message}" for each in contracts.refused)
    if unconfirmed := sum(each.reason == "unconfirmed" for each in adoption.skipped):
        lines.append(
            f"{plural(unconfirmed, 'edge')} only read from prose: confirm in `skilllog review --all`, or use --edge"
        )
    if skipped := len(adoption.skipped) - unconfirmed:
        lines.append(f"skipped {plural(skipped, 'edge')}, which --format json lists with the reasons")
    paths = f" and {plural(len(contracts.adopted), 'path')}" if contracts.adopted else ""
    total = f"{plural(len(adoption.adopted), 'edge')}{paths} in {plural(len(adoption.files), 'file')}"
    verb = "declared" if adoption.written else "--write would declare"
    return "\n".join(map(printable, [*lines, f"{verb} {total}" if adoption.files else "nothing to adopt"]))
