"""A library's pipeline: which skill hands which file to which, and the way that a plan takes through it."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import igraph

from skilllog.dsl import BadInput, plural

from ..workspace import Session
from .drawing import Arrow, Box, Drawing, Pair, depths

_NO_FLOW = (
    "No skill reads another's file. A flow appears where one skill says that it saves a file, as in “Save the"
    " findings to `site/survey.md`”, and another that it reads it, or where a contract.yaml gives inputs and outputs."
    " `review` asks about the sentences that are in doubt."
)
FLOW_LEGEND = (
    "A dashed arrow is read from prose, and `review` can confirm it. ✗ marks a mismatch, and +2 says that a skill"
    " waits for two more."
)
_MAX_WHOLE, _MAX_DRAWN = 20, 1_000
# A name such as `*.md` says nothing without its folder.
_SHORT_NAME = re.compile(r"(?:[^/]+/)?[^/\w]*\.\w+$|[^/]*$")


class Step(Protocol):
    """What a flow needs of a plan's step."""

    @property
    def skill(self) -> str: ...
    @property
    def after(self) -> Sequence[int]: ...


@dataclass(frozen=True, order=True)
class Handoff:
    """A file or a type that one skill gives and another takes. `taken_as` differs from `given` in a mismatch.

    A plan waits for one that `is_needed`. One that is `from_prose` is only read from the texts, and not confirmed.
    """

    producer: str
    consumer: str
    given: str
    taken_as: str
    is_needed: bool
    from_prose: bool

    @property
    def is_mismatch(self) -> bool:
        return self.given != self.taken_as


@dataclass(frozen=True)
class Flow:
    """The handoffs, with the files that each skill makes. `steps` and `planned` are a plan's skills and arrows."""

    handoffs: Sequence[Handoff] = ()
    outputs: Mapping[str, Sequence[str]] = field(default_factory=dict)
    steps: Sequence[str] = ()
    planned: Sequence[Pair] = ()
    why_empty: str = _NO_FLOW

    def with_plan(self, steps: Sequence[Step]) -> "Flow":
        """Marks a plan. Where a step follows another for a state or a `depends_on`, an arrow with no file is added."""
        pairs = {(steps[n].skill, step.skill) for step in steps for n in step.after if steps[n].skill != step.skill}
        handoffs = [*self.handoffs, *(Handoff(*pair, "", "", True, False) for pair in sorted(pairs - self._needs))]
        return replace(self, handoffs=handoffs, steps=[step.skill for step in steps], planned=sorted(pairs))

    def among(self, skills: Collection[str]) -> "Flow":
        return replace(self, handoffs=[h for h in self.handoffs if h.producer in skills and h.consumer in skills])

    def through(self, skill: str) -> "Flow":
        """Only a skill, those that it waits for, and those that wait for it."""
        pairs = [(each.producer, each.consumer) for each in self.handoffs if each.is_needed or each.is_mismatch]
        graph = igraph.Graph.TupleList([(skill, skill), *pairs], directed=True)
        return self.among({graph.vs[n]["name"] for mode in ("in", "out") for n in graph.subcomponent(skill, mode)})

    def drawn(self, *, everything: bool = False) -> list[Handoff]:
        """The mismatches, a plan's way and the main lines. With `everything`, or with no need, all handoffs."""
        if everything or not self._needs:
            return list(self.handoffs)
        kept = _main_lines(self._needs) | _reduced(self.planned)
        return [h for h in self.handoffs if h.is_mismatch or (h.is_needed and (h.producer, h.consumer) in kept)]

    def drawing(self, name_of: Callable[[str], str], *, everything: bool = False) -> Drawing:
        """A skill's name is followed by the number of the skills that it waits for and has no arrow from."""
        if len(drawn := self.drawn(everything=everything)) > _MAX_DRAWN:
            raise BadInput(f"{len(drawn):,} arrows are too many to draw; narrow the flow to one skill or to a plan")
        pairs = {(each.producer, each.consumer) for each in drawn}
        hidden = Counter(consumer for _, consumer in self._needs - pairs)

        def box(skill: str) -> Box:
            text = f"{name_of(skill)} +{hidden[skill]}" if skill in hidden else name_of(skill)
            if skill in self.steps:
                return Box(skill, f"[{self.steps.index(skill)}] {text}", skill, "bold green")
            return Box(skill, text, skill)

        labels = _labels({path for each in drawn for path in (each.given, each.taken_as)})
        arrows = [self._arrow(each, labels) for each in drawn]
        return Drawing.layered(map(box, sorted(set(self.steps).union(*pairs))), arrows)

    def summary(self, *, everything: bool = False) -> str:
        drawn = self.drawn(everything=everything)
        skills = {end for each in drawn for end in (each.producer, each.consumer)}
        mismatches, left_out = sum(each.is_mismatch for each in drawn), len(self.handoffs) - len(drawn)
        return (
            f"{plural(len(skills.union(self.steps)), 'skill')}, {plural(len(drawn), 'arrow')}"
            + (f", {mismatches:,} mismatched" if mismatches else "")
            + ("; a plan waits for none" if drawn and not self._needs else "")
            + (f"; {left_out:,} more are not drawn" if left_out else "")
        )

    @property
    def _needs(self) -> set[Pair]:
        return {(each.producer, each.consumer) for each in self.handoffs if each.is_needed}

    def _arrow(self, handoff: Handoff, labels: Mapping[str, str]) -> Arrow:
        given, taken = labels[handoff.given], labels[handoff.taken_as]
        taken = taken.removeprefix(re.sub(r"\.\w+$|\w+$", "", given))
        label, style = (f"✗ {given} ≠ {taken}", "red") if handoff.is_mismatch else (given, "cyan")
        is_planned = handoff.is_needed and (handoff.producer, handoff.consumer) in self.planned
        return Arrow(handoff.producer, handoff.consumer, label, style, handoff.from_prose, is_planned)


