"""Solves a rule's body by index joins, for a batch of known values at a time.

A body is compiled once into steps over bindings. A binding is a tuple: None, the rule's constants, the given row, and
then each row matched so far. So a term is a position, and a join is a concatenation.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from operator import itemgetter
from typing import Any, NamedTuple

from skilllog.dsl import (
    AGGREGATORS,
    COMPARISONS,
    Absent,
    Aggregate,
    Atom,
    Body,
    Check,
    Compute,
    Literal,
    Pattern,
    Row,
    Term,
    Value,
    Var,
    apply_builtin,
    evaluate_many,
    inputs_of,
    many_valued_in,
    schedule,
    variables_of,
)

Binding = tuple[Any, ...]
Terms = tuple[Term | None, ...]
# Which columns of a pattern are given.
Mask = tuple[bool, ...]
# Gives a relation's table, by its id.
Tables = Callable[[str], "Table"]

# Past this, working on whole tables is quicker.
MAX_STEPS = 400_000
_MAX_PLANS = 20_000
# A search may read all of its text, and this much of it takes about as long as a step.
_CHARACTERS_PER_STEP = 1_000


class TooMuchWork(Exception):
    """The question is not a small one: ask the evaluator."""


class Table:
    """A relation's rows by pattern. `derive` gives the rows of each pattern that is not cached, and may `keep` them."""

    def __init__(self, derive: Callable[[list[Pattern]], Iterable[Collection[Row]]]) -> None:
        self.cached: dict[Pattern, set[Row]] = {}
        self._derive = derive
        self._masks: set[Mask] = set()

    def fetch(self, patterns: list[Pattern]) -> list[Collection[Row]]:
        """The rows that match each pattern. The patterns all give the same columns."""
        cached = self.cached
        if not (missing := set(patterns).difference(cached)):
            return list(map(cached.__getitem__, patterns))
        if len(missing) == len(patterns) and (None in patterns[0] or not cached):
            return list(self._derive(patterns))
        derived: dict[Pattern, Collection[Any]] = {}
        # A goal for one row is decided by any cached goal that covers it.
        for pattern_of in map(masking, self._masks) if None not in patterns[0] else ():
            for each in missing:
                if (rows := cached.get(pattern_of(each))) is not None:
                    derived[each] = (each,) if each in rows else ()
            missing = missing.difference(derived)
        if missing:
            derived.update(zip(missing, self._derive(list(missing)), strict=True))
        return [derived[each] if each in derived else cached[each] for each in patterns]

    def keep(self, mask: Mask, answers: dict[Pattern, set[Row]]) -> Collection[set[Row]]:
        self._masks.add(mask)
        self.cached.update(answers)
        return answers.values()

    def update(self, added: Iterable[Row], removed: Iterable[Row]) -> None:
        """Brings the cached answers up to date with a change of the relation."""
        for pattern_of in map(masking, self._masks):
            for rows, update in ((added, set.add), (removed, set.discard)):
                for row in rows:
                    if (kept := self.cached.get(pattern_of(row))) is not None:
                        update(kept, row)


class Join(NamedTuple):
    """One atom of a plan. `repeats` are pairs of its columns that hold one variable."""

    relation: str
    pattern: Callable[[Binding], Pattern]
    repeats: list[tuple[int, int]]
    is_semijoin: bool

    def extend(self, bindings: Iterable[Binding], matches: Iterable[Collection[Row]]) -> list[Binding]:
        if self.repeats:
            matches = [[row for row in rows if all(row[i] == row[j] for i, j in self.repeats)] for rows in matches]
        if self.is_semijoin:
            return [each for each, rows in zip(bindings, matches, strict=True) if rows]
        return [each + row for each, rows in zip(bindings, matches, strict=True) for row in rows]


Step = Join | Callable[[Tables, list[Binding]], list[Binding]]


class Solver:
    """Holds the compiled plans, and the budget of work that the look-ups of one question share."""

    def __init__(self) -> None:
        self.steps = 0
        self._plans: dict[object, Plan] = {}

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise TooMuchWork

    def plan(self, given: Terms, body: Body, head: Terms) -> "Plan":
        key = given, head, *map(id, body)
        if (plan := self._plans.get(key)) is None:
            if len(self._plans) > _MAX_PLANS:
                self._plans.clear()
            plan = self._plans[key] = Plan(self, given, body, head)
        return plan


