"""Caches compiled rules, since compiling them would be most of a short run.

The packs are compiled when the package is built. Any other program is compiled once, and kept in the user's cache.
"""

from __future__ import annotations

import io
import json
import pickle
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, cast

from skilllog import dsl
from skilllog.dsl import BadInput, Setting, Source
from skilllog.rules import FOLDER

from ..files.cache import Cache, content_key
from .rule_files import RuleFiles

if TYPE_CHECKING:
    from skilllog.dsl import Compilation

_CACHE_BYTES = 32 * 2**20
_PRECOMPILED = FOLDER / "core.pickle"


def compile_cached(sources: Sequence[Source], files: RuleFiles, params: Mapping[str, Setting]) -> Compilation:
    """Compiles the sources, or restores what they compiled to. Every file is read and checked in either case."""
    if not params and list(sources) == [files.pack("core")] and (packs := _precompiled()):
        return packs
    store, key = Cache("rules", _CACHE_BYTES), content_key(_compiler_version(), repr(params), _identity(sources))
    if (saved := store.get(key)) and (rules := _restored(saved, _RecordingLoader(sources, files))):
        return rules
    loader = _RecordingLoader(sources, files)
    rules = compile_uncached(sources, loader, params)
    with suppress(RecursionError):
        store.put(key, _saved(rules, loader))
    return rules


def compile_uncached(sources: Sequence[Source], loader: dsl.Loader, params: Mapping[str, Setting]) -> Compilation:
    """Compiles the sources, and parses only those that are no packs."""

    def parse(source: Source) -> dsl.Statements:
        packs = _precompiled() if source.pack else None
        return (packs and packs.parsed.get(source)) or dsl.statements_of(source)

    return dsl.compile_rules(sources, loader, params, parse)


def precompile(package: Path) -> None:
    """Writes the compiled packs and the parser's tables into a package that is being built."""
    dsl.save_parser_tables(package / "dsl")
    loader = _core_loader()
    (package / "rules" / _PRECOMPILED.name).write_bytes(_saved(dsl.compile_rules(list(loader.sources), loader), loader))


@cache
def _precompiled() -> Compilation | None:
    """The packs as compiled at build time, or None in a checkout whose packs or compiler have changed since."""
    try:
        return _restored(_PRECOMPILED.read_bytes(), _core_loader())
    except OSError:
        return None


def _core_loader() -> _RecordingLoader:
    return _RecordingLoader([RuleFiles().pack("core")], RuleFiles())


class _RecordingLoader:
    """Notes each `use`, so that a later run can follow them without parsing."""

    def __init__(self, sources: Sequence[Source], files: RuleFiles) -> None:
        self.sources, self._files = list(sources), files
        self.uses: list[tuple[str, int | None]] = []

    def pack(self, name: str) -> Source:
        return self.use(name, None)

    def file(self, written: str, beside: Source) -> Source:
        return self.use(written, self.sources.index(beside))

    def use(self, written: str, beside: int | None) -> Source:
        source = self._files.pack(written) if beside is None else self._files.file(written, self.sources[beside])
        self.uses.append((written, beside))
        self.sources.append(source)
        return source


class _Restored:
    """Stands for a saved compilation. What a check does not need is loaded on first use."""

    def __init__(self, stream: io.BytesIO, sources: Sequence[Source]) -> None:
        class Unpickler(pickle.Unpickler):
            persistent_load = staticmethod([*sources, self].__getitem__)

        self._unpickler, self._lock = Unpickler(stream), Lock()
        self._rest: tuple[Compilation, list[Sequence[Any]]] | None = None
        self.program = self._unpickler.load()

    def rest(self) -> tuple[Compilation, list[Sequence[Any]]]:
        with self._lock:
            self._rest = self._rest or self._unpickler.load()
            return self._rest

    def __getattr__(self, name: str) -> Any:
        return getattr(self.rest()[0], name)


class _Deferred(Sequence[Any]):
    """Stands for saved rules, clauses or conditions that a check does not read."""

    def __init__(self, restored: _Restored, number: int) -> None:
        self._restored, self._number = restored, number

    def __getitem__(self, position: Any) -> Any:
        return self._restored.rest()[1][self._number][position]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._restored.rest()[1][self._number])

    def __len__(self) -> int:
        return len(self._restored.rest()[1][self._number])


def _saved(rules: Compilation, loader: _RecordingLoader) -> bytes:
    """Pickles the program, then the rest. Sources go by number, so that restored rules point at those of that run."""
    numbers = {source: number for number, source in enumerate(loader.sources)}
    program, restored, deferred = rules.program, cast("_Restored", object()), list[Sequence[Any]]()
    causes = (id_ for id_, each in program.relations.items() if each.name == "cause")
    checked = program.upstream([*causes, *(each.relation.id for each in program.invariants)])

    def defer(items: Sequence[Any]) -> Sequence[Any]:
        deferred.append(items)
        return _Deferred(restored, len(deferred) - 1) if items else items

    class Pickler(pickle.Pickler):
        is_program = True

        def persistent_id(self, value: object) -> int | None:
            return numbers[value] if isinstance(value, Source) else -1 if value is restored else None

        def reducer_override(self, value: object) -> Any:
            if isinstance(value, _Deferred):
                return _Deferred, (restored, value._number)
            if isinstance(value, dsl.Relation):
                clauses = value.clauses if value.id in checked else defer(value.clauses)
                known = {"rules": defer(value.rules), "clauses": clauses, "can_explode": value.can_explode}
                return object.__new__, (dsl.Relation,), vars(value) | known
            if isinstance(value, dsl.Rule) and self.is_program:
                rule = {"clause": value.clause, "conditions": defer(value.conditions)}
                return object.__new__, (dsl.Rule,), vars(value) | rule
            # A named tuple's own constructor is in Python, and half of all the objects are named tuples.
            return (tuple.__new__, (type(value), tuple(value))) if isinstance(value, tuple) else NotImplemented

    program.downstream(()), program.own_clauses
    out = io.BytesIO()
    out.write(json.dumps([loader.uses, _compiler_version() + _identity(loader.sources)]).encode() + b"\n")
    pickler = Pickler(out, protocol=5)
    pickler.dump(program)
    pickler.is_program = False
    pickler.dump((rules, deferred))
    return out.getvalue()


def _restored(saved: bytes, loader: _RecordingLoader) -> Compilation | None:
    stream = io.BytesIO(saved)
    with suppress(BadInput, ValueError, LookupError, EOFError, AttributeError, ImportError, pickle.UnpicklingError):
        uses, identity = json.loads(stream.readline())
        for written, beside in uses:
            loader.use(written, beside)
        if identity == _compiler_version() + _identity(loader.sources):
            return cast("Compilation", _Restored(stream, loader.sources))
    return None


def _identity(sources: Sequence[Source]) -> str:
    """A key for the sources' names, places and texts. A pack is the same wherever it is installed."""
    parts = ((each.name, each.pack or str(each.path), each.fingerprint) for each in dict.fromkeys(sources))
    return content_key(*(part for each in parts for part in each))


@cache
def _compiler_version() -> str:
    files = sorted(file for file in Path(dsl.__file__).parent.iterdir() if file.suffix in (".py", ".lark"))
    return content_key(*(file.read_bytes() for file in (*files, Path(__file__))))
