"""Plans an adoption: which of the chosen edges pass the gate, and the files that declare them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...edits import breaches_if_declared
from ...facts import origin_of
from ...repository import Edge, Skill, qualified_name
from ...workspace import Session
from ..edits import FileChange, changed_file, is_inside, read_file
from ..front_matter import is_marked_generated
from .choice import Choice, chosen_edges
from .declaring import CannotDeclare, with_edge
from .model import AdoptedEdge, Adoption


def plan_adoption(session: Session, choice: Choice) -> Adoption:
    return _Planner(session, choice).plan()


class _Planner:
    def __init__(self, session: Session, choice: Choice) -> None:
        self._session, self._graph, self._choice = session, session.graph, choice
        self._adopted: list[AdoptedEdge] = []
        self._refused: list[AdoptedEdge] = []
        self._skipped: list[AdoptedEdge] = []
        self._before: dict[str, bytes] = {}
        self._distrusted = set(session.evaluator.rows(session.program.bundled("distrusted")))
        session.forget_stale_outer()

    def plan(self) -> Adoption:
        waiting = list(filter(self._is_open, chosen_edges(self._session, self._choice)))
        holding = self._session.evaluator.rows(self._session.program.bundled("edge"))
        settled = {frozenset(row[::2]) for row in (*holding, *self._graph.declared)}
        # Prose gives a pair one edge, and the next gets its turn only if that is refused.
        while True:
            taken = settled | {_pair(each) for each in self._adopted}
            turn, later = list[AdoptedEdge](), list[AdoptedEdge]()
            for each in waiting:
                is_free = each.origin == "log" or self._choice.edges or _pair(each) not in taken
                (turn if is_free else later).append(each)
                taken.add(_pair(each))
            if not turn:
                break
            for batch in self._passing(turn):
                self._adopted += batch
            waiting = later
        for batch in self._passing(waiting):
            self._skipped += (replace(e, reason="settled", message="the two have an edge already") for e in batch)
        return Adoption(tuple(self._files()), tuple(self._adopted), tuple(self._refused), tuple(self._skipped))

    def _is_open(self, each: AdoptedEdge) -> bool:
        """Whether an edge can go before the gate. If not, it is noted with the reason."""
        last = next(self._session.store.history.observations(each.edge), None)
        if last and not last.supports:
            # The log's removal would override the declaration.
            noted = self._refused if self._choice.edges else self._skipped
            noted.append(replace(each, reason="removed", message=f"it was removed by {origin_of(last.entry)}"))
        elif not self._choice.edges and not self._distrusted.isdisjoint(self._graph.spellings(each.edge)):
            self._skipped.append(replace(each, reason="distrusted", message="a rule distrusts it"))
        elif each.origin == "prose" and each.type == "similar_to" and not (self._choice.edges or self._choice.types):
            message = "it would say to pick only one of the two, and the words may speak of another job"
            self._skipped.append(replace(each, reason="unsure", message=message))
        elif obstacle := self._obstacle(each.edge):
            self._refused.append(replace(each, reason=obstacle[0], message=obstacle[1]))
        else:
            return True
        return False

    def _obstacle(self, edge: Edge) -> tuple[str, str] | None:
        """Why the source's file cannot take an edge."""
        graph, skill = self._graph, self._graph.skills[edge.source]
        if absent := next((end for end in (edge.source, edge.target) if end not in graph.filed), None):
            return "no_file", f"{absent} is only in the log, and has no file"
        if not is_inside(skill.root / skill.file, graph.roots):
            return "outside", f"{skill.file} is reached through a link that leaves the library"
        if graph.layout.copy_of(graph.layout.document_of(skill)):
            return "copy", f"{skill.file} is a copy, whose original is not in the library"
        if skill.id not in self._before:
            self._before[skill.id] = read_file(skill.root / skill.file)
        if is_marked_generated(self._before[skill.id]):
            return "generated", f"{skill.file} is generated; declare the edge in its source"
        try:
            with_edge(self._before[skill.id], edge.type, self._spelling(edge))
        except CannotDeclare as fault:
            return "front_matter", f"{skill.file} cannot take it: {fault}"
        return None

    def _passing(self, edges: Sequence[AdoptedEdge]) -> Iterator[Sequence[AdoptedEdge]]:
        """The batches that pass the gate, each with all that is adopted by then. The other edges are refused."""
        waiting = [edges] if edges else []
        while waiting:
            batch = waiting.pop()
            breaches = breaches_if_declared(self._session, [each.edge for each in (*self._adopted, *batch)], most=1)
            if not breaches:
                yield batch
            elif len(batch) == 1:
                self._refused.append(replace(batch[0], reason=breaches[0].rule, message=breaches[0].message))
            else:
                waiting += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]

    def _files(self) -> Iterator[FileChange]:
        after: dict[str, bytes] = {}
        for each in self._adopted:
            data = after.get(each.source, self._before[each.source])
            after[each.source] = with_edge(data, each.type, self._spelling(each.edge))
        for skill in map(self._graph.skills.__getitem__, sorted(after)):
            yield changed_file(skill.root, skill.file, self._before[skill.id], after[skill.id])

    def _spelling(self, edge: Edge) -> str:
        """The plainest name that leads from the source to the target."""
        source, target = self._graph.skills[edge.source], self._graph.skills[edge.target]
        resolve = self._graph.resolver.resolve
        return next((name for name in _names(target) if resolve(name, source) == (target.id,)), target.id)


def _names(skill: Skill) -> Iterator[str]:
    steps = skill.path.split("/")
    paths = ("/".join(steps[-count:]) for count in range(1, len(steps) + 1))
    return (name for name in (skill.name, qualified_name(skill.plugin, skill.name), *paths) if "," not in name)


def _pair(each: AdoptedEdge) -> frozenset[object]:
    return frozenset((each.source, each.target))