class Plan:
    """Maps rows that match `given` to the rows of `head` that the body derives. None in `given` skips a column."""

    def __init__(self, solver: Solver, given: Terms, body: Body, head: Terms) -> None:
        self._solver, self._body = solver, body  # holding the body keeps its literals' ids from being used again
        written = (*given, *head, *(arg for each in body if isinstance(each, Atom | Check) for arg in each.args))
        written += tuple(each.target for each in many_valued_in(body))
        self._constants = tuple(dict.fromkeys([None, *(term for term in written if not isinstance(term, Var))]))
        self._position: dict[Term | None, int] = {}
        self._width = 0
        self._bind(self._constants)
        self._equal = self._bind(given)
        order = schedule(body, (term for term in given if isinstance(term, Var))).order
        self.steps = [self._compile(each, {*head, *variables_of(order[i + 1 :])}) for i, each in enumerate(order)]
        self.head = self._getter(head)

    def start(self, rows: Iterable[Pattern]) -> list[Binding]:
        bindings = [self._constants + row for row in rows]
        for i, j in self._equal:
            bindings = [each for each in bindings if each[i] == each[j]]
        return bindings

    def run(self, tables: Tables, rows: Iterable[Pattern]) -> set[Row]:
        bindings = self.start(rows)
        for step in self.steps:
            if not bindings:
                return set()
            bindings = self.advance(tables, step, bindings)
        return set(map(self.head, bindings))

    def advance(self, tables: Tables, step: Step, bindings: list[Binding]) -> list[Binding]:
        if not isinstance(step, Join):
            self._solver.spend(len(bindings))
            return step(tables, bindings)
        matches = tables(step.relation).fetch(list(map(step.pattern, bindings)))
        self._solver.spend(len(bindings) + (0 if step.is_semijoin and not step.repeats else sum(map(len, matches))))
        return step.extend(bindings, matches)

    def _bind(self, terms: Sequence[Term | None]) -> list[tuple[int, int]]:
        """Appends columns to the binding. Gives the pairs of positions that must then be equal."""
        pairs = [(self._position.setdefault(term, i), i) for i, term in enumerate(terms, self._width)]
        self._width += len(terms)
        return [(first, i) for first, i in pairs if first not in (0, i)]

    def _getter(self, terms: Iterable[Term | None]) -> Callable[[Binding], Binding]:
        """A function that reads these terms from a binding. An unbound variable reads as None."""
        return _picking([self._position.get(term, 0) for term in terms])

    def _compile(self, literal: Literal, used_later: set[Term | None]) -> Step:
        if isinstance(literal, Atom):
            args, pattern = literal.args, self._getter(literal.args)
            new = {i: arg for i, arg in enumerate(args) if arg not in self._position}
            is_semijoin = used_later.isdisjoint(new.values())
            self._bind(() if is_semijoin else args)
            repeats = [(args.index(arg), i) for i, arg in new.items() if args.index(arg) != i]
            return Join(literal.relation, pattern, repeats, is_semijoin)
        if isinstance(literal, Absent):
            return self._negation(literal)
        if isinstance(literal, Aggregate):
            return self._aggregate(literal)
        if isinstance(literal, Compute) and literal.is_many_valued:
            return self._each_value(literal)
        if isinstance(literal, Check) and literal.function != "=" and literal.function in COMPARISONS:
            test, operands = COMPARISONS[literal.function], self._getter(literal.args)
            return lambda _, bindings: [each for each in bindings if test(*operands(each))]
        return self._builtin(literal)

    def _builtin(self, literal: Check | Compute) -> Step:
        variables = variables_of([literal])
        known, new = list(variables & self._position.keys()), list(variables - self._position.keys())
        inputs = self._getter(known)
        self._bind(new)
        return lambda _, bindings: [
            (*each, *[values[variable] for variable in new])
            for each in bindings
            if (values := apply_builtin(literal, dict(zip(known, inputs(each), strict=True)))) is not None
        ]

    def _each_value(self, literal: Compute) -> Step:
        reads, target = tuple(inputs_of(literal)), literal.target
        key, known = self._getter(reads), self._getter([target])
        is_new = isinstance(target, Var) and target not in self._position
        self._bind([target] if is_new else [])

        def values_for(inputs: Binding) -> set[Value]:
            texts = [each for each in (*inputs, *literal.value.args) if isinstance(each, str)]
            cost, found = 1 + sum(map(len, texts)) // _CHARACTERS_PER_STEP, set()
            self._solver.spend(cost)
            for value in evaluate_many(literal.value, dict(zip(reads, inputs, strict=True))):
                self._solver.spend(cost)
                if value is not None:
                    found.add(value)
            return found

        def step(_: Tables, bindings: list[Binding]) -> list[Binding]:
            values = {inputs: values_for(inputs) for inputs in set(map(key, bindings))}
            if not is_new:
                return [each for each in bindings if known(each)[0] in values[key(each)]]
            self._solver.spend(sum(len(values[key(each)]) for each in bindings))
            return [(*each, value) for each in bindings for value in values[key(each)]]

        return step

    def _negation(self, literal: Absent) -> Step:
        reads = tuple(literal.reads)
        key, plans = self._getter(reads), [Plan(self._solver, reads, branch, reads) for branch in literal.branches]

        def step(tables: Tables, bindings: list[Binding]) -> list[Binding]:
            absent = set(map(key, bindings))
            for plan in plans:
                absent -= plan.run(tables, absent)
            return [each for each in bindings if key(each) in absent]

        return step

    def _aggregate(self, literal: Aggregate) -> Step:
        reads, target = tuple(literal.reads), literal.target
        key, head = self._getter(reads), (*reads, literal.term, *literal.per)
        plans = [Plan(self._solver, reads, branch, head) for branch in literal.branches]
        is_new, position = isinstance(target, Var) and target not in self._position, self._position.get(target)
        self._bind([target])

        def step(tables: Tables, bindings: list[Binding]) -> list[Binding]:
            groups: dict[Binding, list[Any]] = {key(each): [] for each in bindings}
            for member in {row for plan in plans for row in plan.run(tables, groups)}:
                groups[member[: len(reads)]].append(member[len(reads)])
            results = {group: AGGREGATORS[literal.function].apply(values) for group, values in groups.items()}
            return [
                (*each, result)
                for each in bindings
                if (result := results[key(each)]) is not None
                and (is_new or result == (each[position] if position else target))
            ]

        return step


def mask_of(pattern: Pattern) -> Mask:
    return tuple([value is not None for value in pattern])


@cache
def masking(mask: Mask) -> Callable[[Binding], Binding]:
    """A function that puts None in a row's columns that are not given."""
    pick = _picking([i if is_given else -1 for i, is_given in enumerate(mask)])
    return lambda row: pick((*row, None))


def _picking(at: Sequence[int]) -> Callable[[Binding], Binding]:
    return itemgetter(*at) if len(at) > 1 else lambda row: (row[at[0]],) if at else ()
