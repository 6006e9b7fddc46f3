"""Evaluates one stratum, round by round: each round joins only with the rows that the last one added."""

from collections.abc import Collection, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from skilllog.dsl import Atom, Clause, Row

from .backends.lazy import LazyBackend
from .backends.tables import Table


class Definition(NamedTuple):
    table: Table
    rows: Collection[Row]
    clauses: Sequence[Clause]


def evaluate_stratum(backend: LazyBackend, stratum: Sequence[Definition], keep_rounds: bool) -> bool:
    """Computes a stratum's fixpoint, and says whether each row now has its true round, which proofs need."""
    has_rounds = _iterate(backend, stratum, keep_rounds)
    plain = [definition for definition in stratum if not definition.table.best]
    if plain and len(plain) < len(stratum):
        # Their rows may rest on values that were improved afterwards.
        _iterate(backend, plain, keep_rounds=True)
    return has_rounds


def _iterate(backend: LazyBackend, stratum: Sequence[Definition], keep_rounds: bool) -> bool:
    members = {definition.table.name for definition in stratum}
    recursive = {}
    for table, rows, clauses in stratum:
        recursive[table] = [clause for clause in clauses if _own_atoms(clause, members)]
        backend.create(table, rows, [clause for clause in clauses if not _own_atoms(clause, members)])

    table = stratum[0].table
    is_linear = len(stratum) == 1 and all(len(_own_atoms(clause, members)) == 1 for clause in recursive[table])
    may_saturate = is_linear and recursive[table] and not (keep_rounds or table.best)

    growing = members
    for round_ in count(1):
        # Asked in each round, since a back end that has the short cut may have taken over.
        if may_saturate and backend.saturate(table, recursive[table]):
            return False
        steps = {
            table: [step for clause in clauses for step in _steps(clause, members, growing, round_)]
            for table, clauses in recursive.items()
        }
        growing = {table.name for table, clauses in steps.items() if clauses and backend.extend(table, clauses, round_)}
        if not growing:
            break
    return True


def _own_atoms(clause: Clause, members: Collection[str]) -> dict[int, Atom]:
    return {i: each for i, each in enumerate(clause.body) if isinstance(each, Atom) and each.relation in members}


def _steps(clause: Clause, members: Collection[str], growing: Collection[str], round_: int) -> Iterator[Clause]:
    """One clause for each atom that can be the first to read the last round, so that no join is done twice."""
    own, last = _own_atoms(clause, members), round_ - 1
    for newest in (position for position, atom in own.items() if atom.relation in growing):
        body = list(clause.body)
        for position, atom in own.items():
            rounds = (last, last) if position == newest else (0, last - 1) if position < newest else (0, last)
            body[position] = atom._replace(rounds=rounds)
        yield clause._replace(body=tuple(body))
