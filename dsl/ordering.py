"""Puts a body in an order in which each literal has the values that it needs."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from .clauses import Atom, Check, Compute, Literal, OneOf, Var, many_valued_in, variables_in, variables_of


class Schedule(NamedTuple):
    order: list[Literal]
    bound: set[Var]
    stuck: list[Literal]


def schedule(body: Iterable[Literal], given: Iterable[Var] = (), size: Callable[[Atom], int] = lambda _: 0) -> Schedule:
    """Orders a body: filters as early as possible, then the atom with most columns known, then with fewest rows."""
    waiting, order, bound = list(body), [], set(given)
    while waiting:
        ready = next((each for each in waiting if not isinstance(each, Atom) and is_ready(each, bound)), None)
        chosen = ready or _best_source(waiting, bound, size)
        if chosen is None:
            break
        del waiting[next(position for position, each in enumerate(waiting) if each is chosen)]
        order.append(chosen)
        bound |= variables_of([chosen])
    return Schedule(order, bound, waiting)


def is_ready(literal: Literal, bound: set[Var]) -> bool:
    if isinstance(literal, Check) and literal.function == "=":
        return any(not isinstance(arg, Var) or arg in bound for arg in literal.args)
    if isinstance(literal, Compute) and isinstance(literal.value, OneOf):
        return not isinstance(literal.target, Var) or literal.target in bound  # else `_best_source` decides
    return inputs_of(literal) <= bound


def inputs_of(literal: Literal) -> set[Var]:
    if isinstance(literal, Atom):
        return set()
    if isinstance(literal, Check):
        return set(variables_in(literal.args))
    return set(variables_in([literal.value]) if isinstance(literal, Compute) else literal.reads)


def _best_source(waiting: Sequence[Literal], bound: set[Var], size: Callable[[Atom], int]) -> Literal | None:
    """The atom or the list that gives values next. A list goes first where it saves reading a whole table."""
    atom = _best_atom(waiting, bound, size)
    lists = [each for each in waiting if isinstance(each, Compute) and isinstance(each.value, OneOf)]
    if not lists or (atom and (bound.intersection(atom.args) or not any(variables_in(atom.args)))):
        return atom
    given_otherwise = {arg for each in waiting if isinstance(each, Atom) for arg in each.args}
    given_otherwise -= set(atom.args if atom else ())
    given_otherwise |= {each.target for each in waiting if isinstance(each, Compute) and each not in lists}
    return next((each for each in lists if each.target not in given_otherwise), atom or lists[0])


def _best_atom(waiting: Sequence[Literal], bound: set[Var], size: Callable[[Atom], int]) -> Atom | None:
    atoms = [literal for literal in waiting if isinstance(literal, Atom)]
    if len(atoms) < 2:
        return atoms[0] if atoms else None
    awaited = _awaited(waiting, bound) if len(atoms) < len(waiting) else set()
    return max(atoms, key=lambda atom: (_selectivity(atom, bound, awaited), -size(atom)))


def _awaited(waiting: Sequence[Literal], bound: set[Var]) -> set[Var]:
    """The variables that pieces of text will fill. An atom with one is better looked up then than listed now."""
    awaited = set(variables_in(each.target for each in many_valued_in(waiting) if each.value.args)) - bound
    for literal in waiting if awaited else ():
        if isinstance(literal, Compute) and inputs_of(literal) & awaited:
            awaited |= variables_of([literal]) - inputs_of(literal) - bound
    return awaited


def _selectivity(atom: Atom, bound: set[Var], awaited: set[Var]) -> tuple[bool, bool, bool, bool, int]:
    variables = [arg for arg in atom.args if isinstance(arg, Var)]
    joined = sum(map(bound.__contains__, variables))
    is_newest_round = atom.rounds is not None and atom.rounds[0] == atom.rounds[1]
    known = joined + len(atom.args) - len(variables)
    is_test = joined == len(variables) or all(each.name[0] == "_" for each in variables)
    return is_test, joined > 0, awaited.isdisjoint(variables), is_newest_round, known
