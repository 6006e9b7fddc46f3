"""Says what is missing. The planner and the checker of written plans use the same words."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace

from ..catalogue import Catalogue, Port
from ..model import Gap, GapKind
from ..partial_plan import PartialPlan, Value
from ..request.files import nearest
from ..request.parsing import Clause, extension_of
from ..request.problem import PlanningProblem
from ..terms import Atom, Kind, grouped, guess_kind, guess_name, hinted
from .best_first import Search
from .grounding import Delivered, Grounding, Ran, Reachability, kind_in

_MAX_GAPS = 5
_WAYS_REPORTED = 2


def conflict(skill: str, other: str) -> Gap:
    first, second = sorted((skill, other))
    return Gap("conflict", f"{first} conflicts with {second}, and the plan needs both", (first, second))


def unusable(skill: str, reasons: Iterable[str]) -> Gap:
    return Gap("unusable", f"{skill} may not be used: {'; '.join(reasons)}", (skill,))


def with_cure(gap: Gap, ports: Iterable[Port]) -> Gap:
    """Adds how to fill those of these slots that a caller can give a value for."""
    values = " and ".join(f"`{port.slot}=VALUE`" for port in ports if port.is_inferred or port.is_plain)
    return replace(gap, message=f"{gap.message}; give {values}") if values else gap


def unmet(kind: GapKind, user: str | None, need: str, hint: str | None = None) -> Gap:
    """The gap "USER needs NEED; HINT". With no `user`, it is the goal that needs it."""
    return Gap(kind, hinted(f"{user or 'the goal'} needs {need}", hint), (user,) if user else ())


def no_adapter(have: Kind, want: Kind, user: str | None) -> Gap:
    cure = f"an adapter from `{have}` to `{want}` would close the gap"
    return unmet("adapter", user, f"`{want}` and there is only `{have}`: {cure}")


def no_type(catalogue: Catalogue, want: Kind, user: str | None) -> Gap:
    hint = None if user or want.type in catalogue.formats else _hint_for_goal(catalogue, want)
    return unmet("type", user, f"`{want}`, which is not at hand and which no skill produces", hint)


def no_state(catalogue: Catalogue, atom: Atom, user: str | None) -> Gap:
    hints = (f"{skill} adds `{added}`" for skill, added in catalogue.adders.get(atom.predicate, ()))
    hint = None if user else next(hints, None) or guess_name(atom.predicate, catalogue.adders)
    return unmet("state", user, f"the state `{atom}`, which does not hold and which no skill adds", hint)


def only_named(want: Kind, values: Iterable[Value]) -> Gap | None:
    """The gap for a goal that only a named file meets, or "resize a.png" with the goal `image` would need no step."""
    if named := next((value for value in values if value.origin == "named" and want in value.fills), None):
        return Gap("type", f"the goal needs a step to make `{want}`; `{named.name}` counts only if listed under `have`")
    return None


def _hint_for_goal(catalogue: Catalogue, want: Kind) -> str | None:
    if not (catalogue.producers or catalogue.adders):
        return "no contract says what a skill gives, so ask in words or list the steps"
    if want.is_path:
        made = [kind for kind in catalogue.producers if kind.is_path]
        return f"the nearest that are made are {', '.join(f'`{each}`' for each in nearest(want, made))}"
    is_file = extension_of(str(want))
    return guess_kind(want, catalogue.producers) or ("a goal is a type, not a file" if is_file else None)


class GapFinder:
    """Explains a failed search by walking back from the goal, by the ways that lack least, to facts never made."""

    def __init__(
        self, problem: PlanningProblem, partial: PartialPlan, grounding: Grounding, reach: Reachability
    ) -> None:
        self._problem, self._catalogue, self._values = problem, problem.catalogue, partial.values
        self._grounding, self._actions, self._goal, self._reach = grounding, grounding.actions, grounding.goal, reach
        self._makers = grouped((fact, action) for action in grounding.actions for fact in action.adds)

    def gaps(self) -> list[Gap]:
        start = [*self._grounding.start, *filter(self._may_hold, self._grounding.unexplored)]
        reached = Search(self._actions, start, self._goal).reachable()
        waiting: list[tuple[Hashable, str | None]] = [(fact, None) for fact in self._goal if fact not in reached]
        if not waiting:
            return [self._ordering_gap()]
        seen, found = {fact for fact, _ in waiting}, []
        for fact, user in waiting:
            found += (own := list(self._own_gaps(fact, user)))
            if any(gap.kind == "adapter" for gap in own):
                continue
            ways = [([need for need in way.needs if need not in reached], way) for way in self._makers.get(fact, ())]
            ways = [(lacks, way) for lacks, way in ways if fact not in lacks]
            # A way that leaves a parameter open only repeats what a way that binds it lacks.
            ways = [
                way for way in ways if not any(isinstance(each, Atom) and each.parameters for each in way[0])
            ] or ways
            for lacks, way in sorted(ways, key=lambda each: (len(each[0]), each[1].cost))[:_WAYS_REPORTED]:
                waiting += [(need, way.label.skill) for need in lacks if need not in seen]
                seen.update(lacks)
        return list(dict.fromkeys(found))[:_MAX_GAPS] or [self._cycle_gap(waiting)]

    def _may_hold(self, fact: Hashable) -> bool:
        if isinstance(fact, Ran):
            return fact.skill in self._reach
        return isinstance(fact, Atom) or fact in self._reach.fillable

    def _own_gaps(self, fact: Hashable, user: str | None) -> Iterator[Gap]:
        refused = self._grounding.refused.get(fact, [])
        yield from refused[:_WAYS_REPORTED]
        unmade = not (refused or fact in self._makers or fact in self._grounding.unexplored)
        if isinstance(fact, Atom) and unmade:
            yield no_state(self._catalogue, fact, user)
        elif (want := kind_in(fact)) and not refused:
            given = self._catalogue.formats.get(want.type, ())
            formats = [value.kind for value in reversed(self._values)]
            formats += [*(kind for kind in given if kind in self._reach.given), *(given if unmade else ())]
            others = [kind for kind in formats if kind.type == want.type and not self._catalogue.fits(kind, want)]
            if isinstance(fact, Delivered) and (others or unmade) and (gap := only_named(want, self._values)):
                yield gap
            elif others:
                yield no_adapter(others[0], want, user)
            elif unmade:
                ports = self._problem.filler.open_inputs(self._catalogue.operator(user), Clause()) if user else []
                yield with_cure(no_type(self._catalogue, want, user), (each for each in ports if each.kind == want))

    def _ordering_gap(self) -> Gap:
        removals = [(action.label.skill, fact) for action in self._actions for fact in action.removes]
        needed = {need for action in self._actions for need in action.needs}
        undoing = [each for each in removals if each[1] in self._goal] or [
            each for each in removals if each[1] in needed
        ]
        reported = list(dict.fromkeys(undoing))[:_MAX_GAPS]
        message = "each part can be reached, but no order of steps keeps all the state that is needed: "
        message += ", ".join(f"{skill} removes `{fact}`" for skill, fact in reported)
        return Gap("state", message, tuple(dict(reported)))

    def _cycle_gap(self, unreached: list[tuple[Hashable, str | None]]) -> Gap:
        skills = tuple(fact.skill for fact, _ in unreached if isinstance(fact, Ran))
        facts = [kind_in(fact) or fact for fact, _ in unreached]
        wanted = [fact for fact in dict.fromkeys(facts) if isinstance(fact, Kind | Atom)][: _MAX_GAPS + 1]
        if not wanted:
            return Gap("prerequisite", f"the prerequisites {', '.join(skills)} cannot run", skills)
        sources = ", ".join(f"`{each}`" for each in wanted[1:] or wanted)
        message = f"nothing at hand leads to `{wanted[0]}`: it is made from {sources}, and none of those can be had"
        return Gap("type" if isinstance(wanted[0], Kind) else "state", message)
