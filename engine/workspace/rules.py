"""A project's program: the bundled packs and the user's rules, compiled when they are first needed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path

from skilllog import dsl
from skilllog.dsl import BadInput, Source

from .. import datalog, repository
from .config import CONFIG_NAME, PACKS_FOLDER, Pin
from .project import Project
from .rule_files import RuleFiles, pack_files, pack_hash


class Rules:
    """The program, and the files that it and its tables come from.

    `unsaved` is rule text from the REPL or an editor. It joins the program, and overrides the file at the same path.
    `open_files` override their files too, but only where the program uses those.
    """

    def __init__(self, project: Project, unsaved: Sequence[Source] = (), open_files: Sequence[Source] = ()) -> None:
        self.unsaved, self._options, self._config = tuple(unsaved), project.options, project.config
        self.files = RuleFiles(project.roots, (*open_files, *unsaved), project.config.file)
        if project.above:
            configs = {folder / CONFIG_NAME for folder in project.above}
            self.files.stamp({*configs, *filter(None, [project.config.file])})

    @property
    def are_bundled(self) -> bool:
        """Whether nothing changes the packs. Then what is known of them serves without loading them."""
        options, config = self._options, self._config
        return not any((self.unsaved, options.rules, options.params, config.rules, config.params))

    @cached_property
    def compiled(self) -> dsl.Compilation:
        from .compiled import compile_cached, compile_uncached

        files, options, config = self.files, self._options, self._config
        for pin in config.packs.values():
            pin.require_usable()
            if not self._folder_of(pin).is_dir():
                raise BadInput(f"the pack `{pin.name}` is pinned, but not here; `skilllog add --update` copies it")
        # Named files go first, since they widen what the configured ones may read.
        named = files.named(options.rules)
        sources = [files.pack("core"), *files.configured(config.rules), *named, *self.unsaved]
        settings = {name.removeprefix("$"): value for name, value in (*config.params.items(), *options.params.items())}
        # Unsaved rules change with each keystroke, so they would only crowd the cache.
        return (compile_uncached if self.unsaved else compile_cached)(list(dict.fromkeys(sources)), files, settings)

    @cached_property
    def symmetric_types(self) -> frozenset[str]:
        """The rules' `symmetric`, worked out with no facts, since replaying the log needs it before there are any."""
        if self.are_bundled:
            return repository.SYMMETRIC_TYPES
        try:
            program = self.compiled.program
        except BadInput:  # the log can be read while a rule file is broken
            return repository.SYMMETRIC_TYPES
        relation = program.bundled("symmetric")
        if not relation.clauses:
            return frozenset(str(row[0]) for row in relation.facts)
        with closing(datalog.Evaluator(program, datalog.NoFacts(), self._options.engine)) as evaluator:
            return frozenset(str(row[0]) for row in evaluator.rows(relation))

    def changed_packs(self) -> Iterator[tuple[dsl.Row, dsl.Location]]:
        """The rows of `changed_copy`."""
        for pin in self._config.packs.values():
            if pack_hash(pack_files(self._folder_of(pin))) != pin.hash:
                yield (pin.name, self._config.name, float(pin.line)), dsl.Location(self._config.name, pin.line)

    def namesakes(self) -> Iterator[tuple[dsl.Row, dsl.Location]]:
        """The rows of `namesake_invariant`."""
        first: dict[str, dsl.Relation] = {}
        relations = () if self.are_bundled else (each.relation for each in self.compiled.program.invariants)
        # Bundled and copied ones come first, so that the finding lies on the one that the user can rename.
        for relation in sorted(relations, key=lambda each: (not each.pack, PACKS_FOLDER not in each.span.source.name)):
            if (other := first.setdefault(relation.name, relation)).id != relation.id and not relation.pack:
                place = relation.span.location
                owner = "skilllog" if other.pack else other.span.source.name
                yield (relation.name, owner, place.file, float(place.line)), place

    def _folder_of(self, pin: Pin) -> Path:
        return (self._config.file or Path()).parent / PACKS_FOLDER / pin.name
