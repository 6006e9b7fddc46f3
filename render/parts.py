"""One agent, command, plugin or other part: what it is, and what it is joined to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from rich.text import Text

from skilllog.engine.views import PartDetails, Reference

from .findings import finding_parts
from .text import heading, line, paragraph, some_of

_SHOWN_ABOVE = ("name", "description")
_MAX_PLACES = 3
_MAX_LINKS = 40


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
