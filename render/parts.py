"""One agent, command, plugin or other part: what it is, and what it is joined to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rich.text import Text

from skilllog import PartDetails, Reference

from .findings import finding_lines
from .text import heading, line, paragraph, some_of

_SHOWN_ABOVE = ("name", "description")
_MOST_PLACES = 3
_MOST_LINKS = 40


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
        yield from (line("  ") + each for finding in part.findings for each in finding_lines(finding, part.root))
    if body and part.body:
        yield line()
        yield from paragraph(part.body.strip("\n"))


def front_matter_lines(fields: Iterable[tuple[str, str, int]]) -> Iterator[Text]:
    if shown := [line(f"  {key}: ", value) for key, value, _ in fields if key not in _SHOWN_ABOVE]:
        yield from heading("Front matter")
        yield from shown


def part_title(part: PartDetails) -> Text:
    place = part.file + f":{part.line}" * (part.line > 1)
    about = [part.kind, *[place] * (part.name != part.file), *[f"in the plugin {part.plugin}"] * bool(part.plugin)]
    return line((part.name, "bold"), (f"  {', '.join(about)}", "dim"))


def part_sections(part: PartDetails) -> dict[str, list[Link]]:
    """The other parts that a part is joined to, by the title of each list that has any."""
    own = (part.id, part.file)
    copied = {file for each in part.copies for file in (each.file, each.original)}
    sections = {
        "Refers to": _grouped((each.target, _place(each, part.id)) for each in part.refers_to),
        "Named by": named_by_links(part.named_by, part.id),
        "Copy of": [_link(each.original, each.why) for each in part.copies if each.file in own],
        "Copies": [_link(each.file, each.why) for each in part.copies if each.file not in own],
        "Has the same name": [_link(each) for each in part.namesakes if each not in copied],
        "Ships": [_link(each) for each in part.ships],
    }
    return {title: links for title, links in sections.items() if links}


def named_by_links(references: Sequence[Reference], part_id: str) -> list[Link]:
    """One link for each source. Where it names some other part than this, that is said."""
    return _grouped(
        (each.source, f"{each.target} at " * (each.target != part_id) + _place(each, each.source))
        for each in references
    )


def section_lines(title: str, links: Sequence[Link]) -> Iterator[Text]:
    if links:
        yield from heading(f"{title} ({len(links):,})")
        yield from (link.text for link in links[:_MOST_LINKS])
    if more := links[_MOST_LINKS:]:
        yield line((f"  and {len(more):,} more", "dim"))


def _place(reference: Reference, known_file: str) -> str:
    return f"line {reference.line}" if reference.file == known_file else f"{reference.file}:{reference.line}"


def _grouped(places: Iterable[tuple[str, str]]) -> list[Link]:
    by_part = defaultdict(list)
    for part_id, place in places:
        by_part[part_id].append(place)
    return [_link(part_id, some_of(found, _MOST_PLACES)) for part_id, found in by_part.items()]


def _link(part_id: str, about: str = "") -> Link:
    return Link(part_id, line(f"  {part_id}", (about and f"  {about}", "dim")))
