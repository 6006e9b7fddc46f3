"""An open library: a project's rules, its files and its log, joined. Each is loaded when it is first needed."""

from __future__ import annotations

import re
from collections import ChainMap, Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from skilllog import dsl
from skilllog.dsl import Source, Value

from .. import datalog
from .logs import DefaultLog, LogView, fingerprint_of, open_log
from .project import Options, Project
from .rules import Rules
from .snapshot import Snapshot

if TYPE_CHECKING:
    from ..facts import BulkInput, Input, SourcedRows
    from ..graph import SkillGraph
    from ..log import Fingerprint, Log, LogEntry
    from ..search import Index, Matching
    from .facts import ProgramFacts
    from .store import Store

Answer = TypeVar("Answer")

FINDING_INPUT = "finding"

_MAX_PATCHED_FILES = 200
# Names that the rules, the config or the plugins come from.
_CONFIGURATION_NAME = re.compile(
    r"\.claude-plugin.*|\.gitignore|(plugin|marketplace)\.json|.*\.(skl|[ct]sv|toml)", re.IGNORECASE
)


class Session:
    """Answers questions about a library, and takes its edits. `Session.open` makes the first, and it the others.

    `findings` gives the rows of the input `finding`. `log` stands in for the project's own. `base` is a session with
    the same files and log, whose store and search index are shared.
    """

    def __init__(
        self,
        project: Project,
        rules: Rules,
        snapshot: Snapshot,
        findings: Callable[[Session], SourcedRows] | None = None,
        *,
        log: Log | None = None,
        base: Session | None = None,
    ) -> None:
        self.project, self.rules, self._snapshot = project, rules, snapshot
        self.options, self.config = project.options, project.config
        # The facts on a change, where the library is compared with a commit.
        self.change_inputs: dict[str, Input] = base.change_inputs if base else {}
        self._findings, self._log, self._base = findings, log, base
        self._store: Store | None = None
        self._matching: Matching | None = None
        self._facts: ProgramFacts | None = None
        self._finding_input: BulkInput | None = None
        self._evaluator: datalog.Evaluator | None = None
        self._lookup: datalog.Lookup | None = None
        self._fingerprint: Fingerprint | None = None
        self._whole: tuple[str, Session] | None = None
        self._seen: Counter[str] = Counter()
        self._generation = 0

    @classmethod
    def open(
        cls, options: Options, unsaved: Sequence[Source] = (), findings: Callable[[Session], SourcedRows] | None = None
    ) -> Session:
        project = Project(options)
        return cls(project, Rules(project, unsaved), Snapshot(project), findings)

    # What it is made of

    @property
    def program(self) -> dsl.Program:
        return self.rules.compiled.program

    @property
    def snapshot(self) -> Snapshot:
        return self._base.snapshot if self._base else self._snapshot

    @cached_property
    def log(self) -> Log:
        """The log as it is stored."""
        return self._base.log if self._base else self._log or self.open_log(self.options.store)

    def open_log(self, store: str | None) -> Log:
        return open_log(store, self.project, self._current_fingerprint)

    def view(self, log: Log, *, is_store: bool | None = None) -> LogView:
        """A log with paths from the roots. It is taken for a `--store` if this session's is one."""
        is_store = bool(self.options.store) if is_store is None else is_store
        return LogView(log, self.project, self.snapshot, is_store=is_store)

    @property
    def store(self) -> Store:
        if self._store is None:
            from ..graph import SkillGraph
            from .store import Store

            if self._base and self._base.rules.symmetric_types == self.rules.symmetric_types:
                self._store = self._base.store
            else:
                snapshot = self.snapshot
                graph = SkillGraph(
                    self.options.roots, snapshot.reading, self.rules.symmetric_types, snapshot.surroundings
                )
                self._store = Store(graph, self._shown_log(), self.options.at)
        return self._store

    @property
    def graph(self) -> SkillGraph:
        return self.store.graph

    @property
    def matching(self) -> Matching:
        if self._matching is None:
            from ..search import Matching

            options = self.options
            self._matching = (
                self._base.matching if self._base else Matching(self.graph, options.model, options.progress)
            )
        return self._matching

    @property
    def index(self) -> Index:
        return self.matching.index

    @property
    def finding_input(self) -> BulkInput:
        if self._finding_input is None:
            from ..facts import BulkInput

            self._finding_input = BulkInput(lambda: self._findings(self) if self._findings else ())
        return self._finding_input

    @property
    def facts(self) -> ProgramFacts:
        if self._facts is None:
            from ..facts import BulkInput
            from .facts import ProgramFacts

            own: dict[str, Input] = {"similarity": self.matching.similarities, FINDING_INPUT: self.finding_input}
            # An old commit is checked under today's rules, so a changed pack is always a new finding.
            own["changed_copy"] = BulkInput(tuple if self.snapshot.is_committed else self.rules.changed_packs)
            own["namesake_invariant"] = BulkInput(self.rules.namesakes)
            inputs = ChainMap(own, self.change_inputs, self.store.inputs)
            self._facts = ProgramFacts(self.program, self.rules.files, inputs, self.project)
        return self._facts

    @property
    def evaluator(self) -> datalog.Evaluator:
        if self._evaluator is None:
            self._evaluator = datalog.Evaluator(self.program, self.facts, self.options.engine, self.options.limits)
        return self._evaluator

    @property
    def lookup(self) -> datalog.Lookup:
        if self._lookup is None:
            self._lookup = datalog.Lookup(self.program, self.facts)
        return self._lookup

    # Questions

    @contextmanager
    def current(self) -> Iterator[Session]:
        """Spans every use of the store: takes in what other processes have logged, and keeps other threads out."""
        with self.store.lock:
            self.store.catch_up()
            self.drop_stale_rows()
            yield self

    def drop_stale_rows(self, foreseen: datalog.HypotheticalLookup | None = None) -> None:
        if self._generation != self.store.generation:  # maintenance has changed the skills themselves
            self._generation = self.store.generation
            self.close()
            self._facts = self._finding_input = self._lookup = self._matching = None
            if self._base:
                self._base.drop_stale_rows()
        if changed := self.store.revisions - self._seen:
            self._seen = self.store.revisions.copy()
            if self._finding_input and self._finding_input.is_computed:
                self._finding_input.forget()
                changed[FINDING_INPUT] = 1
            if self._evaluator:
                self._evaluator.forget(changed)
            if self._lookup:
                self._lookup.forget(changed, foreseen)

    def rows(self, name: str, *pattern: Value | None) -> Collection[Any]:
        """A bundled relation's rows that start with the pattern, in which None is any value. It is quick for a few."""
        relation = self.program.bundled(name)
        return self.ask(lambda source: source.rows(relation, pattern + (None,) * (relation.arity - len(pattern))))

    def all_rows(self, name: str) -> list[Any]:
        """A whole bundled relation."""
        return self.evaluator.rows(self.program.bundled(name))

    def ask(self, question: Callable[[datalog.Answers], Answer], assuming: datalog.Changes | None = None) -> Answer:
        """Answers a question on demand or, where that is too much work, with the evaluator.

        So `question` may be called twice. `assuming` changes inputs for this question alone.
        """
        lookup = datalog.HypotheticalLookup(self.lookup, assuming) if assuming else self.lookup
        with suppress(datalog.TooMuchWork), lookup.question():
            return question(lookup)
        if not assuming:
            with self.evaluator.question():
                return question(self.evaluator)
        evaluator = datalog.Evaluator(self.program, lookup.facts, self.options.engine, self.options.limits)
        with closing(evaluator), evaluator.question():
            return question(evaluator)

    def cancel(self) -> None:
        if evaluator := self._evaluator:
            evaluator.cancel()

    def close(self) -> None:
        evaluator, self._evaluator = self._evaluator, None
        if evaluator:
            evaluator.close()

    # Other sessions

    def with_rules(
        self, unsaved: Sequence[Source] = (), options: Options | None = None, open_files: Sequence[Source] = ()
    ) -> Session:
        """The same files and log under more rules, or under options that choose other rules."""
        project = Project(options, self.config) if options else self.project
        rules = Rules(project, (*self.rules.unsaved, *unsaved), open_files)
        return Session(project, rules, self.snapshot, self._findings, base=self)

    def with_snapshot(self, snapshot: Snapshot) -> Session:
        """The same rules and log over other files."""
        return Session(self.project, self.rules, snapshot, self._findings, log=self._log)

    def fork(self, entries: Sequence[LogEntry] = ()) -> Session:
        """A copy with these numbered entries applied, to see what they would do. Its log is in memory."""
        store = self.store.fork(entries)
        project = self.project if self.options.at is None else Project(replace(self.options, at=None), self.config)
        other = Session(project, self.rules, self.snapshot, self._findings, log=store.log)
        other._store = store
        return other

    def whole(self) -> Session:
        """The session that judges and logs edits: one of the log's folder, or this one where that is its root.

        An edit can break a skill anywhere in the repository. Asking for it reads none of this session's own files.
        """
        is_shared = isinstance(self.log, DefaultLog) and self.options.at is None
        if not is_shared or self.project.log_folder == self.project.root:
            return self
        project = self.project.at(self.project.log_folder)
        snapshot = Snapshot(project)
        digest = snapshot.digest()  # nothing watches the files outside the roots
        if self._whole is None or self._whole[0] != digest:
            self._whole = digest, Session(project, self.rules, snapshot, self._findings)
        return self._whole[1]

    @property
    def has_given_rules(self) -> bool:
        """Whether it has rules beyond the config's. Their paths start at this root, so edits must pass here too."""
        return bool(self.options.rules or self.rules.unsaved)

    def for_edits(self) -> Session:
        return self if self.has_given_rules else self.whole()

    def reloaded(self) -> Session:
        """A new session from the files as they are now. Raises where they cannot be used."""
        fresh = Session.open(self.options, self.rules.unsaved, self._findings)
        fresh.facts  # noqa: B018 - loads the rules and the store
        return fresh

    def patched(self, changed: Collection[Path]) -> Session | None:
        """Takes in a few changed files without reading the others again. None where all must be read again.

        Where skills came or went it gives another session, and this one is of no use afterwards.
        """
        if self._base or len(changed) > _MAX_PATCHED_FILES or any(map(self._is_configuration, changed)):
            return None
        if not self.snapshot.is_parsed:
            return None
        with self.current():
            if not (snapshot := self.snapshot.updated(changed)):
                return None
            if self.store.replace_skills(snapshot.reading):
                self._snapshot, self._fingerprint = snapshot, None
                self.matching.follow(self.graph)
                self.drop_stale_rows()
                return self
            other = self.with_snapshot(snapshot)
            other._matching = self.matching
            other.store.lock = self.store.lock  # a request that is waiting for this one shares the index too
            other.matching.follow(other.graph)
            other._lookup = datalog.Lookup(self.program, other.facts, shared=self._lookup)  # the same compiled rules
            self.close()
            return other

    def _is_configuration(self, path: Path) -> bool:
        is_read = any(each.is_relative_to(path) or path.is_relative_to(each) for each in self.rules.files.read)
        return is_read or bool(_CONFIGURATION_NAME.fullmatch(path.name))

    def _shown_log(self) -> Log:
        return self._base._shown_log() if self._base else self._log or self.view(self.log)

    def _current_fingerprint(self) -> Fingerprint:
        if self._fingerprint is None:
            self._fingerprint = fingerprint_of(self.snapshot.reading.skills, self.rules, self.config)
        return self._fingerprint
