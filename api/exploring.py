"""What a front end needs in order to stay open: the whole graph at once, and rule files that come and go."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from skilllog.dsl import BadInput
from skilllog.engine import edits, files as disk, views, workspace as ws

from .base import LibraryBase, PathLike


class Exploring(LibraryBase):
    def map(self) -> views.LibraryMap:
        """Every part and edge, grouped by plugin, by folder or by the communities that their links form."""
        with self._session.current():
            return views.map_of(self._session)

    def all_edges(self) -> list[edits.ShownEdge]:
        """Every typed edge that holds. A symmetric one is given once."""
        with self._session.current():
            return edits.all_edges(self._session)

    def all_mentions(self) -> list[tuple[str, str]]:
        """Each skill with a skill that its text names."""
        return self._pairs("mentions", None, None)

    def mentioned_in(self, skill_id: str) -> list[str]:
        """The skills that one skill's text names. No other skill's text is read."""
        with self._session.current():
            return sorted(str(row[1]) for row in self._session.rows("mentions", skill_id, None))

    def cyclic_edges(self) -> list[tuple[str, str]]:
        """The two ends of each depends_on or specializes edge that lies on a cycle."""
        return self._pairs("backbone_cycle", None, None, None)

    @property
    def rule_files(self) -> list[Path]:
        """Your rule files that are in use, as real paths."""
        return [source.path.resolve() for source in self._session.rules.sources if source.path and not source.pack]

    def with_rule_files(self, *files: PathLike) -> Self:
        """The same skills and log, as if these had been among `rules` when the library was opened."""
        current = self._session
        options = replace(current.options, rules=(*current.options.rules, *map(Path, files)))
        session = ws.Session(options, current.typed, base=current)
        session.rules  # noqa: B018 - compiles now, so that a fault is raised where it was made
        return type(self)(session)

    @staticmethod
    def read_rules(file: PathLike) -> str | None:
        """A rule file's text, or None where there is no such file yet."""
        path = _rule_file(file)
        return disk.read_text(path, path.as_posix(), ws.MOST_RULE_MEBIBYTES) if path.exists() else None

    @staticmethod
    def write_rules(file: PathLike, text: str) -> None:
        """Writes a rule file whole, or not at all. One that exists keeps its line endings."""
        path = _rule_file(file)
        if not path.parent.is_dir():
            raise BadInput(f"there is no folder {path.parent}")
        with suppress(OSError):
            if path.is_file() and b"\r\n" in path.read_bytes():
                text = text.replace("\n", "\r\n")
        disk.replace_file(path, text.encode())

    def _pairs(self, relation: str, *pattern: None) -> list[tuple[str, str]]:
        with self._session.current():
            return sorted({(str(row[0]), str(row[1])) for row in self._session.rows(relation, *pattern)})


def _rule_file(file: PathLike) -> Path:
    path = Path(file)
    if path.suffix.lower() not in ws.RULE_SUFFIXES:
        raise BadInput(f"a rule file's name ends in {ws.RULE_SUFFIXES[0]}, and {path} does not")
    try:
        if path.is_symlink():
            raise BadInput(f"{path} is a link; name the file itself")
    except OSError as fault:
        raise BadInput(f"{path} cannot be used: {fault.strerror}") from None
    return path
