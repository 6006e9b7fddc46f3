"""The channels of a search, and suggested edges."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from skilllog.dsl import plural
from skilllog.engine.routing import SearchResult
from skilllog.engine.search import Suggestion

from .tables import columns
from .text import heading, line, prose_mark


def search_lines(result: SearchResult, width: int | None = None) -> Iterator[Text]:
    title = "Matches" if result.fits else "Nothing fits well; these are the nearest"
    yield line((title if result.matches else "No matches", "bold"))
    for match in result.matches:
        yield line("  ", (match.id, "cyan"), (f"  {match.path}  {match.score:.2f}  fit {match.fit:.2f}", "dim"))
        if match.description:
            about = line("      ", " ".join(match.description.split()))
            about.truncate(width or 160, overflow="ellipsis")
            yield about
    yield from _bundle_lines(result)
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


def _bundle_lines(result: SearchResult) -> Iterator[Text]:
    if result.bundle:
        yield from heading(f"Bundle: {plural(sum(each.tokens for each in result.bundle), 'token')}")
        yield from (line("  ", (each.id, "cyan"), (f"  {each.reason}", "dim")) for each in result.bundle)
    if result.left_out:
        yield from heading("Left out of the bundle")
        yield from (line("  ", each.id, (f"  {each.reason}", "dim")) for each in result.left_out)


def suggestion_lines(suggestions: Sequence[Suggestion], width: int | None = None) -> Iterator[Text]:
    rows = [(each.source, each.type or "?", each.target, f"{each.score:.2f}", each.reason) for each in suggestions]
    return columns(("source", "type", "target", "score", "reason"), rows, width)
