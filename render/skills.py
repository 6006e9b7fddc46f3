"""One skill: its front matter, contract, edges and history."""

from collections.abc import Iterable, Iterator, Sequence

from rich.text import Text

from skilllog.engine.edits import ShownEdge
from skilllog.engine.exchange import ToolChange
from skilllog.engine.repository import Contract, Slot, SlotDetail
from skilllog.engine.views import MapEdge, PartDetails
from skilllog.operations import SkillDetails

from .log import entry_lines
from .parts import front_matter_lines, named_by_links, part_lines, section_lines
from .text import heading, line, paragraph, some_of
from .wrapping import wrap_lines

_MAX_ADDED = 20

_CONFIRMED = "  confirmed"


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


def edge_line(edge: ShownEdge, indent: str = "") -> Text:
    style = "red" if edge.type == "conflicts_with" else "cyan"
    return line(indent, edge.source, (f" {edge.type} ", style), edge.target, (f"  [{edge.origin}]", "dim"))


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
