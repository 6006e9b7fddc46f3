"""Enumerates the values that a skill's parameters can take, priced by the params of planning.skl."""

from collections.abc import Collection, Iterator, Mapping
from itertools import product

from ...search import stems
from ..catalogue import Operator
from ..request.parsing import mentions, object_of, things_in, verb_of, words_of
from ..request.problem import PlanningProblem
from ..terms import Atom, Bindings, grouped, placeholders
from .best_first import Effort


class Binder:
    def __init__(self, problem: PlanningProblem, state: Collection[Atom], effort: Effort) -> None:
        self._problem, self._effort, self._param = problem, effort, problem.rules.number
        self._state = grouped((atom.predicate, atom) for atom in state)
        self._things = list(dict.fromkeys([*problem.spelling, *(arg for atom in state for arg in atom.args)]))

    def completions(self, operator: Operator, bound: Bindings, words: str = "") -> Iterator[tuple[Bindings, float]]:
        """Each way to bind the rest under which the state that no skill adds holds, with its price."""
        if not operator.parameters and not operator.requires:
            yield {}, 0.0
            return
        said = self._said(operator, words) if words else {}
        mentioned = f" {' '.join(words_of(words))} "
        for partial in self._matches(self.fixed_requirements(operator), bound):
            free = [name for name in operator.parameters if name not in partial]
            for choice in product(*(self._options(operator, name, said).items() for name in free)):
                self._effort.spend(1)
                bindings = {**partial, **{name: value for name, (value, _) in zip(free, choice, strict=True)}}
                if words and self._is_about_something_else(operator, bindings, bound, words, said):
                    continue
                price = sum(price for _, price in choice)
                for name, value in bindings.items():
                    price += self._param("non_default_price") * (operator.defaults.get(name, value).lower() != value)
                    if words and value != said.get(name, "").lower():
                        is_mentioned = f" {' '.join(words_of(value))} " in mentioned
                        price += self._param("misplaced_value_price" if is_mentioned else "unmentioned_value_price")
                yield bindings, price

    def fixed_requirements(self, operator: Operator) -> list[Atom]:
        return [atom for atom in operator.requires if atom.predicate not in self._problem.catalogue.adders]

    def first_unmet(self, operator: Operator, bound: Bindings, words: str = "") -> Atom | None:
        fixed = self.fixed_requirements(operator)
        bound = {name: thing.lower() for name, thing in self._said(operator, words).items()} | dict(bound)
        for count, atom in enumerate(fixed, 1):
            if next(self._matches(fixed[:count], bound), None) is None:
                return atom.bound(bound)
        return None

    def _is_about_something_else(
        self, operator: Operator, bindings: Bindings, bound: Bindings, words: str, said: Mapping[str, str]
    ) -> bool:
        """Whether a value is a guess where the words speak of another thing, as the mug is in "heat the cup"."""
        unmentioned = [name for name, value in bindings.items() if not mentions(words, value)]
        guessed = [name for name in unmentioned if name not in bound and not self._offered(name)]
        if any(name in said for name in guessed):
            return True
        guessed = [name for name in guessed if bindings[name] != operator.defaults.get(name, "").lower()]
        if len(unmentioned) < len(bindings) or all(placeholders(bindings[name]) for name in guessed):
            return False
        skill = self._problem.catalogue.skills[operator.id]
        return bool(set(stems(words)) - set(stems(f"{skill.id} {skill.description} {verb_of(words)}")))

    def _matches(self, atoms: list[Atom], bound: Bindings) -> Iterator[Bindings]:
        if not atoms:
            yield bound
            return
        for ground in self._state.get(atoms[0].predicate, ()):
            self._effort.spend(1)
            if (extended := atoms[0].match(ground, bound)) is not None:
                yield from self._matches(atoms[1:], extended)

    def _options(self, operator: Operator, name: str, said: Mapping[str, str]) -> dict[str, float]:
        chosen = self._offered(name) or [value for value in (said.get(name), operator.defaults.get(name)) if value][:1]
        for value in chosen:
            self._problem.spelling.setdefault(value.lower(), value)
        preferred = dict.fromkeys((value.lower() for value in chosen), 0.0)
        left_open = {f"{{{name}}}": self._param("unbound_price")}
        if any(name in atom.parameters for atom in operator.requires) and name not in self._credentials(operator):
            others = dict.fromkeys(self._problem.catalogue.constants, self._param("contract_value_price"))
            return others | dict.fromkeys(self._things, self._param("request_value_price")) | left_open | preferred
        return preferred or left_open

    def _offered(self, name: str) -> list[str]:
        """The values that the state offers a parameter: `city(Oslo)` offers Oslo for any named `city`."""
        return [atom.args[0] for atom in self._state.get(name, ()) if len(atom.args) == 1]

    def _said(self, operator: Operator, words: str) -> dict[str, str]:
        """Assigns the things that the words speak of, in order, to the parameters that lack a value.

        Where there are fewer, only the verb's own object is sure: it goes to the first parameter.
        """
        things, said = things_in(words), {}
        for name in operator.parameters:
            known = [value.lower() for value in self._offered(name) or [operator.defaults.get(name, "")]]
            if thing := next((thing for thing in things if thing.lower() in known), None):
                said[name] = thing
                things.remove(thing)
        rest = [name for name in operator.parameters if name not in said and not self._offered(name)]
        if len(rest) > len(things):
            things = things[:1] if rest[0] == operator.parameters[0] and object_of(words) in things else []
        credentials = self._credentials(operator)
        return said | {name: thing for name, thing in zip(rest, things, strict=False) if name not in credentials}

    def _credentials(self, operator: Operator) -> set[str]:
        return {name.lower() for name in self._problem.rules.texts("credential", operator.id)}
