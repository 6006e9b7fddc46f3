"""What the views show: a copy of the library's state, so that moving about never waits for a question."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from queue import SimpleQueue

from skilllog import Finding, Library, Report
from skilllog.engine.log import LogEntry
from skilllog.engine.repository import Part, Skill
from skilllog.engine.views import LibraryMap, map_of, short_names, stated_edges

from ..interpreter import Interpreter, Vocabulary
from .jobs import Jobs

_MAX_WARNINGS = 3


@dataclass(frozen=True)
class ShownLibrary:
    library: Library | None = None
    skills: Mapping[str, Skill] = field(default_factory=dict)
    log: list[LogEntry] = field(default_factory=list)
    # The stated edges, which are there before any text is scanned, and the ends of those that lie on a cycle.
    stated: LibraryMap = field(default_factory=lambda: LibraryMap({}, [], ()))
    cyclic: Collection[tuple[str, str]] = ()
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    warnings: list[str] = field(default_factory=list)
    parts: Mapping[str, Part] = field(default_factory=dict)
    short_names: Mapping[str, str] = field(default_factory=dict)
    read_from: object = None

    def renewed(self, library: Library, *, reloaded: bool = False) -> "ShownLibrary":
        """A snapshot of the library as it is now: this one, where nothing has changed."""
        log, has_same_skills = library.log(), library.skills is self.read_from and not reloaded
        if library is self.library and has_same_skills and len(log) == len(self.log):
            return self
        skills = self.skills if has_same_skills else dict(library.skills)  # a reload may change its own in place
        session, vocabulary = library.session, Vocabulary.of(library)
        with session.current():
            stated = LibraryMap({}, stated_edges(session), session.rules.symmetric_types)
            cyclic = {(str(a), str(b)) for a, b, _ in session.rows("backbone_cycle", None, None, None)}
        warnings, names = library.warnings, short_names(skills)
        return ShownLibrary(
            library, skills, log, stated, cyclic, vocabulary, warnings, library.parts, names, library.skills
        )


class State:
    """The views' shared state. `report` comes after a check, and `problem` is why the files cannot be used."""

    def __init__(self, interpreter: Interpreter, jobs: Jobs, changed: Callable[[], None]) -> None:
        self.interpreter, self.jobs, self._changed = interpreter, jobs, changed
        self.snapshot = ShownLibrary()
        self.report: Report | None = None
        self.map: LibraryMap | None = None
        self.findings_by_part: Mapping[str, list[Finding]] = {}
        self.check_problem = self.map_problem = self.problem = ""
        self._expects_map = False
        # The changes that no reload has taken in yet, since a later reload replaces one that waits.
        self._unread: SimpleQueue[Collection[Path]] = SimpleQueue()

    @property
    def library(self) -> Library:
        """The library, for use only inside a job."""
        return self.interpreter.library

    @property
    def skills(self) -> Mapping[str, Skill]:
        return self.snapshot.skills

    @property
    def is_loaded(self) -> bool:
        return self.snapshot.library is not None

    def short_name(self, part_id: str) -> str:
        return self.snapshot.short_names.get(part_id, part_id)

    def has_part(self, part_id: object) -> bool:
        """Whether there is a skill or another part to open."""
        return part_id in self.skills or part_id in self.snapshot.parts

    def expect_map(self, wait: Callable[[], LibraryMap | None], then: Callable[[], object]) -> None:
        """Shows a map that another process is making. Our own scan waits for it, and then finds the cache filled."""

        def take(map_: LibraryMap | None) -> None:
            self._expects_map = False
            if map_ and map_.nodes:
                self._take_map(map_)
            if self.is_loaded:
                self._read_texts()
            then()

        self._expects_map = True
        self.jobs.wait_apart(wait, take)

    def load(self, failed: Callable[[str], object]) -> None:
        def read() -> ShownLibrary:
            self.library.session.graph.require_parts()
            return self.snapshot.renewed(self.library)

        self.jobs.start("Reading skills", read, self._take, failed)

    def refresh(self, *, quietly: bool = False) -> None:
        """Takes a new snapshot. Call it after a job that may have changed the rules or the log."""
        title, failed = ("", lambda problem: None) if quietly else ("Updating", None)
        self.jobs.start(title, lambda: self.snapshot.renewed(self.library), self._take, failed, background=quietly)

    def reload(self, changed: Collection[Path] = ()) -> None:
        """Reads the changed paths again, or with none, all files."""
        self._unread.put(changed)

        def read() -> ShownLibrary:
            batches = [self._unread.get() for _ in range(self._unread.qsize())]
            try:
                if batches:
                    self.interpreter.scratchpad.reload(set().union(*batches) if all(batches) else ())
            except Exception:
                self._unread.put(())
                raise
            return self.snapshot.renewed(self.library, reloaded=True)

        def done(snapshot: ShownLibrary) -> None:
            self.problem = ""
            self._take(snapshot)

        self.jobs.start("Reloading", read, done, self._warn)

    def _take(self, snapshot: ShownLibrary) -> None:
        if snapshot is self.snapshot:
            return
        if new := [warning for warning in snapshot.warnings if warning not in self.snapshot.warnings]:
            self.jobs.notify("\n".join(warning.partition("\n")[0] for warning in new[:_MAX_WARNINGS]), "warning")
        self.snapshot = snapshot
        self._changed()
        if not self._expects_map:
            self._read_texts()

    def _read_texts(self) -> None:
        links = partial(self.jobs.start, "Reading links", self._read_map, self._take_map, self._lose_map)
        check = partial(
            self.jobs.start,
            "Checking",
            lambda: self.library.check(),
            self._take_report,
            partial(self._take_report, None),
        )
        for start in (check, links) if self.map and not self.report else (links, check):
            start(background=True)

    def _warn(self, problem: str) -> None:
        self.problem = problem
        self._changed()

    def _read_map(self) -> LibraryMap:
        with self.library.session.current():
            return map_of(self.library.session)

    def _take_map(self, map_: LibraryMap) -> None:
        self.map = map_
        self._place_findings()

    def _lose_map(self, problem: str) -> None:
        self.map_problem = f"{problem}\nCtrl-R tries again."
        self._changed()

    def _place_findings(self) -> None:
        self.findings_by_part = self.map.findings_by_part(self.report.findings) if self.map and self.report else {}
        self._changed()

    def _take_report(self, report: Report | None, problem: str = "") -> None:
        self.report, self.check_problem = report, problem
        self._place_findings()
