"""Keeps compiled rules in the user's cache, since building the parser and lowering the packs is most of a short run."""

import inspect
import io
import json
import pickle
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from skilllog.dsl import BadInput, Compilation, Source, Value, compile_rules

from ..cache import Cache, content_key
from .rule_files import RuleFiles

_CACHE_BYTES = 32 * 2**20


def compile_cached(sources: Sequence[Source], files: RuleFiles, params: Mapping[str, Value]) -> Compilation:
    """Every file is read and checked as ever. The cache only spares the work on text that has not changed."""
    cache, key = Cache("rules", _CACHE_BYTES), content_key(_compiler_version(), repr(params), _identity(sources))
    with suppress(BadInput, ValueError, LookupError, pickle.UnpicklingError):
        if (saved := cache.get(key)) and (rules := _restored(saved, _Reading(sources, files))):
            return rules
    reading = _Reading(sources, files)
    rules = compile_rules(sources, reading, params)
    with suppress(RecursionError):
        cache.put(key, _saved(rules, reading))
    return rules


class _Reading:
    """A loader that notes each `use`, so that a later run can follow them without parsing."""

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


def _saved(rules: Compilation, reading: _Reading) -> bytes:
    """Sources are saved by number, so that the restored rules point at the ones read in that run."""
    numbers = {source: number for number, source in enumerate(reading.sources)}

    class Pickler(pickle.Pickler):
        def persistent_id(self, value: object) -> int | None:
            return numbers[value] if isinstance(value, Source) else None

    out = io.BytesIO()
    out.write(json.dumps([reading.uses, _identity(reading.sources)]).encode() + b"\n")
    Pickler(out).dump(rules)
    return out.getvalue()


def _restored(saved: bytes, reading: _Reading) -> Compilation | None:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, number: int) -> Source:
            return reading.sources[number]

    stream = io.BytesIO(saved)
    uses, identity = json.loads(stream.readline())
    for written, beside in uses:
        reading.use(written, beside)
    rules: Compilation | None = Unpickler(stream).load() if identity == _identity(reading.sources) else None
    return rules


def _identity(sources: Sequence[Source]) -> str:
    return content_key(*(part for each in sources for part in (each.name, each.pack or "", str(each.path), each.text)))


def _compiler_version() -> str:
    files = sorted(file for file in Path(inspect.getfile(Compilation)).parent.iterdir() if file.is_file())
    return content_key(sys.version, *(file.read_bytes() for file in files))
