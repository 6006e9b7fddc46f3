"""The channels of a search, and suggested edges."""

from collections.abc import Iterator, Mapping, Sequence

from rich.text import Text

from skilllog import SearchResult, Skill, Suggestion

from .tables import columns
from .text import heading, line, prose_mark


def search_lines(result: SearchResult, skills: Mapping[str, Skill], width: int | None = None) -> Iterator[Text]:
    yield line(("Matches" if result.matches else "No matches", "bold"))
    for match in result.matches:
        yield line("  ", (match.id, "cyan"), (f"  {match.path}  {match.score:.2f}", "dim"))
        if description := skills[match.id].description:
            about = line("      ", " ".join(description.split()))
            about.truncate(width or 160, overflow="ellipsis")
            yield about
    sections = {
        "edges": [line("  ", str(edge)) for edge in result.edges]
        + [line("  ", str(edge), (prose_mark(True), "dim")) for edge in result.prose_edges],
        "neighbors": [
            line("  ", (each.id, "cyan"), (f"  {', '.join(map(str, each.via))}{prose_mark(each.from_prose)}", "dim"))
            for each in result.neighbors
        ],
        "conflicts": [
            line("  ", (each.id, "red"), (f"  conflicts with {each.match}", "dim")) for each in result.conflicts
        ],
        "mentions": [line("  ", each.id, (f"  named in the text of {each.match}", "dim")) for each in result.mentions],
    }
    for name, lines in sections.items():
        if lines:
            yield from heading("Between the matches" if name == "edges" else name.capitalize())
            yield from lines
        if more := result.omitted.get(name):
            yield line((f"  and {more:,} more", "dim"))


def suggestion_lines(suggestions: Sequence[Suggestion], width: int | None = None) -> Iterator[Text]:
    rows = [(each.source, each.type or "?", each.target, f"{each.score:.2f}", each.reason) for each in suggestions]
    return columns(("source", "type", "target", "score", "reason"), rows, width)
