"""The answers to a query, and hints where there are none."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from skilllog import dsl
from skilllog.dsl import BadInput, Row, Value, did_you_mean, plain, syntax
from skilllog.engine import datalog, graph as graphs, upkeep, workspace as ws

_MAX_MEANT = 5
# The relations that a library fills only by declaring or logging edges, though prose may give the same types.
_EDGE_RELATIONS = ("edge", "depends_on", "needs", "composes_with", "similar_to")
# The columns that hold the id of any part.
PART_COLUMNS = {"part": (0,), "part_name": (0,), "part_file": (0,), "refers": (0, 1), "file_owner": (1,), "ships": (1,)}


@dataclass(frozen=True)
class Table:
    query: str
    columns: tuple[str, ...]
    rows: list[Row]

    def dicts(self) -> list[dict[str, Value]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


def table_of(evaluator: datalog.Evaluator, query: dsl.Query, limit: int | None = None) -> Table:
    rows = evaluator.select(dsl.possible(query.rules), limit)
    # Types are per column, so one row tells whether there is a number to tidy.
    if rows and not all(isinstance(value, str) for value in rows[0]):
        rows = [tuple(map(plain, row)) for row in rows]
    return Table(dsl.one_line(query.span.text), query.columns, rows)


def compiled_query(session: ws.Session, query: str) -> dsl.Query:
    as_written = session.rules.compiled.query(query)  # first, so that a fault is shown in the user's own words
    return as_written if (full := with_ids(session, query)) == query else session.rules.compiled.query(full)


def with_ids(session: ws.Session, query: str) -> str:
    """A query in which each name that means just one part, and stands where an id belongs, is that part's id."""
    for constant, is_skill in sorted(_part_constants(session, query), key=lambda each: -each[0].span.start):
        name, graph = str(constant.value), session.graph
        if name not in graph.skills and name not in graph.layout.parts:
            meant = graph.resolver.resolve(name) or (
                [] if is_skill else [each.id for each in graphs.parts_meant(graph.layout, name)]
            )
            if len(meant) == 1:
                query = query[: constant.span.start] + dsl.as_literal(meant[0]) + query[constant.span.end :]
    return query


def hints(session: ws.Session, query: str) -> list[str]:
    """Hints at the usual causes of an empty answer: a part's name that is no id, and edges that only prose has."""
    clauses, query = dsl.possible(compiled_query(session, query).rules), with_ids(session, query)
    named = [(str(constant.value), is_skill) for constant, is_skill in _part_constants(session, query)]
    hints = (_hint(session, *each) for each in dict.fromkeys(named) if each[0] not in session.graph.skills)
    return list(filter(None, hints)) or _edge_hints(session, dsl.relations_read(clauses))


def rule_hints(session: ws.Session) -> list[str]:
    """Hints at why your own invariants may never fire."""
    invariants = session.program.invariants
    return _edge_hints(session, (each.relation.id for each in invariants if not each.relation.pack))


def why_empty(session: ws.Session, query: str) -> list[str]:
    """For each `or` branch of a query that has no answer, a sentence on the first condition that fails."""
    compiled = compiled_query(session, query)
    with session.current():
        return datalog.why_empty(session.evaluator, compiled)


def health_id(session: ws.Session, name: str) -> str:
    """The id under which `health` lists the part that a name or a path means, or a file or folder of no part."""
    try:
        return session.graph.find_part(name).id
    except BadInput:
        with session.current():
            for each in upkeep.diagnose(session).priorities:
                if each.id.rstrip("/") == name.rstrip("/"):
                    return each.id
        raise


def _edge_hints(session: ws.Session, read: Iterable[str]) -> list[str]:
    """What to say where these relations, or the user's own behind them, read edges and the library has none."""
    program = session.program
    read = set(read)
    own = (program.relations[each] for each in program.upstream(read) if not program.relations[each].pack)
    read.update(*(each.reads for each in own))
    if not (names := [name for name in _EDGE_RELATIONS if program.bundled(name).id in read]):
        return []
    with session.current():
        rows = session.evaluator.rows
        if rows(program.bundled("edge"), limit=1) or not rows(program.bundled("mentions"), limit=1):
            return []
    return [
        f"`{names[0]}` is empty, since this library declares no edges; those read from prose are in "
        '`prose_edge(A, "depends_on", B)`, and `adopt` declares them'
    ]


def _hint(session: ws.Session, name: str, is_skill: bool) -> str:
    """What to say of a name that is no skill's id, in a column of skills or in one of any parts."""
    graph = session.graph
    if not is_skill and name in graph.layout.parts:
        return ""
    unknown = f"no {'skill' if is_skill else 'part'} has the id `{name}`"
    try:
        found = graph.resolver.resolve(name) or [each.id for each in [graph.find_from_top(name)] if each]
    except BadInput as outside:
        return f"{unknown}; {outside}"
    others = graphs.parts_meant(graph.layout, name)
    if is_skill and others and not found:
        return f"`{name}` is no skill, but {graphs.described(others[0])}; `refers` and `part` hold every part"
    ids = [*found, *(part.id for part in others if not is_skill)]
    meant = " or ".join(f"`{each}`" for each in ids[:_MAX_MEANT])
    near = f"did you mean {meant}?" if ids else did_you_mean(name, graph.skills if is_skill else graph.layout.parts)
    return f"{unknown}; {near}".removesuffix("; ")


def _part_constants(session: ws.Session, query: str) -> list[tuple[syntax.Constant, bool]]:
    """The texts that stand in a part's column, or are compared with a variable there, and whether it is a skill's."""
    rules, nodes = session.rules.compiled, list(dsl.parse_query(dsl.Source("query", query)).body.walk())
    found: dict[syntax.Node, bool] = {}
    for call in (each for each in nodes if isinstance(each, syntax.Call)):
        for relation in rules.relations_named(call.name, None)[:1]:
            for place, (operand, column) in enumerate(zip(call.operands, relation.columns, strict=False)):
                # The user's own facts may hold the very name, and the query then asks for those.
                is_stated = isinstance(operand, syntax.Constant) and any(
                    row[place] == operand.value for row in relation.facts
                )
                is_of_parts = column.type == "Skill" or (relation.pack and place in PART_COLUMNS.get(call.name, ()))
                if is_of_parts and not is_stated:
                    found[operand] = column.type == "Skill"
    variables = {each.name: is_skill for each, is_skill in found.items() if isinstance(each, syntax.Variable)}
    for node in nodes:
        if isinstance(node, syntax.Membership) or (
            isinstance(node, syntax.Comparison) and node.operator in ("=", "!=")
        ):
            sides = [
                item for each in node.operands for item in (each.operands if isinstance(each, syntax.List) else [each])
            ]
            for variable in (each for each in sides if isinstance(each, syntax.Variable) and each.name in variables):
                found |= dict.fromkeys(sides, variables[variable.name])
    constants = ((each, is_skill) for each, is_skill in found.items() if isinstance(each, syntax.Constant))
    return [(each, is_skill) for each, is_skill in constants if isinstance(each.value, str)]
