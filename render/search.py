"""What a search found, the pairs that `suggest` lists, and the test requests that went wrong."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rich.text import Text

from skilllog.dsl import plural
from skilllog.engine.routing import EvalCase, Evaluation, SearchResult
from skilllog.engine.search import Suggestion

from .tables import columns
from .text import heading, line, prose_mark

_Title = tuple[str | tuple[str, str], ...]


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


def evaluation_lines(evaluation: Evaluation, width: int | None = None) -> Iterator[Text]:
    groups: dict[_Title, list[EvalCase]] = defaultdict(list)
    for case in evaluation.cases:
        if not case.passed:
            groups[_title(case)].append(case)
    for title, cases in sorted(groups.items(), key=lambda group: -len(group[1])):
        yield line(*title, (f"  {plural(len(cases), 'request')}", "dim"))
        for case in cases:
            query = line("  ", " ".join(case.query.split()))
            query.truncate(width or 160, overflow="ellipsis")
            yield query
            rank = f"; {case.skill} is number {case.rank}" if case.rank and case.rank > 1 else ""
            yield line((f"    {case.origin}{rank}", "dim"))
    yield line((f"{evaluation.passed:,} of {len(evaluation.cases):,} passed ({evaluation.score:.1%})", "bold"))


def _title(case: EvalCase) -> _Title:
    if not case.should_match:
        return (case.skill or case.found or "", "red"), " takes what is not for it"
    if case.found is None:
        return "nothing is found for ", (case.skill or "", "cyan")
    return (case.found, "red"), " takes from ", (case.skill or "", "cyan")
