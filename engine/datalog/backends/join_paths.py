"""Finds the atoms that lie between those whose values a condition reads.

DuckDB takes a condition on two tables for a way to join them, and may then pair all their rows, though other tables
link the two by keys. It does not when the condition names those tables too.
"""

from collections import deque
from collections.abc import Iterable, Sequence, Set

from skilllog.dsl import Atom, Literal, Var, variables_in, variables_of


def join_paths(atoms: Sequence[Atom], conditions: Iterable[Literal], given: Set[Var]) -> list[set[int]]:
    """For each condition, in the order in which they run, the positions of the atoms between."""
    variables = [set(variables_in(atom.args)) - given for atom in atoms]
    sources = {each: {position} for position in reversed(range(len(atoms))) for each in variables[position]}
    found = []
    for condition in conditions:
        used = variables_of([condition]) - given
        ends = {position for each in used for position in sources.get(each, ())}
        sources |= dict.fromkeys(used - sources.keys(), ends)
        found.append(_linking(ends, variables) - ends if len(ends) > 1 else set())
    return found


def _linking(ends: Set[int], variables: Sequence[Set[Var]]) -> set[int]:
    """The atoms on the shortest ways from the first end to the others."""
    first = min(ends)
    ways, waiting = {first: {first}}, deque([first])
    while waiting:
        here = waiting.popleft()
        for there, shared in enumerate(variables):
            if there not in ways and shared & variables[here]:
                ways[there] = ways[here] | {there}
                waiting.append(there)
    return {position for end in ends for position in ways.get(end, ())}
