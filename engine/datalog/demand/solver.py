"""Compiles rule bodies for goals: patterns that give some of a relation's columns, and ask for the rest."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from operator import itemgetter
from typing import Any

from skilllog.dsl import Atom, Body, Pattern, Program, Row, Var, schedule, variables_of

from ..clause_code import ClauseCode, Terms
from ..limits import Limits, Watchdog
from ..row_set import RowSet

# Which columns of a pattern are given.
Mask = tuple[bool, ...]
# Each relation's table, by its id.
Tables = Mapping[str, "Table"]
# Gives the rows that a body derives from some given rows.
Plan = Callable[[Tables, Iterable[Pattern]], set[Row]]

# Past this many rows visited, working on whole tables is quicker.
MAX_WORK = 400_000
_MAX_PLANS = 20_000


class Table(dict[Pattern, Collection[Row]]):
    """A relation's rows by goal. `derive` is asked for a goal's rows the first time that they are read."""

    def __init__(self, derive: Callable[[Pattern, Mask], Collection[Row]]) -> None:
        self._derive = derive
        self._masks: set[Mask] = set()

    def __missing__(self, goal: Pattern) -> Collection[Any]:
        # A goal for one row is decided by any solved goal that covers it.
        for mask in self._masks if None not in goal else ():
            if (rows := self.get(masking(mask)(goal))) is not None:
                return (goal,) if goal in rows else ()
        mask = mask_of(goal)
        return self.keep(goal, mask, self._derive(goal, mask))

    def keep(self, goal: Pattern, mask: Mask, rows: Collection[Row]) -> Collection[Row]:
        self._masks.add(mask)
        self[goal] = rows
        return rows

    def change(self, added: Iterable[Row], removed: Iterable[Row]) -> None:
        """Brings the solved goals up to date with a change of the relation."""
        for goal_of in map(masking, self._masks):
            for rows, update in ((added, set.add), (removed, set.discard)):
                for row in rows:
                    if isinstance(kept := self.get(goal_of(row)), set):
                        update(kept, row)


@dataclass(eq=False)
class Stage:
    """A recursive clause, up to its next `call` of its own stratum.

    Each result of a stage that has a call starts with the call's goal. With one of that goal's rows appended, it is
    given to the next stage. The last stage gives the clause's head.
    """

    plan: Plan
    call: Atom | None = None
    next: "Stage | None" = None


class Solver:
    """Holds a program's compiled plans and its own facts, and the budget that the look-ups of one question share."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self.watch = Watchdog(Limits(), budget=MAX_WORK)
        self.plan = lru_cache(_MAX_PLANS)(self._plan)
        self.plans, self.stages = cache(self._plans), cache(self._stages)
        self.written = cache(lambda id_: RowSet(program.relations[id_].facts))

    def _plan(self, given: Terms, body: Body, head: Terms) -> Plan:
        return ClauseCode(self.watch, counts_searches=True).function(given, body, head)

    def _plans(self, id_: str, mask: Mask) -> list[Plan]:
        """A relation's clauses, for goals that give these columns."""
        clauses = self._program.relations[id_].clauses
        return [self._plan(masking(mask)(each.head), each.body, each.head) for each in clauses]

    def _stages(self, id_: str, mask: Mask) -> list[Stage]:
        """The same for tabling: the first stage of each clause."""
        clauses, stratum = self._program.relations[id_].clauses, self._program.stratum_of[id_]
        return [self._stage(masking(mask)(each.head), each.body, each.head, stratum) for each in clauses]

    def _stage(self, given: Terms, body: Body, head: Terms, stratum: Collection[str]) -> Stage:
        known = {term for term in given if isinstance(term, Var)}
        order = tuple(schedule(body, known).order)
        for position, call in enumerate(order):
            if isinstance(call, Atom) and call.relation in stratum:
                before, after = order[:position], order[position + 1 :]
                carried = sorted((known | variables_of(before)) & {*head, *variables_of(after)} - set(call.args))
                rest = self._stage((*[None] * len(call.args), *carried, *call.args), after, head, stratum)
                return Stage(self._plan(given, before, (*call.args, *carried)), call, rest)
        return Stage(self._plan(given, body, head))


def mask_of(pattern: Pattern) -> Mask:
    return tuple([value is not None for value in pattern])


@cache
def masking(mask: Mask) -> Callable[[tuple[Any, ...]], tuple[Any, ...]]:
    """A function that puts None in a row's columns that are not given."""
    if all(mask) or not any(mask):
        return tuple if all(mask) else lambda _: (None,) * len(mask)
    pick = itemgetter(*(i if is_given else -1 for i, is_given in enumerate(mask)))
    return lambda row: pick((*row, None))
