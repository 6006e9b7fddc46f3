"""Finds rule files and their tables, and keeps a stranger's rules away from the user's other files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from skilllog import dsl
from skilllog.dsl import BadInput, Diagnostic, RuleError, Source, did_you_mean, unquote
from skilllog.rules import FOLDER, PACKS

from .. import datalog
from ..files.text_files import is_inside, read_file, read_text
from ..repository.contents import Stamp, stamp_of
from ..repository.secrecy import why_table_is_withheld

RULE_SUFFIXES = (".skl",)
MAX_RULE_MEBIBYTES = 8

_TABLE_SUFFIXES = (".csv", ".tsv")
_MAX_TABLE_MEBIBYTES = 256


class TableFile(NamedTuple):
    name: str
    rows: datalog.CsvTable


@cache
def _pack(name: str) -> Source:
    file = PACKS[name]
    return Source(f"rules/{file.relative_to(FOLDER).as_posix()}", file.read_text(encoding="utf-8"), file, name)


class RuleFiles:
    """Loads rule files. One may read only below the roots, the `config`, and a rule file that the user named."""

    def __init__(self, roots: Sequence[Path] = (), unsaved: Iterable[Source] = (), config: Path | None = None) -> None:
        self._roots = [root.resolve() for root in roots]
        self._library = [*([config.parent.resolve()] if config else []), *self._roots]
        self._allowed = list(self._library)
        self._stamps: dict[Path, Stamp | None] = {}
        self._sources = {source.path.resolve(): source for source in unsaved if source.path}
        self.read: list[Path] = []  # every file and folder that the program came from

    def pack(self, name: str) -> Source:
        if name not in PACKS:
            hint = did_you_mean(name, PACKS) or f'there are {", ".join(PACKS)}; a file needs quotes, as in "{name}.skl"'
            raise BadInput(f"there is no pack `{name}`; {hint}")
        return _pack(name)

    def file(self, written: str, beside: Source) -> Source:
        return self._source(_beside(written, beside), written)

    def named(self, paths: Iterable[Path]) -> list[Source]:
        """The files that the user gave, and those in the folders that the user gave."""
        sources = []
        for path in paths:
            folder = path if path.is_dir() else Path(os.path.realpath(path)).parent
            # The library's author chose where its links lead, so naming one allows no further folder.
            if not (path.is_symlink() and is_inside(path.parent, self._library)):
                self._allowed.append(folder.resolve())
            sources += self._expand(path, path.as_posix())
        return sources

    def configured(self, written: Iterable[str]) -> list[Source]:
        """The files and folders that the config lists."""
        return [source for each in written for source in self._expand(self._library[0] / _posix(each), each)]

    def table(self, relation: dsl.Relation) -> TableFile:
        assert relation.table
        written = unquote(relation.table.text)
        try:
            path = self._checked(_beside(written, relation.table.source), written, _TABLE_SUFFIXES)
            name = self._name(path)
            if reason := self._why_withheld(path, relation.table.source):
                raise BadInput(f"{written} is not read, since {reason}; add it to git if it holds no secret")
            text = read_text(path, name, _MAX_TABLE_MEBIBYTES)
        except BadInput as fault:
            raise RuleError([Diagnostic("file", str(fault), relation.table)]) from None
        self._note(path)
        return TableFile(name, datalog.read_table(name, text, relation.columns))

    def _why_withheld(self, table: Path, source: Source) -> str | None:
        """A table in the library is one of its files. One outside it lies beside a rule file that the user named."""
        home = next((folder for folder in (*self._roots, *self._library) if table.is_relative_to(folder)), None)
        if home is None or not table.exists():
            return None
        return why_table_is_withheld(table.as_posix(), (source.path or home).resolve().as_posix(), home.as_posix())

    def stamp(self, paths: Iterable[Path]) -> None:
        """Remembers the state of files above the roots, for `changed_above`."""
        self._stamps = {path: stamp_of(path) for path in paths} | self._stamps

    def changed_above(self) -> dict[Path, Stamp | None]:
        """The config and rule files above the roots that have changed since they were read, as they are now."""
        return {path: now for path, then in self._stamps.items() if (now := stamp_of(path)) != then}

    def _note(self, path: Path) -> None:
        self.read.append(path)
        if self._is_above(path):
            self.stamp([path])

    def _expand(self, path: Path, written: str) -> list[Source]:
        if "\0" in written or not os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on an overlong name
            return [self._source(path, written)]
        folder = self._checked(path, written, None)
        self._note(folder)
        files = sorted(file for file in folder.rglob("*") if file.suffix.lower() in RULE_SUFFIXES)
        if not files:
            raise BadInput(f"there is no .skl file in {written}")
        return [self._source(file, self._name(file)) for file in files]

    def _source(self, path: Path, written: str) -> Source:
        path = self._checked(path, written, RULE_SUFFIXES)
        if path not in self._sources:
            self._note(path)
            name = self._name(path)
            text = read_text(path, name, MAX_RULE_MEBIBYTES)
            is_pack = path.stem in PACKS and text == _pack(path.stem).text
            self._sources[path] = _pack(path.stem) if is_pack else Source(name, text, path)
        return self._sources[path]

    def _checked(self, path: Path, written: str, suffixes: Sequence[str] | None) -> Path:
        if "\0" in written:
            raise BadInput("a file's name cannot hold a NUL character")
        real = Path(os.path.realpath(path))
        if not is_inside(real, self._allowed):
            raise BadInput(f"{written} is outside the library and the folders of the rule files that you named")
        if suffixes and real.suffix.lower() not in suffixes:
            found = "is not" if os.path.lexists(real) else "does not exist, and is not"
            raise BadInput(f"{written} {found} a {' or '.join(suffixes)} file")
        return real

    def _is_above(self, real: Path) -> bool:
        return is_inside(real, self._library) and not is_inside(real, self._roots)

    def _name(self, path: Path) -> str:
        if self._is_above(path):
            return Path(os.path.relpath(path, self._roots[0])).as_posix()
        for folder in (*self._roots, Path.cwd()):
            if path.is_relative_to(folder):
                return path.relative_to(folder).as_posix()
        return path.as_posix()


def pack_files(folder: Path) -> dict[str, bytes]:
    """The files of a copied pack, by their paths in it."""
    files = (file for file in folder.rglob("*") if file.is_file() and not file.is_symlink())
    return {file.relative_to(folder).as_posix(): read_file(file) for file in files}


def pack_hash(files: Mapping[str, bytes]) -> str:
    """A hash of a pack's rules and tables. It is the same whatever line endings git gives them."""
    paths = sorted(path for path in files if path.lower().endswith((*RULE_SUFFIXES, *_TABLE_SUFFIXES)))
    sums = (sha256(files[path].replace(b"\r\n", b"\n")).digest() + os.fsencode(path) + b"\0" for path in paths)
    return "sha256:" + sha256(b"".join(sums)).hexdigest()


def _beside(written: str, source: Source) -> Path:
    return (source.path.parent if source.path else Path.cwd()) / _posix(written)


def _posix(written: str) -> str:
    return written.replace("\\", "/")
