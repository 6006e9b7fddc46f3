"""`query`, `why`, `show` and `path`."""

from typing import TYPE_CHECKING, Annotated

from skilllog import operations, render
from skilllog.dsl import plural

from . import FAILED, Arg, Context, Kind, Reply

if TYPE_CHECKING:
    from skilllog import Library

PART_HELP = "The id, name or path of a skill, an agent or any other part."

Since = Annotated[
    str | None, Arg("--since REF", "Give the rules the facts on the change since this commit.", in_repl=False)
]


def query(
    context: Context,
    query: Annotated[str, Arg("QUERY", 'Conditions, as in needs("report", X).')],
    count: Annotated[bool, Arg("--count", "Give only the number of rows.")] = False,
    limit: Annotated[int | None, Arg("--limit N", "Give only the first rows.", minimum=0)] = None,
    since: Since = None,
) -> Reply:
    """List the rows that answer a query."""
    library = _library(context, since)
    if count:
        rows = library.count(query)
        return Reply(text=f"{rows}\n", warnings=() if rows else hints_for(library, query))
    table = library.table(query, limit=limit)
    if not library.skills and not library.parts:
        warnings = [f"warning: found no skill in {', '.join(map(str, library.roots))}; -L names a library"]
    else:
        warnings = [] if table.rows else hints_for(library, query)
    if context.form == "json":
        return Reply(data=table.dicts(), warnings=warnings)
    if context.form == "csv":
        return Reply(text=render.as_csv(table), warnings=warnings)
    note = plural(len(table.rows), "row") if table.columns else ""
    return Reply(lines=render.table_lines(table, context.width), note=note, warnings=warnings)


def why(
    context: Context,
    fact: Annotated[str, Arg("FACT", 'A fact, as in needs("report", "chart").', is_text=True)],
    since: Since = None,
) -> Reply:
    """Prove a fact, or show why it does not hold."""
    library = _library(context, since)
    proof = library.why(fact)
    return Reply(data=proof, lines=render.proof_lines(proof), warnings=() if proof.holds else hints_for(library, fact))


def show(
    context: Context,
    part: Annotated[str, Arg("PART", PART_HELP, Kind.PART)],
    body: Annotated[bool, Arg("--body", "Print the text of its file too.")] = False,
) -> Reply:
    """Show one skill or other part, and what it is joined to."""
    library = context.open()
    details = library.show(part)
    problems = (each for each in library.session.graph.problems if each.skill == details.id)
    note = "\n".join(f"{each.file}: {each.message}" for each in problems if each.kind == "unreadable_document")
    return Reply(data=details, lines=render.details_lines(details, body=body, width=context.width), note=note)


def path(
    context: Context,
    start: Annotated[str, Arg("FROM", PART_HELP, Kind.PART)],
    goal: Annotated[str, Arg("TO", "The part to reach.", Kind.PART)],
) -> Reply:
    """Show how two parts are linked, with the line behind each step."""
    library = context.open()
    chain, ends = library.path(start, goal), [library.part(each).id for each in (start, goal)]
    note = plural(len(chain), "step") if chain or ends[0] == ends[1] else f"nothing links {ends[0]} and {ends[1]}"
    return Reply(
        data=chain, lines=render.link_lines(chain), note=note, status=FAILED * (not chain and ends[0] != ends[1])
    )


def hints_for(library: "Library", query: str) -> list[str]:
    """The warnings that go with an empty answer, or with a fact that does not hold."""
    return [f"hint: {hint}" for hint in operations.hints(library.session, query)]


def _library(context: Context, since: str | None) -> "Library":
    library = context.open()
    return library if since is None else library.compared_with(since)
