"""One skill, agent, command, plugin or other part: what it is, and what it is joined to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from rich.text import Text

from skilllog.engine.exchange import ToolChange
from skilllog.engine.repository import Contract, Slot, SlotDetail
from skilllog.engine.views import MapEdge, PartDetails, Reference
from skilllog.operations import SkillDetails

from .edits import edge_line, entry_lines
from .findings import finding_parts
from .text import heading, line, paragraph, some_of, wrap_lines

_MAX_ADDED = 20

_CONFIRMED = "  confirmed"
_SHOWN_ABOVE = ("name", "description")
_MAX_PLACES = 3
_MAX_LINKS = 40


def details_lines(
    details: SkillDetails | PartDetails, *, body: bool = False, width: int | None = None
) -> Iterator[Text]:
    lines = skill_lines(details, body=body) if isinstance(details, SkillDetails) else part_lines(details, body=body)
    return wrap_lines(lines, width) if width else lines


def skill_lines(skill: SkillDetails, *, body: bool = False) -> Iterator[Text]:
    yield line((skill.id, "bold"), (f"  {skill.file}", "dim"))
    yield from paragraph(skill.description or "(no description)")
    yield from front_matter_lines(skill.fields)
    if skill.contract:
        yield from heading("Contract")
        yield from (line(f"  {key}: ", text) for key, text in contract_parts(skill.contract))
    for title, edges in (("Edges", skill.edges), ("Declared, but removed by the log", skill.overridden)):
        if edges:
            yield from heading(title)
            yield from (edge_line(edge, "  ") for edge in edges)
    if skill.prose_edges or skill.file_uses:
        yield from heading("Read from prose")
        for edge in skill.prose_edges:
            yield edge_line(edge, "  ") + line((_CONFIRMED if edge.confirmed else "", "green"))
            if edge.sentence:
                yield line((f"    {edge.sentence}", "dim"))
        for each in skill.file_uses:
            mark = _CONFIRMED if each.confirmed else ""
            yield line((f"  {each.use} ", "cyan"), each.path, (f"  [{each.origin}]", "dim"), (mark, "green"))
    for title, names in (("Mentions", skill.mentions), ("Mentioned by", skill.mentioned_by)):
        if names:
            yield from heading(title)
            yield line("  ", some_of(names))
    yield from section_lines("Named by", named_by_links(skill.named_by, skill.id))
    if skill.namesakes:
        yield from heading("Has the same name")
        yield line("  ", some_of(skill.namesakes))
    if skill.history:
        yield from heading("History")
        yield from (each for entry in skill.history for each in entry_lines(entry, "  "))
    if body:
        yield line()
        yield from paragraph(skill.body.strip("\n"))


def contract_parts(contract: Contract) -> Iterator[tuple[str, str]]:
    """Each key that the contract has, with its value in words."""
    if contract.goal is not None:
        yield "goal", contract.goal
    if contract.effect is not None:
        yield "effect", contract.effect
    details: dict[tuple[str, str], SlotDetail] = {(each.side, each.slot): each for each in contract.details}
    for key, slots in (("inputs", contract.inputs), ("outputs", contract.outputs)):
        if slots is not None:
            yield key, ", ".join(slot_text(slot) + _remarks(details.get((key, slot.name))) for slot in slots) or "none"
    if contract.operation is not None:
        yield "operation", "; ".join(" ".join(step.words) for step in contract.operation) or "none"
    for key in ("params", "requires", "adds", "removes", "validators", "failure_modes"):
        if (entries := getattr(contract, key)) is not None:
            yield key, "; ".join(entry.text for entry in entries) or "none"
    if contract.wants is not None:
        yield "wants", "; ".join(entry.text for entry in contract.wants) or "none"


def _remarks(detail: SlotDetail | None) -> str:
    if detail is None:
        return ""
    remarks = {
        "list": detail.list,
        "optional": detail.optional,
        f"default {detail.default}": detail.default is not None,
        f"always {detail.value}": detail.value is not None,
        " | ".join(detail.enum): bool(detail.enum),
    }
    said = "; ".join(remark for remark, holds in remarks.items() if holds)
    return f" ({said})" if said else ""


def tool_change_lines(changes: Sequence[ToolChange]) -> Iterator[Text]:
    """What an import did to each tool. New tools are listed only where there are few."""
    are_few = sum(each.change == "added" for each in changes) <= _MAX_ADDED
    for each in changes:
        if each.change != "added" or are_few:
            details = ["its folder is left for you to delete"] if each.change == "gone" else each.details
            yield line((f"{each.change:8}", "cyan"), each.skill, (f"  {', '.join(details)}" if details else "", "dim"))
        if each.kept:
            yield line(" " * 8, ("your edit is kept in place of the source's: ", "yellow"), ", ".join(each.kept))


def slot_text(slot: Slot) -> str:
    return f"{slot.name}: {slot.type}" + ("" if slot.format == "*" else f"/{slot.format}")


def path_lines(chain: Iterable[MapEdge]) -> Iterator[Text]:
    for edge in chain:
        yield line(
            (edge.source, "bold"), f" {edge.type} ", (edge.target, "bold"), (f"  {edge.basis}, {edge.origin}", "dim")
        )
        if edge.sentence:
            yield line(f"    {edge.sentence}")


class Link(NamedTuple):
    """A line that stands for another part."""

    id: str
    text: Text


def part_lines(part: PartDetails, *, body: bool = False) -> Iterator[Text]:
    yield part_title(part)
    yield from paragraph(part.description) if part.description else ()
    yield from front_matter_lines(part.fields)
    for title, links in part_sections(part).items():
        yield from section_lines(title, links)
    if part.findings:
        yield from heading("Findings")
        yield from (line("  ", *each) for finding in part.findings for each in finding_parts(finding, part.root))
    if body and part.body:
        yield line()
        yield from paragraph(part.body.strip("\n"))


def front_matter_lines(fields: Iterable[tuple[str, str, int]]) -> Iterator[Text]:
    if shown := [line(f"  {key}: ", value) for key, value, _ in fields if key not in _SHOWN_ABOVE]:
        yield from heading("Front matter")
        yield from shown


def part_title(part: PartDetails) -> Text:
    place = f"{part.file}:{part.line}" if part.line > 1 else part.file
    plugin = f"in the plugin {part.plugin}" if part.plugin and part.kind != "marketplace" else ""
    about = filter(None, [part.kind, place if part.name != part.file else "", plugin])
    return line((part.name, "bold"), (f"  {', '.join(about)}", "dim"))


def part_sections(part: PartDetails) -> dict[str, list[Link]]:
    """The other parts that a part is joined to, by the title of each list that has any."""
    own = (part.id, part.file)
    copied = {file for each in part.copies for file in (each.file, each.original)}
    sections = {
        "Refers to": [_link(target, places) for (_, target), places in _places(part.refers_to).items()],
        "Named by": named_by_links(part.named_by, part.id),
        "Copy of": [_link(each.original, each.why) for each in part.copies if each.file in own],
        "Copies": [_link(each.file, each.why) for each in part.copies if each.file not in own],
        "Has the same name": [_link(each) for each in part.namesakes if each not in copied],
        "Ships": [_link(each) for each in part.ships],
    }
    return {title: links for title, links in sections.items() if links}


def named_by_links(references: Sequence[Reference], part_id: str) -> list[Link]:
    """One link for each source. Where it names some other part than this, that is said."""
    return [
        _link(source, places if target == part_id else f"names {target} at {places}")
        for (source, target), places in _places(references).items()
    ]


def section_lines(title: str, links: Sequence[Link]) -> Iterator[Text]:
    if links:
        yield from heading(f"{title} ({len(links):,})")
        yield from (link.text for link in links[:_MAX_LINKS])
    if more := links[_MAX_LINKS:]:
        yield line((f"  and {len(more):,} more", "dim"))


def _places(references: Iterable[Reference]) -> dict[tuple[str, str], str]:
    """Where each source names each target, in words. A source that is a file is not named again."""
    places: dict[tuple[str, str], list[str]] = defaultdict(list)
    for (source, target, file), group in groupby(references, attrgetter("source", "target", "file")):
        first, *others = (str(each.line) for each in group)
        lead = f"{file}:" if file != source else "lines " if others else "line "
        places[source, target] += [lead + first, *others]
    return {pair: some_of(found, _MAX_PLACES) for pair, found in places.items()}


def _link(part_id: str, about: str = "") -> Link:
    return Link(part_id, line(f"  {part_id}", (about and f"  {about}", "dim")))
