"""The test requests that went wrong, by the skill that took them."""

from collections import defaultdict
from collections.abc import Iterator

from rich.text import Text

from skilllog.dsl import plural
from skilllog.engine.routing import EvalCase, Evaluation

from .text import line

_Title = tuple[str | tuple[str, str], ...]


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
