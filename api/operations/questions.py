"""The answers to a query, and hints where there are none."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from skilllog import dsl
from skilllog.dsl import BadInput, Row, Value, did_you_mean, plain
from skilllog.engine import datalog, graph as graphs, workspace as ws

_MOST_MEANT = 5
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


def hints(session: ws.Session, query: str) -> list[str]:
    """Hints at the usual causes of an empty answer: a part's name that is no id, and edges that only prose has."""
    clauses = dsl.possible(session.rules.compiled.query(query).rules)
    named = [each for clause in clauses for each in _parts_named(clause, session.program)]
    hints = (_hint(session, *each) for each in dict.fromkeys(named) if each[0] not in session.graph.skills)
    return list(filter(None, hints)) or _edge_hints(session, dsl.relations_read(clauses))


def rule_hints(session: ws.Session) -> list[str]:
    """Hints at why your own invariants may never fire."""
    invariants = session.program.invariants
    return _edge_hints(session, (each.relation.id for each in invariants if not each.relation.pack))


def why_empty(session: ws.Session, query: str) -> list[str]:
    """For each `or` branch of a query that has no answer, a sentence on the first condition that fails."""
    compiled = session.rules.compiled.query(query)
    with session.current():
        return datalog.why_empty(session.evaluator, compiled)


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
    meant = " or ".join(f"`{each}`" for each in ids[:_MOST_MEANT])
    near = f"did you mean {meant}?" if ids else did_you_mean(name, graph.skills if is_skill else graph.layout.parts)
    return f"{unknown}; {near}".removesuffix("; ")


def _parts_named(clause: dsl.Clause, program: dsl.Program) -> Iterator[tuple[str, bool]]:
    """The texts that stand in a part's column, or that `=` gives to a variable there, and whether it is a skill's."""
    of_parts = {(program.bundled(name).id, place) for name, places in PART_COLUMNS.items() for place in places}
    equal = [each.args for each in clause.body if isinstance(each, dsl.Check) and each.function == "="]
    for atom, _ in dsl.atoms_of(clause.body):
        for place, (arg, column) in enumerate(zip(atom.args, program.relations[atom.relation].columns, strict=True)):
            if column.type == "Skill" or (atom.relation, place) in of_parts:
                terms = (arg, *(term for sides in equal if arg in sides for term in sides))
                yield from ((term, column.type == "Skill") for term in terms if isinstance(term, str))
