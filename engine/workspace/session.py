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

from .. import datalog, facts as inputs, graph as graphs, search
from .logs import LogView, fingerprint_of, open_log
from .project import Options, Project
from .rules import Rules
from .snapshot import Snapshot

if TYPE_CHECKING:
    from ..facts import Input, SourcedRows
    from ..log import Fingerprint, Log, LogEntry
    from .facts import ProgramFacts
    from .store import Store

Answer = TypeVar("Answer")
Findings = Callable[["Session"], "SourcedRows"]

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
        findings: Findings = lambda _: (),
        *,
        log: Log | None = None,
        base: Session | None = None,
    ) -> None:
        self.project, self.rules, self._snapshot = project, rules, snapshot
        self.options, self.config = project.options, project.config
        # The facts on a change, where the library is compared with a commit.
        self.change_inputs: dict[str, Input] = base.change_inputs if base else {}
        self._findings, self._base = findings, base
        self._log: Log | None = base._log if base else log
        self._evaluator: datalog.Evaluator | None = None
        self._lookup: datalog.Lookup | None = None
        self._whole: tuple[str, Session] | None = None
        self._seen: Counter[str] = Counter()
        self._generation = 0

    @classmethod
    def open(cls, options: Options, unsaved: Sequence[Source] = (), findings: Findings = lambda _: ()) -> Session:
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
        return open_log(store, self.project, lambda: self._fingerprint)

    def view(self, log: Log, *, is_store: bool | None = None) -> LogView:
        """A log with paths from the roots. It is taken for a `--store` if this session's is one."""
        is_store = bool(self.options.store) if is_store is None else is_store
        return LogView(log, self.project, self.snapshot, is_store=is_store)

    @cached_property
    def store(self) -> Store:
        from .store import Store

        snapshot, symmetric = self.snapshot, self.rules.symmetric_types
        if self._base and self._base.rules.symmetric_types == symmetric:
            return self._base.store
        graph = graphs.SkillGraph(self.options.roots, snapshot.reading, symmetric, snapshot.surroundings)
        return Store(graph, self._log or self.view(self.log), self.options.at)

    @property
    def graph(self) -> graphs.SkillGraph:
        return self.store.graph

    @cached_property
    def matching(self) -> search.Matching:
        options = self.options
        return self._base.matching if self._base else search.Matching(self.graph, options.model, options.progress)

    @property
    def index(self) -> search.Index:
        return self.matching.index

    @cached_property
    def finding_input(self) -> inputs.BulkInput:
        return inputs.BulkInput(lambda: self._findings(self))

    @cached_property
    def facts(self) -> ProgramFacts:
        from .facts import ProgramFacts

        own: dict[str, Input] = {
            "similarity": self.matching.similarities,
            FINDING_INPUT: self.finding_input,
            # An old commit is checked under today's rules, so a changed pack is always a new finding.
            "changed_copy": inputs.BulkInput(tuple if self.snapshot.is_committed else self.rules.changed_packs),
            "namesake_invariant": inputs.BulkInput(self.rules.namesakes),
        }
        bundled = ChainMap(own, self.change_inputs, self.store.inputs)
        return ProgramFacts(self.program, self.rules.files, bundled, self.project)

    @cached_property
    def _fingerprint(self) -> Fingerprint:
        return fingerprint_of(self.snapshot.reading.skills, self.rules, self.config)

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
            self._lookup = None
            self._forget("facts", "finding_input", "matching")
            if self._base:
                self._base.drop_stale_rows()
        if changed := self.store.revisions - self._seen:
            self._seen = self.store.revisions.copy()
            if self.finding_input.is_computed:
                self.finding_input.forget()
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
        project = self.project.with_options(options or self.options)
        rules = Rules(project, (*self.rules.unsaved, *unsaved), open_files)
        return Session(project, rules, self.snapshot, self._findings, base=self)

    def with_snapshot(self, snapshot: Snapshot) -> Session:
        """The same rules and log over other files."""
        return Session(self.project, self.rules, snapshot, self._findings, log=self._log)

    def fork(self, entries: Sequence[LogEntry] = ()) -> Session:
        """A copy with these numbered entries applied, to see what they would do. Its log is in memory."""
        store = self.store.fork(entries)
        project = self.project.with_options(replace(self.options, at=None))
        other = Session(project, self.rules, self.snapshot, self._findings, log=store.log)
        other.store = store
        return other

    def above(self, folder: Path) -> Session:
        """The library as a run from a folder above the roots has it, under the same rules.

        A session of a subfolder reads that folder alone, which is quick, and its rules see paths from there. What
        reaches further is asked of this one. Making it reads no file.
        """
        project = self.project.at(folder)
        return Session(project, self.rules, Snapshot(project), self._findings)

    def whole(self) -> Session:
        """The session of the log's folder. It judges and logs edits, since one can break a skill anywhere there."""
        options, project = self.options, self.project
        if self._log or options.store or options.at is not None or project.log_folder == project.root:
            return self
        fresh = self.above(project.log_folder)
        digest = fresh.snapshot.digest()  # nothing watches the files outside the roots
        if self._whole is None or self._whole[0] != digest:
            self._whole = digest, fresh
        return self._whole[1]

    def judges(self) -> list[Session]:
        """Those whose invariants an edit must pass. Rules beyond the config's have their paths from this root."""
        whole = self.whole()
        return [whole, self] if whole is not self and (self.options.rules or self.rules.unsaved) else [whole]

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
                self._snapshot = snapshot
                self._forget("_fingerprint")
                self.matching.follow(self.graph)
                self.drop_stale_rows()
                return self
            other = self.with_snapshot(snapshot)
            other.matching = self.matching
            other.store.lock = self.store.lock  # a request that is waiting for this one shares the index too
            other.matching.follow(other.graph)
            other._lookup = datalog.Lookup(self.program, other.facts, shared=self._lookup)  # the same compiled rules
            self.close()
            return other

    def _is_configuration(self, path: Path) -> bool:
        is_read = any(each.is_relative_to(path) or path.is_relative_to(each) for each in self.rules.files.read)
        return is_read or bool(_CONFIGURATION_NAME.fullmatch(path.name))

    def _forget(self, *cached: str) -> None:
        for name in cached:
            vars(self).pop(name, None)
