"""`search` and `suggest`."""

from types import NoneType
from typing import Annotated, Any

import typer

from skilllog import BadInput, Library, SearchResult, plural
from skilllog.render import search_lines, suggestion_lines

from ..batch import answer_batch
from ..endpoint import LlmModel, LlmUrl, endpoint_of
from ..options import Format, OpenOptions, with_options
from ..output import emit, tell, terminal_width

commands = typer.Typer()

_NOTHING = SearchResult([], [], [], [], [], {}, None)


@commands.command()
@with_options
def search(
    options: OpenOptions,
    text: Annotated[list[str] | None, typer.Argument(help="The task, in words.")] = None,
    k: Annotated[int, typer.Option("-k", metavar="N", min=1, help="How many matches.")] = 5,
    depth: Annotated[int, typer.Option(metavar="N", min=0, help="How many edges away a neighbour may be.")] = 2,
    budget: Annotated[int | None, typer.Option(metavar="N", min=1, help="The most tokens in the bundle.")] = None,
    batch: Annotated[bool, typer.Option("--batch", help='Answer a {"query": ...} on each line of input.')] = False,
    form: Format = "text",
) -> None:
    """Find the skills for a task, with all that they need, or learn that none fits."""
    if batch == bool(text):
        raise BadInput("give either the text to search for or --batch")
    library = options.library()
    if batch:
        library.require_skills()
        answer_batch(lambda request: _answer(library, request, k, depth, budget), vars(_NOTHING))
        tell(library.model_notice)
    else:
        result = library.search(" ".join(text or ()), k, depth, budget=budget)
        emit(form, result, search_lines(result, terminal_width()))
        tell(result.notice)


@commands.command()
@with_options
def suggest(
    options: OpenOptions,
    skills: Annotated[list[str] | None, typer.Argument(help="Keep only the pairs that touch these skills.")] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Log the typed edges that pass, as one task.")] = False,
    task: Annotated[str | None, typer.Option(metavar="ID", help="The name of that task.")] = None,
    llm_url: LlmUrl = None,
    llm_model: LlmModel = None,
    workers: Annotated[int, typer.Option(metavar="N", min=1, max=64, help="Requests to the model at once.")] = 4,
    form: Format = "text",
) -> None:
    """List pairs of skills that may deserve an edge."""
    endpoint = endpoint_of(llm_url, llm_model)
    if apply and not endpoint:
        raise BadInput("--apply needs --llm-url and --llm-model, since only the types that a model gives are logged")
    library = options.library()
    found = library.suggest(skills or None, endpoint=endpoint, workers=workers)
    applied = library.apply_suggestions(found, task=task) if apply else None
    emit(form, found, suggestion_lines(found, terminal_width()))
    tell(library.model_notice)
    tell(f"{plural(len(found), 'pair')}, {sum(each.type is not None for each in found):,} typed")
    for refusal in applied.refused if applied else ():
        tell(f"refused: {refusal.entries[0].summary}: {refusal.violations[0].message} [{refusal.violations[0].rule}]")
    if applied:
        undo = f"; `skilllog rollback --task {applied.task} --reason ...` undoes them" if applied.entries else ""
        tell(f"added {plural(len(applied.entries), 'edge')}{undo}")


def _answer(library: Library, request: dict[str, Any], k: int, depth: int, budget: int | None) -> SearchResult:
    text, k, depth = request.get("query"), request.get("k", k), request.get("depth", depth)
    budget = request.get("budget", budget)
    if not isinstance(text, str) or type(k) is not int or type(depth) is not int or type(budget) not in (int, NoneType):
        raise BadInput("a request has text as its `query`, and may have whole numbers as `k`, `depth` and `budget`")
    return library.search(text, k, depth, budget=budget)
