"""What the views show: a copy of the library's state, so that moving about never waits for a question."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Literal

from skilllog import Finding, Library, Report
from skilllog.engine.edits import Proposal
from skilllog.engine.log import LogEntry
from skilllog.engine.repository import Document, Part, Skill
from skilllog.engine.views import LibraryMap, map_of, short_names, stated_edges

from ..interpreter import Interpreter, Vocabulary
from .jobs import Jobs

_MAX_WARNINGS = 3


@dataclass(frozen=True)
class ShownLibrary:
    library: Library | None = None
    skills: Mapping[str, Skill] = field(default_factory=dict)
    log: list[LogEntry] = field(default_factory=list)
    history: Mapping[str, list[LogEntry]] = field(default_factory=dict)
    # The stated edges, which are there before any text is scanned, and the ends of those that lie on a cycle.
    stated: LibraryMap = field(default_factory=LibraryMap)
    cyclic: Collection[tuple[str, str]] = ()
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    warnings: list[str] = field(default_factory=list)
    parts: Mapping[str, Part] = field(default_factory=dict)
    documents: Mapping[str, Document] = field(default_factory=dict)
    short_names: Mapping[str, str] = field(default_factory=dict)
    read_from: object = None

    def renewed(self, library: Library, *, reloaded: bool = False) -> "ShownLibrary":
        """A snapshot of the library as it is now: this one, where nothing has changed."""
        log, has_same_skills = library.log(), library.skills is self.read_from and not reloaded
        if library is self.library and has_same_skills and len(log) == len(self.log):
            return self
        skills = self.skills if has_same_skills else dict(library.skills)  # a reload may change its own in place
        with library.session.current() as session:
            history = {skill: list(session.store.history.about(skill)) for skill in skills}
            stated = LibraryMap({}, stated_edges(session), session.rules.symmetric_types)
            cyclic = {(str(a), str(b)) for a, b, _ in session.rows("backbone_cycle", None, None, None)}
        vocabulary = Vocabulary.of(library)
        warnings = library.warnings
        parts = library.parts
        documents, names = session.graph.layout.documents, short_names(skills)
        return ShownLibrary(
            library, skills, log, history, stated, cyclic, vocabulary, warnings, parts, documents, names, library.skills
        )


class State:
    """The views' shared state. `report` comes after a check, and `problems` say why any reading has failed.

    `graph` is the `map`, but while that is read again it already has the stated edges as they are now.
    """

    def __init__(self, interpreter: Interpreter, jobs: Jobs, changed: Callable[[], None]) -> None:
        self.interpreter, self.jobs, self._changed = interpreter, jobs, changed
        self.scratchpad = interpreter.scratchpad
        self.snapshot = ShownLibrary()
        self.graph = LibraryMap()
        self.report: Report | None = None
        self.map: LibraryMap | None = None
        self.findings_by_part: Mapping[str, list[Finding]] = {}
        self.problems: dict[Literal["files", "map", "check"], str] = {}
        self.expects_map = False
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
        """A plugin or a server keeps its id, since a skill often has its name."""
        if (part := self.snapshot.parts.get(part_id)) and part.kind in ("agent", "command"):
            return self.graph.name_of(part_id)
        return self.snapshot.short_names.get(part_id, part_id)

    def part(self, part_id: object) -> Skill | Part | None:
        """The skill or other part, if this is the id of one."""
        return self.skills.get(part_id) or self.snapshot.parts.get(part_id) if isinstance(part_id, str) else None

    def text_of(self, part_id: str) -> Skill | Document | None:
        return self.skills.get(part_id) or self.snapshot.documents.get(part_id)

    def take_first_map(self, map_: LibraryMap | None) -> None:
        """Shows a map from another process. Our own scan has waited for it, and now finds the cache filled."""
        self.expects_map = False
        if map_ and map_.nodes:
            self._take_map(map_)
        if self.is_loaded:
            self._read_texts()

    def load(self, failed: Callable[[str], object]) -> None:
        def read() -> ShownLibrary:
            self.library.session.graph.require_parts()
            return self.snapshot.renewed(self.library)

        self.jobs.start("Reading skills", read, self._take, failed)

    def refresh(self, *, quietly: bool = False) -> None:
        """Takes a new snapshot. Call it after a job that may have changed the rules or the log."""
        title, failed = ("", lambda problem: None) if quietly else ("Updating", None)
        self.jobs.start(title, lambda: self.snapshot.renewed(self.library), self._take, failed, background=quietly)

    def tell_of_edit(self, proposal: Proposal) -> None:
        entry = proposal.entries[-1]
        self.jobs.notify(f"Logged as entry {entry.number}: {entry.summary}. 5, then r undoes it.")
        self.refresh()

    def reload(self, changed: Collection[Path] = ()) -> None:
        """Reads the changed paths again, or with none, all files."""
        self._unread.put(changed)

        def read() -> ShownLibrary:
            batches = [self._unread.get() for _ in range(self._unread.qsize())]
            try:
                if batches:
                    self.scratchpad.reload(set().union(*batches) if all(batches) else ())
            except Exception:
                self._unread.put(())
                raise
            return self.snapshot.renewed(self.library, reloaded=True)

        def done(snapshot: ShownLibrary) -> None:
            self.problems.pop("files", None)
            self._take(snapshot)

        self.jobs.start("Reloading", read, done, partial(self._fail, "files"))

    def _take(self, snapshot: ShownLibrary) -> None:
        if snapshot is self.snapshot:
            return
        if new := [warning for warning in snapshot.warnings if warning not in self.snapshot.warnings]:
            self.jobs.notify("\n".join(warning.partition("\n")[0] for warning in new[:_MAX_WARNINGS]), "warning")
        self.snapshot = snapshot
        in_text = (e for e in self.graph.links if e.basis.is_in_text and self.part(e.source) and self.part(e.target))
        self.graph = replace(self.graph, links=[*snapshot.stated.links, *in_text], symmetric=snapshot.stated.symmetric)
        self._changed()
        if not self.expects_map:
            self._read_texts()

    def _read_texts(self) -> None:
        def read_map() -> LibraryMap:
            with self.library.session.current() as session:
                return map_of(session)

        start = partial(self.jobs.start, background=True)
        links = partial(start, "Reading links", read_map, self._take_map, partial(self._fail, "map"))
        check = partial(
            start, "Checking", lambda: self.library.check(), self._take_report, partial(self._fail, "check")
        )
        for job in (check, links) if self.map and not self.report else (links, check):
            job()

    def _fail(self, reading: Literal["files", "map", "check"], problem: str) -> None:
        self.problems[reading] = f"{problem}\nCtrl-R tries again."
        self._take_report(None if reading == "check" else self.report)

    def _take_map(self, map_: LibraryMap) -> None:
        self.map = self.graph = map_
        self._take_report(self.report)

    def _take_report(self, report: Report | None) -> None:
        self.report = report
        self.findings_by_part = self.map.findings_by_part(report.findings) if self.map and report else {}
        self._changed()
