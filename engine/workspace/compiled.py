"""Caches compiled rules, since compiling them would be most of a short run.

The packs are compiled when the package is built. Any other program is compiled once, and kept in the user's cache.
"""

import io
import json
import pickle
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from skilllog import dsl
from skilllog.dsl import BadInput, Compilation, Setting, Source, compile_rules, statements_of
from skilllog.rules import FOLDER

from ..files.cache import Cache, content_key
from .rule_files import RuleFiles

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
        return (packs and packs.parsed.get(source)) or statements_of(source)

    return compile_rules(sources, loader, params, parse)


def precompile(package: Path) -> None:
    """Writes the compiled packs and the parser's tables into a package that is being built."""
    from pickletools import optimize  # slow, but the result loads a fifth faster

    dsl.save_parser_tables(package / "dsl")
    loader = _core_loader()
    head, _, rules = _saved(compile_rules(list(loader.sources), loader), loader).partition(b"\n")
    (package / "rules" / _PRECOMPILED.name).write_bytes(head + b"\n" + optimize(rules))


@cache
def _precompiled() -> Compilation | None:
    """The packs as compiled at build time, or None in a checkout whose packs or compiler have changed since."""
    try:
        return _restored(_PRECOMPILED.read_bytes(), _core_loader())
    except OSError:
        return None


def _core_loader() -> "_RecordingLoader":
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


def _saved(rules: Compilation, loader: _RecordingLoader) -> bytes:
    """Pickles rules, with sources by number, so that the restored rules point at the ones read in that run."""
    numbers = {source: number for number, source in enumerate(loader.sources)}

    class Pickler(pickle.Pickler):
        def persistent_id(self, value: object) -> int | None:
            return numbers[value] if isinstance(value, Source) else None

        def reducer_override(self, value: object) -> Any:
            # A named tuple's own constructor is in Python, and half of all the objects are named tuples.
            return (tuple.__new__, (type(value), tuple(value))) if isinstance(value, tuple) else NotImplemented

    rules.program.downstream(())  # works out what each relation reads, which every run needs
    out = io.BytesIO()
    out.write(json.dumps([loader.uses, _compiler_version() + _identity(loader.sources)]).encode() + b"\n")
    Pickler(out, protocol=5).dump(rules)
    return out.getvalue()


def _restored(saved: bytes, loader: _RecordingLoader) -> Compilation | None:
    class Unpickler(pickle.Unpickler):
        persistent_load = staticmethod(loader.sources.__getitem__)

    stream = io.BytesIO(saved)
    with suppress(BadInput, ValueError, LookupError, EOFError, AttributeError, ImportError, pickle.UnpicklingError):
        uses, identity = json.loads(stream.readline())
        for written, beside in uses:
            loader.use(written, beside)
        if identity == _compiler_version() + _identity(loader.sources):
            rules: Compilation = Unpickler(stream).load()
            return rules
    return None


def _identity(sources: Sequence[Source]) -> str:
    """A key for the sources' names, places and texts. A pack is the same wherever it is installed."""
    parts = ((each.name, each.pack or str(each.path), each.fingerprint) for each in dict.fromkeys(sources))
    return content_key(*(part for each in parts for part in each))


@cache
def _compiler_version() -> str:
    files = sorted(file for file in Path(dsl.__file__).parent.iterdir() if file.suffix in (".py", ".lark"))
    return content_key(*(file.read_bytes() for file in files))
