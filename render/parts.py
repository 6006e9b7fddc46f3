"""One skill, agent, command, plugin or other part: what it is, and what it is joined to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from rich.text import Text

from skilllog.engine.exchange import ToolChange
from skilllog.engine.repository import Contract, Field, Slot, SlotDetail
from skilllog.engine.views import PartDetails, Reference
from skilllog.operations import SkillDetails

from .edits import edge_line, log_lines
from .findings import finding_parts
from .text import Lines, first_of, line, paragraph, section_lines, some_of, wrap_lines

_MAX_ADDED = 20

_CONFIRMED = "  confirmed"
_SHOWN_ABOVE = ("name", "description")
_MAX_PLACES = 3
_MAX_LINKS = 40


def details_lines(part: SkillDetails | PartDetails, *, body: bool = False, width: int | None = None) -> Lines:
    if isinstance(part, SkillDetails):
        title, sections = line((part.id, "bold"), (f"  {part.file}", "dim")), _skill_sections(part)
        description = part.description or "(no description)"
    else:
        title = _part_title(part)
        sections = _part_sections(part)
        description = part.description or ""
    lines = [title, *(paragraph(description) if description else ())]
    lines += section_lines({"Front matter": field_lines(part.fields), **sections})
    if body and part.body:
        lines += [line(), *paragraph(part.body.strip("\n"))]
    return wrap_lines(lines, width) if width else lines


def field_lines(fields: Iterable[Field]) -> Lines:
    return (line(f"  {key}: ", value) for key, value, _ in fields if key not in _SHOWN_ABOVE)


def _skill_sections(skill: SkillDetails) -> dict[str, Lines]:
    def names(ids: Sequence[str]) -> Lines:
        return [line("  ", some_of(ids))] if ids else []

    return {
        "Contract": (line(f"  {key}: ", text) for key, text in contract_parts(skill.contract))
        if skill.contract
        else (),
        "Edges": (edge_line(edge, "  ") for edge in skill.edges),
        "Declared, but removed by the log": (edge_line(edge, "  ") for edge in skill.overridden),
        "Read from prose": _reading_lines(skill),
        "Mentions": names(skill.mentions),
        "Mentioned by": names(skill.mentioned_by),
        **_counted({"Named by": named_by_lines(skill.named_by, skill.id)}),
        "Has the same name": names(skill.namesakes),
        "History": log_lines(skill.history, "  "),
    }


def _reading_lines(skill: SkillDetails) -> Iterator[Text]:
    for edge in skill.prose_edges:
        yield edge_line(edge, "  ") + line((_CONFIRMED if edge.confirmed else "", "green"))
        if edge.sentence:
            yield line((f"    {edge.sentence}", "dim"))
    for each in skill.file_uses:
        mark = _CONFIRMED if each.confirmed else ""
        yield line((f"  {each.use} ", "cyan"), each.path, (f"  [{each.origin}]", "dim"), (mark, "green"))


def contract_parts(contract: Contract) -> Iterator[tuple[str, str]]:
    """Each key that the contract has, with its value in words."""
    if contract.goal is not None:
        yield "goal", contract.goal
    if contract.effect is not None:
        yield "effect", contract.effect
    details: dict[tuple[str, str], SlotDetail] = {(each.side, each.slot): each for each in contract.details}
    for key, slots in (("inputs", contract.inputs), ("outputs", contract.outputs)):
        if slots is not None:
            yield key, ", ".join(_slot_text(slot, details.get((key, slot.name))) for slot in slots) or "none"
    if contract.operation is not None:
        yield "operation", "; ".join(" ".join(step.words) for step in contract.operation) or "none"
    for key in ("params", "requires", "adds", "removes", "validators", "failure_modes", "wants"):
        if (entries := getattr(contract, key)) is not None:
            yield key, "; ".join(entry.text for entry in entries) or "none"


def _slot_text(slot: Slot, detail: SlotDetail | None) -> str:
    text = f"{slot.name}: {slot.type}" + ("" if slot.format == "*" else f"/{slot.format}")
    if detail is None:
        return text
    remarks = {
        "list": detail.list,
        "optional": detail.optional,
        f"default {detail.default}": detail.default is not None,
        f"always {detail.value}": detail.value is not None,
        " | ".join(detail.enum): bool(detail.enum),
    }
    said = "; ".join(remark for remark, holds in remarks.items() if holds)
    return f"{text} ({said})" if said else text


def tool_change_lines(changes: Sequence[ToolChange]) -> Iterator[Text]:
    """What an import did to each tool. New tools are listed only where there are few."""
    are_few = sum(each.change == "added" for each in changes) <= _MAX_ADDED
    for each in changes:
        if each.change != "added" or are_few:
            details = ["its folder is left for you to delete"] if each.change == "gone" else each.details
            yield line((f"{each.change:8}", "cyan"), each.skill, (f"  {', '.join(details)}" if details else "", "dim"))
        if each.kept:
            yield line(" " * 8, ("your edit is kept in place of the source's: ", "yellow"), ", ".join(each.kept))


def _part_title(part: PartDetails) -> Text:
    place = f"{part.file}:{part.line}" if part.line > 1 else part.file
    plugin = f"in the plugin {part.plugin}" if part.plugin and part.kind != "marketplace" else ""
    about = filter(None, [part.kind, place if part.name != part.file else "", plugin])
    return line((part.name, "bold"), (f"  {', '.join(about)}", "dim"))


def _part_sections(part: PartDetails) -> dict[str, Lines]:
    own = (part.id, part.file)
    copied = {file for each in part.copies for file in (each.file, each.original)}
    links = {
        "Refers to": [_link(target, places) for (_, target), places in _places(part.refers_to).items()],
        "Named by": named_by_lines(part.named_by, part.id),
        "Copy of": [_link(each.original, each.why) for each in part.copies if each.file in own],
        "Copies": [_link(each.file, each.why) for each in part.copies if each.file not in own],
        "Has the same name": [_link(each) for each in part.namesakes if each not in copied],
        "Ships": [_link(each) for each in part.ships],
    }
    findings = (line("  ", *each) for finding in part.findings for each in finding_parts(finding, part.root))
    return _counted(links) | {"Findings": findings}


def named_by_lines(references: Sequence[Reference], part_id: str) -> list[Text]:
    """One line for each source. Where it names some other part than this, that is said."""
    return [
        _link(source, places if target == part_id else f"names {target} at {places}")
        for (source, target), places in _places(references).items()
    ]


def _counted(sections: dict[str, list[Text]]) -> dict[str, Lines]:
    """The sections cut short, with their lengths in their titles."""
    return {
        f"{title} ({len(lines):,})": first_of(lines, _MAX_LINKS, lambda each: [each], "  ")
        for title, lines in sections.items()
    }


def _places(references: Iterable[Reference]) -> dict[tuple[str, str], str]:
    """Where each source names each target, in words. A source that is a file is not named again."""
    places: dict[tuple[str, str], list[str]] = defaultdict(list)
    for (source, target, file), group in groupby(references, attrgetter("source", "target", "file")):
        first, *others = (str(each.line) for each in group)
        lead = f"{file}:" if file != source else "lines " if others else "line "
        places[source, target] += [lead + first, *others]
    return {pair: some_of(found, _MAX_PLACES) for pair, found in places.items()}


def _link(part_id: str, about: str = "") -> Text:
    return line(f"  {part_id}", (about and f"  {about}", "dim"))
