"""An open library: its config, its rules and its store, joined. Each part is loaded when it is first needed."""

from __future__ import annotations

import os
from collections import ChainMap, Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from skilllog import dsl
from skilllog.dsl import BadInput, Row, Source, Value

from .. import datalog, repository
from .config import CONFIG_NAME, Config
from .home import Home
from .logs import fingerprint_of, open_log
from .options import Options
from .outer import OuterLibrary
from .rebased_log import RebasedLog
from .rule_files import RuleFiles

if TYPE_CHECKING:
    from ..facts import BulkInput, Input
    from ..facts.inputs import SourcedRows
    from ..graph import SkillGraph
    from ..log import Fingerprint, Log
    from ..search import Index
    from .facts import ProgramFacts
    from .matching import Matching
    from .past_requests import PastRequests
    from .store import Store

Answer = TypeVar("Answer")

FINDING_INPUT = "finding"


class Session:
    """An open library. `typed` are rules that have no file, or stand in for one. `base` lends its store.

    `config` stands in for the roots' own.
    """

    def __init__(
        self,
        options: Options,
        typed: Sequence[Source] = (),
        base: Session | None = None,
        config: Config | None = None,
    ) -> None:
        self.options = replace(options, roots=_existing(options.roots))
        self.typed = tuple(typed)
        self.home = Home(self.options.roots)
        self.config = config or self.home.config
        # The facts on a change, where the library is compared with a commit.
        self.change_inputs: dict[str, Input] = base.change_inputs if base else {}
        self.files = RuleFiles(self.options.roots, self.typed, self.config.file)
        if self.home.above:
            self.files.stamp({*(folder / CONFIG_NAME for folder in self.home.above), *filter(None, [self.config.file])})
        self._outer: dict[Path, OuterLibrary] = {}
        self._parsed_digest: str | None = None
        self._base = base
        self._seen: Counter[str] = Counter()
        self._generation = 0

    @cached_property
    def rules(self) -> dsl.Compilation:
        from .compiled import compile_cached, compile_uncached

        files = self.files
        # Named files go first, since they widen what the configured ones may read.
        named = files.named(self.options.rules)
        sources = [files.pack("core"), *files.configured(self.config.rules), *named, *self.typed]
        settings = {
            name.removeprefix("$"): value for name, value in (*self.config.params.items(), *self.options.params.items())
        }
        # Typed rules change with each keystroke, so they would only crowd the cache.
        return (compile_uncached if self.typed else compile_cached)(list(dict.fromkeys(sources)), files, settings)

    @property
    def has_own_rules(self) -> bool:
        """Whether anything changes the packs. If not, what is known of the packs serves without loading them."""
        return any((self.typed, self.options.rules, self.options.params, self.config.rules, self.config.params))

    @property
    def program(self) -> dsl.Program:
        return self.rules.program

    @cached_property
    def store(self) -> Store:
        from ..graph import SkillGraph
        from .store import Store

        if self._base and self._base.symmetric_types == self.symmetric_types:
            return self._base.store
        graph = SkillGraph(self.options.roots, self.reading, lambda: self.symmetric_types)
        graph.find_elsewhere = self._inner_id
        return Store(graph, self.rebased_log, self.options.at)

    @cached_property
    def symmetric_types(self) -> frozenset[str]:
        """The rules' `symmetric`, worked out with no facts, since replaying the log needs it before there are any."""
        try:
            relation = self.program.bundled("symmetric")
        except BadInput:  # the log can be read while a rule file is broken
            return repository.SYMMETRIC_TYPES
        if not relation.clauses:
            return frozenset(str(row[0]) for row in relation.facts)
        with closing(datalog.Evaluator(self.program, datalog.NoFacts(), self.options.engine)) as evaluator:
            return frozenset(str(row[0]) for row in evaluator.rows(relation))

    @cached_property
    def inventory(self) -> repository.Inventory:
        """The files' bytes, from when they are read until they are parsed."""
        excluded = self.config.excludes if self.config.exclude else None
        return repository.Inventory(repository.discover(self.options.roots, excluded))

    @cached_property
    def parsed(self) -> repository.Repository:
        self.options.progress("Reading skills", 0, None)
        parsed = repository.Repository(self.options.roots, self.inventory)
        self._outer, self._parsed_digest = {}, self.inventory.digest if self.home.above else None
        del self.inventory
        self.options.progress("Reading skills", len(parsed.reading.skills), len(parsed.reading.skills))
        return parsed

    @cached_property
    def reading(self) -> repository.Reading:
        """The skills as their files have them."""
        return self._base.reading if self._base else self.parsed.reading

    @cached_property
    def log(self) -> Log:
        """The log as it is stored."""
        return self._base.log if self._base else self.open_log(self.options.store)

    @cached_property
    def rebased_log(self) -> RebasedLog:
        """The log in the roots' own ids and paths."""
        return self._base.rebased_log if self._base else RebasedLog(self.log, self.outer_of_log)

    def open_log(self, store: str | None) -> Log:
        return open_log(store, self.home, self.options.roots[0], lambda: self._fingerprint)

    def outer_of_log(self) -> OuterLibrary | None:
        """The library that shares this one's log, where that lies above the first root."""
        return None if self.options.store else self._outer_at(self.home.log_folder)

    def outer_of_config(self) -> OuterLibrary | None:
        """The library whose ids the config and a baseline use, where that lies above the first root."""
        return self._outer_at(self.home.config_folder)

    def forget_stale_outer(self) -> None:
        if self._base:
            self._base.forget_stale_outer()
        self._outer = {folder: outer for folder, outer in self._outer.items() if not outer.is_stale()}

    def files_digest(self) -> str | None:
        """A hash of the roots' files as they were parsed or, before that, as they are. None where it is not known."""
        if {"parsed", "reading"} & vars(self).keys():
            return self._parsed_digest
        digest = self.inventory.digest
        del self.inventory  # the next question starts from the disk
        return digest

    def outer_digest(self) -> str:
        """A hash of the files outside the roots, where a check depends on the ids that they lead to."""
        has_log = not self.options.store and self.home.above and self.home.may_have_log()
        names_skills = self.config.is_above and any(ignore.skill for ignore in self.config.ignores)
        used = [self.outer_of_log() if has_log else None, self.outer_of_config() if names_skills else None]
        return " ".join(outer.digest() for outer in dict.fromkeys(used) if outer)

    @property
    def graph(self) -> SkillGraph:
        return self.store.graph

    @cached_property
    def matching(self) -> Matching:
        from .matching import Matching

        return self._base.matching if self._base else Matching(self.graph, self.options)

    @property
    def index(self) -> Index:
        return self.matching.index

    @cached_property
    def past_requests(self) -> PastRequests:
        from .past_requests import PastRequests

        return PastRequests(self)

    @cached_property
    def facts(self) -> ProgramFacts:
        from .facts import ProgramFacts

        return ProgramFacts(self.program, self.files, self._inputs())

    @cached_property
    def finding_input(self) -> BulkInput:
        from ..facts import BulkInput

        def rows() -> SourcedRows:
            from ..check.finding_facts import finding_rows

            return finding_rows(self)

        return BulkInput(rows)

    @cached_property
    def evaluator(self) -> datalog.Evaluator:
        return datalog.Evaluator(self.program, self.facts, self.options.engine, self.options.limits)

    @cached_property
    def lookup(self) -> datalog.Lookup:
        return datalog.Lookup(self.program, self.facts)

    @contextmanager
    def current(self) -> Iterator[None]:
        """Spans every use of the store: takes in what other processes have logged, and keeps other threads out."""
        with self.store.lock:
            self.store.catch_up()
            self.drop_stale_rows()
            yield

    def drop_stale_rows(self, foreseen: datalog.HypotheticalLookup | None = None) -> None:
        if self._generation != self.store.generation:  # maintenance has changed the skills themselves
            self._generation = self.store.generation
            self.close()
            for name in ("facts", "finding_input", "lookup", "matching"):
                vars(self).pop(name, None)
            if self._base:
                self._base.drop_stale_rows()
        if changed := self.store.revisions - self._seen:
            self._seen = self.store.revisions.copy()
            if "finding_input" in vars(self) and "origins" in vars(self.finding_input):
                self.finding_input.forget()
                changed[FINDING_INPUT] = 1
            if "evaluator" in vars(self):
                self.evaluator.forget(changed)
            if "lookup" in vars(self):
                self.lookup.forget(changed, foreseen)

    def rows(self, name: str, *pattern: Value | None) -> Collection[Row]:
        """A bundled relation's rows that equal the pattern wherever it is not None. It is quick where they are few."""
        return self.ask(lambda source: source.rows(self.program.bundled(name), pattern))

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

    def with_rules(self, sources: Sequence[Source], engine: str) -> Session:
        return Session(replace(self.options, engine=engine), (*self.typed, *sources), base=self)

    def with_open_file(self, source: Source, others: Sequence[Source], limits: datalog.Limits) -> Session:
        """Adds a rule file as an editor has it. The `others` stand in for their files only where those are used."""
        named = (*self.options.rules, *filter(None, [source.path]))
        other = Session(replace(self.options, rules=named, limits=limits), (source,), base=self)
        other.files = RuleFiles(self.options.roots, (*others, source), other.config.file)
        return other

    def reloaded(self) -> Session:
        """A new session from the files as they are now. Raises where they cannot be used."""
        fresh = Session(self.options, self.typed)
        fresh.facts  # noqa: B018 - loads the rules and the store
        return fresh

    def use_files(self, parsed: repository.Repository) -> None:
        """Follows a change of files that the store has taken in already."""
        self.parsed, self.reading = parsed, parsed.reading
        vars(self).pop("_fingerprint", None)
        self._outer, self._parsed_digest = {}, None
        self.matching.follow(self.graph)
        self.drop_stale_rows()

    def with_files(self, parsed: repository.Repository) -> Session:
        """The same rules, log and search index, over other skills. This session is of no use afterwards."""
        other = Session(self.options, self.typed)
        other.config, other.files, other.rules = self.config, self.files, self.rules
        other.parsed, other.matching = parsed, self.matching
        other.store.lock = self.store.lock  # a request that is waiting for this one shares the index too
        other.matching.follow(other.graph)
        self.close()
        return other

    def cancel(self) -> None:
        if "evaluator" in vars(self):
            self.evaluator.cancel()

    def close(self) -> None:
        if evaluator := vars(self).pop("evaluator", None):
            evaluator.close()

    def _outer_at(self, folder: Path) -> OuterLibrary | None:
        if self._base:
            return self._base._outer_at(folder)
        if folder != self.home.root and folder not in self._outer:
            self._outer[folder] = OuterLibrary(folder, self)
        return self._outer.get(folder)

    def _inner_id(self, written: str) -> str | None:
        outer = self.outer_of_config()
        return outer.inner_id(written) if outer else None

    def _inputs(self) -> Mapping[str, Input]:
        """What fills the packs' inputs, by name."""
        own: dict[str, Input] = {"similarity": self.matching.similarities, FINDING_INPUT: self.finding_input}
        return ChainMap(own, self.change_inputs, self.store.inputs)

    @cached_property
    def _fingerprint(self) -> Fingerprint:
        return fingerprint_of(self.reading.skills, self.rules, self.files, self.config)


def _existing(roots: Sequence[Path]) -> tuple[Path, ...]:
    distinct: dict[str, Path] = {}
    for root in (root.expanduser() for root in roots or [Path()]):
        if not os.path.isdir(root):  # noqa: PTH112 - Path.is_dir raises on an overlong name
            raise BadInput(f"{root} is not a folder" if os.path.lexists(root) else f"there is no folder {root}")
        distinct.setdefault(os.path.realpath(root), root)
    return tuple(distinct.values())
