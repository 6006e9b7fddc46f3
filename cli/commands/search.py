"""`search`, `suggest` and `eval`."""

from collections.abc import Sequence
from pathlib import Path
from types import NoneType
from typing import Annotated, Any

from skilllog import Library, render
from skilllog.dsl import BadInput, plural
from skilllog.engine import routing

from ..output import answer_batch
from . import FAILED, Arg, Context, Reply
from .context import LlmModel, LlmUrl, endpoint_of


def search(
    context: Context,
    text: Annotated[str | None, Arg("TEXT", "The task, in words.", is_text=True)] = None,
    k: Annotated[int, Arg("-k N", "How many matches.", minimum=1)] = 5,
    depth: Annotated[int, Arg("--depth N", "How many edges away a neighbour may be.", minimum=0)] = 2,
    budget: Annotated[int | None, Arg("--budget N", "The most tokens in the bundle.", minimum=1)] = None,
    batch: Annotated[bool, Arg("--batch", 'Answer a {"query": ...} on each line of input.', in_repl=False)] = False,
) -> Reply:
    """Find the skills for a task, with all that they need."""
    if batch == (text is not None):
        raise BadInput(
            "give the text to search for" if context.is_repl else "give either the text to search for or --batch"
        )
    library = context.open()
    if text is None:
        library.session.graph.require_skills()
        nothing = vars(routing.SearchResult([], [], [], [], [], {}, None))
        answer_batch(lambda request: _answer(library, request, k, depth, budget), nothing)
        return Reply(warnings=[library.session.matching.notice])
    result = library.search(text, k, depth, budget=budget)
    return Reply(data=result, lines=render.search_lines(result, context.width), warnings=[result.notice])


def suggest(
    context: Context,
    skills: Annotated[Sequence[str], Arg("SKILL", "Keep only the pairs that touch these skills.")] = (),
    apply: Annotated[bool, Arg("--apply", "Log the observed edges, and those that a model types.")] = False,
    task: Annotated[str | None, Arg("--task ID", "The name of that task.")] = None,
    llm_url: LlmUrl = None,
    llm_model: LlmModel = None,
    workers: Annotated[int, Arg("--workers N", "Requests to the model at once.", minimum=1, maximum=64)] = 4,
) -> Reply:
    """List pairs of skills that may deserve an edge."""
    endpoint = endpoint_of(llm_url, llm_model)
    library = context.open()
    found = library.suggest(skills or None, endpoint=endpoint, workers=workers)
    told = [
        library.session.matching.notice,
        f"{plural(len(found), 'pair')}, {sum(each.type is not None for each in found):,} typed",
    ]
    if apply:
        # A reading is a guess, which `review` confirms.
        applied = library.apply_suggestions([each for each in found if endpoint or each.observed], task=task)
        for refusal in applied.refused:
            first = refusal.violations[0]
            told.append(f"refused: {refusal.entries[0].summary}: {first.message} [{first.rule}]")
        undo = f"; `skilllog rollback --task {applied.task} --reason ...` undoes them" if applied.entries else ""
        told.append(f"added {plural(len(applied.entries), 'edge')}{undo}")
    return Reply(data=found, lines=render.suggestion_lines(found, context.width), warnings=told)


def eval_(
    context: Context,
    files: Annotated[
        Sequence[Path], Arg("FILE", 'Lines of {"query", "skill"}. By default, each evals/evals.json.')
    ] = (),
    skills: Annotated[Sequence[str], Arg("--skill NAME", "Run only its requests. May repeat.")] = (),
    k: Annotated[int, Arg("-k N", "Pass a skill that is among this many matches.", minimum=1)] = 1,
    fail_under: Annotated[
        float, Arg("--fail-under SHARE", "Exit 1 if less than this share passes.", minimum=0, maximum=1)
    ] = 1.0,
) -> Reply:
    """Run test requests through search, to see who takes whose."""
    library = context.open()
    result = library.eval(files, skills=skills, k=k)
    return Reply(
        data=result,
        lines=render.evaluation_lines(result, context.width),
        warnings=[*result.notes, library.session.matching.notice],
        status=FAILED * (result.score < fail_under),
    )


def _answer(
    library: Library, request: dict[str, Any], k: int, depth: int, budget: int | None
) -> "routing.SearchResult":
    text, k, depth = request.get("query"), request.get("k", k), request.get("depth", depth)
    budget = request.get("budget", budget)
    if not isinstance(text, str) or type(k) is not int or type(depth) is not int or type(budget) not in (int, NoneType):
        raise BadInput("a request has text as its `query`, and may have whole numbers as `k`, `depth` and `budget`")
    return library.search(text, k, depth, budget=budget)
