"""Forward reachability: which skills could ever run from what is at hand. It ignores state, so it overestimates."""

from collections.abc import Collection, Iterable

from ..catalogue import Catalogue
from ..terms import Kind


class Reachability:
    """The set of reachable skills. It grows in rounds, so that those nearest to what is at hand come first."""

    def __init__(self, catalogue: Catalogue, fillable: Iterable[Kind], ran: Iterable[str]) -> None:
        self._catalogue = catalogue
        self._met: dict[str, int] = {}
        self._skills: set[str] = set()
        self._next = [*catalogue.sources, *ran]
        self.given: set[Kind] = set()
        self.fillable: set[Kind] = set()
        for kind in fillable:
            self._fill(kind)

    def __contains__(self, skill: object) -> bool:
        return skill in self._skills or skill not in self._catalogue.need_counts

    def lacking(self, skill: str) -> int:
        """How many of a skill's inputs and prerequisites cannot be had."""
        return 0 if skill in self else self._catalogue.need_counts[skill] - self._met.get(skill, 0)

    @property
    def finished(self) -> bool:
        return not self._next

    def grow(self, goals: Collection[Collection[Kind]] | None = None, at_least: int = 0) -> None:
        """Adds skills until no more can run, or until it has `at_least` so many and gives one kind of each goal."""
        while self._next:
            if goals and len(self._skills) >= at_least and not any(map(self.given.isdisjoint, goals)):
                return
            ready, self._next = self._next, []
            for skill in ready:
                if skill not in self._skills:
                    self._run(skill)

    def _run(self, skill: str) -> None:
        self._skills.add(skill)
        self._meet(self._catalogue.dependents.get(skill, ()))
        for kind in self._catalogue.products.get(skill, ()):
            if kind not in self.given:
                self.given.add(kind)
                for wanted in self._catalogue.feeds(kind):
                    self._fill(wanted)

    def _fill(self, kind: Kind) -> None:
        if kind not in self.fillable:
            self.fillable.add(kind)
            self._meet(self._catalogue.consumers.get(kind, ()))

    def _meet(self, skills: Iterable[str]) -> None:
        met, counts = self._met, self._catalogue.need_counts
        for skill in skills:
            met[skill] = count = met.get(skill, 0) + 1
            if count == counts[skill]:
                self._next.append(skill)
