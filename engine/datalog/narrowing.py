"""Pushes what is known into a relation's rules, so that `needs("a", X)` does not list all of `needs`.

Nor does `needs(A, X) and deprecated(A)`, where the small table is the *guard* of the large one.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from skilllog.dsl import (
    Absent,
    Aggregate,
    Atom,
    Body,
    Clause,
    Compute,
    Literal,
    Pattern,
    Relation,
    Var,
    is_equation,
    is_impossible,
    substitute,
    substitute_terms,
    unify,
    variables_in,
    variables_of,
)


def narrowing_for(relation: Relation, atom: Atom, may_turn: bool) -> tuple[Pattern, Sequence[Clause]]:
    """The constants that can be pushed into the relation, and the clauses that they are to be pushed into."""
    best = relation.best.column if relation.best else None
    asked = tuple(None if isinstance(arg, Var) or i == best else arg for i, arg in enumerate(atom.args))
    choices = [relation.clauses, *(_linear_closures(relation) if may_turn else ())]
    for clauses in choices:
        # Recursion keeps a constant only in a column that it hands on unchanged.
        steps = [(clause.head, own.args) for clause in clauses for own in _atoms(clause, relation.id)]
        pattern = tuple(
            value if all(head[i] == args[i] for head, args in steps) else None for i, value in enumerate(asked)
        )
        if any(value is not None for value in pattern):
            return pattern, clauses
    return (), ()


def specialise(clauses: Iterable[Clause], pattern: Pattern) -> list[Clause]:
    special = []
    for clause in clauses:
        if (values := unify(clause.head, pattern)) is not None:
            special.append(Clause(substitute_terms(clause.head, values), substitute(clause.body, values), clause.span))
    return [clause for clause in special if not is_impossible(clause.body)]


def guarded(relation: Relation, atom: Atom, guard: Atom, tag: int) -> list[Clause]:
    """Clauses for the rows that can match both atoms, or none where the guard cannot be pushed in."""
    shared = set(variables_in(guard.args))
    probe = atom._replace(args=tuple("" if arg in shared else Var("_") for arg in atom.args))
    pattern, clauses = narrowing_for(relation, probe, may_turn=True)
    columns = {atom.args[i]: i for i, value in enumerate(pattern) if value is not None}

    def with_guard(clause: Clause) -> Clause:
        own = {
            each: clause.head[columns[each]] if each in columns else Var(f"_{tag}{each.name}", each.scope)
            for each in shared
        }
        return clause._replace(body=(*clause.body, *substitute([guard], own)))

    return [clause if _atoms(clause, relation.id) else with_guard(clause) for clause in clauses]


def key_queries(
    clause: Clause, atom: Atom, unfinished: Collection[str], is_keyed: Callable[[Atom], bool]
) -> Iterator[Clause]:
    """For each place of the atom in the clause, a query for the values that its first argument can have there."""

    def can_narrow(other: Atom, sought: set[Var]) -> bool:
        if other.relation in unfinished or other.rounds or sought.isdisjoint(other.args):
            return False
        # Two inputs that only share their key would each ask the other first.
        shares_key = is_keyed(other) and sought.isdisjoint(other.args[1:])
        return not shares_key or len(other.args) == 1 < len(atom.args)

    for others in _surroundings(clause.body, atom, ()):
        sought = set(variables_in(atom.args[:1]))
        builtins = [each for each in others if not isinstance(each, Atom | Absent | Aggregate)]
        for _ in builtins:  # a chain of computations is at most this long
            giving = (each for each in builtins if isinstance(each, Compute) or is_equation(each))
            sought |= variables_of([each for each in giving if sought & variables_of([each])])
        atoms = [each for each in others if isinstance(each, Atom) and can_narrow(each, sought)]
        is_narrowed = atoms or sought & variables_of(builtins)
        yield Clause(atom.args[:1], (*atoms, *builtins) if is_narrowed else (), clause.span)


def _surroundings(body: Body, atom: Atom, outer: Body) -> Iterator[list[Literal]]:
    """For each place of the atom, the literals that hold beside it and around it."""
    if atom in body:
        yield [each for each in (*outer, *body) if each != atom]
    for literal in body:
        for branch in literal.branches if isinstance(literal, Absent | Aggregate) else ():
            yield from _surroundings(branch, atom, (*outer, *body))


def rename_tables(body: Body, tables: Mapping[Atom, str]) -> Body:
    def renamed(literal: Literal) -> Literal:
        if isinstance(literal, Absent | Aggregate):
            return literal._replace(branches=tuple(rename_tables(branch, tables) for branch in literal.branches))
        return literal._replace(relation=tables[literal]) if isinstance(literal, Atom) else literal

    return tuple(map(renamed, body))


def _atoms(clause: Clause, relation: str) -> list[Atom]:
    return [literal for literal in clause.body if isinstance(literal, Atom) and literal.relation == relation]


def _linear_closures(relation: Relation) -> list[tuple[Clause, Clause]]:
    """A plain transitive closure rewritten to grow from each end, however its author wrote it."""
    if relation.facts or relation.best or relation.kind == "input":
        return []
    match sorted(relation.clauses, key=lambda clause: len(clause.body)):
        case [
            Clause(head=[Var() as start, Var() as end], body=[Atom() as link]) as base,
            Clause(
                head=[Var() as a, Var() as c], body=[Atom(args=[_, _]) as first, Atom(args=[_, _]) as second]
            ) as step,
        ] if link.args == (start, end) and start != end and link.relation != relation.id:
            if first.args[0] != a:
                first, second = second, first
            b = first.args[1]
            is_chain = isinstance(b, Var) and len({a, b, c}) == 3 and (first.args, second.args) == ((a, b), (b, c))
            if is_chain and {first.relation, second.relation} | {link.relation} == {relation.id, link.relation}:
                return [
                    (base, step._replace(body=(first._replace(relation=left), second._replace(relation=right))))
                    for left, right in [(relation.id, link.relation), (link.relation, relation.id)]
                ]
    return []
