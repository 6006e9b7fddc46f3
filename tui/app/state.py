"""What the views show: a copy of the library's state, so that moving about never waits for a question."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from skilllog import Finding, Library, LogEntry, Part, PartIndex, Report, Skill

from ..interpreter import Interpreter, Vocabulary
from .graph.adjacency import Adjacency
from .jobs import Jobs

_MOST_WARNINGS = 3


@dataclass(frozen=True)
class Snapshot:
    library: Library | None = None
    skills: Mapping[str, Skill] = field(default_factory=dict)
    log: list[LogEntry] = field(default_factory=list)
    adjacency: Adjacency = field(default_factory=Adjacency)
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    warnings: list[str] = field(default_factory=list)
    parts: Mapping[str, Part] = field(default_factory=dict)

    def renewed(self, library: Library) -> "Snapshot":
        """A snapshot of the library as it is now: this one, where nothing has changed."""
        log = library.log()
        if library is self.library and library.skills is self.skills and len(log) == len(self.log):
            return self
        adjacency = Adjacency(library.all_edges(), library.cyclic_edges())
        return Snapshot(
            library, library.skills, log, adjacency, Vocabulary.of(library), library.warnings, library.parts
        )


class State:
    """The views' shared state. `report` and `parts` come after a check; `problem` is why the files cannot be used."""

    def __init__(self, interpreter: Interpreter, jobs: Jobs, changed: Callable[[], None]) -> None:
        self.interpreter, self.jobs, self._changed = interpreter, jobs, changed
        self.snapshot = Snapshot()
        self.mentions = Adjacency()
        self.report: Report | None = None
        self.parts: PartIndex | None = None
        self.findings_of: Mapping[str, list[Finding]] = {}
        self.check_problem = self.problem = ""
        self._mentions_read_from: object = None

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

    def has_part(self, part_id: object) -> bool:
        """Whether there is a skill or another part to open."""
        return part_id in self.skills or part_id in self.snapshot.parts

    def load(self, failed: Callable[[str], object]) -> None:
        def read() -> Snapshot:
            self.library.require_parts()
            return self.snapshot.renewed(self.library)

        self.jobs.start("Reading skills", read, self._take, failed)

    def refresh(self, *, quietly: bool = False) -> None:
        """Takes a new snapshot. Call it after a job that may have changed the rules or the log."""
        title, failed = ("", lambda problem: None) if quietly else ("Updating", None)
        self.jobs.start(title, lambda: self.snapshot.renewed(self.library), self._take, failed, background=quietly)

    def reload(self) -> None:
        def read() -> Snapshot:
            self.interpreter.scratchpad.reload()
            return self.snapshot.renewed(self.library)

        def done(snapshot: Snapshot) -> None:
            self.problem = ""
            self._take(snapshot)

        self.jobs.start("Reloading", read, done, self._warn)

    def _take(self, snapshot: Snapshot) -> None:
        if snapshot is self.snapshot:
            return
        if new := [warning for warning in snapshot.warnings if warning not in self.snapshot.warnings]:
            self.jobs.notify("\n".join(warning.partition("\n")[0] for warning in new[:_MOST_WARNINGS]), "warning")
        self.snapshot = snapshot
        self._changed()
        if self._mentions_read_from is not snapshot.skills:
            self.jobs.start("Reading mentions", self._read_mentions, self._take_mentions, background=True)
        self.jobs.start("Checking", lambda: self.library.check(), self._take_report, self._lose_report, background=True)

    def _warn(self, problem: str) -> None:
        self.problem = problem
        self._changed()

    def _read_mentions(self) -> tuple[object, Adjacency]:
        return self.library.skills, Adjacency.of_texts(self.library.prose_edges(), self.library.all_mentions())

    def _take_mentions(self, read: tuple[object, Adjacency]) -> None:
        self._mentions_read_from, self.mentions = read
        self._changed()

    def _take_report(self, report: Report) -> None:
        findings_of = defaultdict(list)
        for finding in report.findings:
            for skill in finding.skills:
                findings_of[skill].append(finding)
        self.report, self.findings_of, self.check_problem = report, dict(findings_of), ""
        self._changed()
        self._read_parts(report)

    def _lose_report(self, problem: str) -> None:
        self.report, self.findings_of, self.check_problem = None, {}, problem
        self._changed()
        self._read_parts(Report(0, ()))

    def _read_parts(self, report: Report) -> None:
        def take(parts: PartIndex) -> None:
            self.parts = parts
            self._changed()

        self.jobs.start("Reading parts", lambda: self.library.part_index(report), take, background=True)