def flow_of(session: Session) -> Flow:
    handoffs = sorted(
        Handoff(str(a), str(b), str(given), str(taken), need == "needed", grade == "read")
        for a, b, given, taken, need, grade in session.all_rows("handoff")
    )
    outputs: dict[str, list[str]] = {}
    for skill, made in sorted(session.all_rows("flow_output")):
        outputs.setdefault(str(skill), []).append(str(made))
    if not handoffs and (folders := sorted(session.all_rows("template_folder"))):
        hint = f"To draw them, give -L their own folder, such as {folders[0][0]}"
        return Flow(handoffs, outputs, why_empty=f"Only templates of skills hand files on, and are left out. {hint}")
    return Flow(handoffs, outputs)


def _labels(paths: Collection[str]) -> dict[str, str]:
    """Each file's name, or its whole path where another has that name."""
    names = {path: found[0] if (found := _SHORT_NAME.search(path)) else path for path in paths}
    counts = Counter(names.values())
    return {path: name if counts[name] == 1 else path for path, name in names.items()}


def _main_lines(needs: Collection[Pair]) -> set[Pair]:
    """In a large flow, each skill keeps the arrow from the last skill that it waits for, so that few lines cross.

    A skill that would be left with no arrow keeps the one to the first skill that waits for it.
    """
    if len(pairs := _reduced(needs)) <= _MAX_WHOLE:
        return pairs
    depth, takers = depths(sorted(pairs)), Counter(producer for producer, _ in needs)
    last = {b: a for a, b in sorted(pairs, key=lambda pair: (depth[pair[0]], takers[pair[0]], pair))}
    first = dict(sorted(pairs, key=lambda pair: (-depth[pair[1]], pair)))
    linked = {*last, *last.values()}
    return {(a, b) for b, a in last.items()} | {(a, b) for a, b in first.items() if a not in linked}


def _reduced(pairs: Collection[Pair]) -> set[Pair]:
    """The transitive reduction: the pairs that no longer chain joins. The skills of a cycle count as one."""
    if not pairs:
        return set()
    graph = igraph.Graph.TupleList(sorted(pairs), directed=True)
    cycles = graph.connected_components()
    component, acyclic = dict(zip(graph.vs["name"], cycles.membership, strict=True)), cycles.cluster_graph()
    indirect = [
        {far for reach in acyclic.neighborhood(nexts, len(cycles), "out", mindist=1) for far in reach}
        for nexts in acyclic.get_adjlist()
    ]
    return {(a, b) for a, b in pairs if component[b] not in indirect[component[a]]}
