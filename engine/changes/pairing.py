"""Works out what each part and file of the old version is called in the new one."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any

from ..repository import Edge, Part, below, folder_of, join
from ..repository.paths import nearest
from .version import NAMED_KINDS, ResolvedDocument, Version

# As for git, a file is another's successor when half of the longer one is in both.
_MIN_SIMILARITY = 0.5
# A line that more of the candidates have says nothing of any.
_MAX_HOLDERS = 100


class Pairing:
    """Matches the old version with the new. `parts` and `files` map old ids and paths to new, where there is one."""

    def __init__(self, old: Version, new: Version) -> None:
        self.old, self.new = old, new
        self.parts = self._pair_parts()
        self.files = self._pair_files()
        self.old_parts = {new_id: old_id for old_id, new_id in self.parts.items()}
        self.old_files = {new_path: old_path for old_path, new_path in self.files.items()}
        # With today's id at each end that has one.
        self.old_edges = {
            Edge(self.parts.get(source, source), type_, self.parts.get(target, target)): is_in_prose
            for (source, type_, target), is_in_prose in old.edges.items()
        }

    def is_renamed(self, old_id: str) -> bool:
        return old_id in self.parts and self.old.full_name(old_id) != self.new.full_name(self.parts[old_id])

    def old_text(self, new_file: str) -> ResolvedDocument | None:
        return self.old.texts.get(self.old_files.get(new_file, ""))

    def old_part(self, new_id: str) -> Part | None:
        return self.old.parts.get(self.old_parts.get(new_id, ""))

    def _pair_parts(self) -> dict[str, str]:
        old, new = dict(self.old.parts), dict(self.new.parts)
        pairs: dict[str, str] = {}

        def take(found: Iterable[tuple[str, str]]) -> None:
            for old_id, new_id in list(found):
                pairs[old_id] = new_id
                del old[old_id], new[new_id]

        take(_same_key(old, new, lambda part: (part.kind, part.name, part.file)))
        take(_same_key(old, new, lambda part: (part.kind, part.name, part.plugin)))
        take(_same_key(old, new, lambda part: part.id if _shares_file(part) else (part.kind, part.file)))
        for kind in NAMED_KINDS:
            old_ids, new_ids = ({e.file: id_ for id_, e in side.items() if e.kind == kind} for side in (old, new))
            take((old_ids[a], new_ids[b]) for a, b in self._alike(old_ids, new_ids))
        return pairs

    def _pair_files(self) -> dict[str, str]:
        pairs = {path: path for path in self.old.files & self.new.files}
        folders: dict[str, str] = {}
        for old_id, new_id in self.parts.items():
            before, after = self.old.parts[old_id], self.new.parts[new_id]
            if before.file != after.file and before.kind not in ("plugin", "server"):
                pairs[before.file] = after.file
                if before.kind == "skill":
                    folders[folder_of(before.file)] = folder_of(after.file)
        for path in self.old.files - pairs.keys():
            folder = nearest(path, folders)
            if folder and (moved := join(folders[folder], below(path, folder) or ".")) in self.new.files:
                pairs[path] = moved
        gone, added = self.old.files - pairs.keys(), self.new.files.difference(pairs.values())
        pairs.update(self._alike(gone & self.old.texts.keys(), added & self.new.texts.keys()))
        old, new = _known_by_name(gone - pairs.keys()), _known_by_name(added.difference(pairs.values()))
        return pairs | dict(_same_key(old, new, posixpath.basename))

    def _alike(self, gone: Iterable[str], added: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Pairs documents by their text, the most alike first, and equals by how much of their paths they share."""
        holders, sizes, scored = defaultdict(list), {}, []
        for path in added:
            lines = _lines(self.new.texts[path])
            sizes[path] = sum(map(len, lines))
            for line in lines:
                holders[line].append(path)
        for path in gone if sizes else ():
            lines, shared = _lines(self.old.texts[path]), Counter[str]()
            for line in lines:
                for other in holders[line] if len(holders[line]) <= _MAX_HOLDERS else ():
                    shared[other] += len(line)
            size, steps = sum(map(len, lines)), set(path.split("/"))
            for other, length in shared.items():
                if (similarity := length / max(size, sizes[other])) >= _MIN_SIMILARITY:
                    distance = len(steps.symmetric_difference(other.split("/")))
                    scored.append((-round(similarity, 1), distance, path, other))
        taken: set[str] = set()
        for _, _, path, other in sorted(scored):
            if path not in taken and other not in taken:
                taken |= {path, other}
                yield path, other


def _shares_file(part: Part) -> bool:
    """Whether the part's file can define many of its kind, as a marketplace does."""
    return part.kind == "server" or (part.kind == "plugin" and posixpath.basename(part.file) != "plugin.json")


def _known_by_name(paths: Iterable[str]) -> dict[str, str]:
    """The files whose own name may tell which they are."""
    return {path: path for path in paths if "." in path[-6:] and not path.endswith("SKILL.md")}


def _same_key(old: Mapping[str, Any], new: Mapping[str, Any], key: Callable[[Any], Hashable]) -> list[tuple[str, str]]:
    """The pairs whose key each side has once."""
    old_counts, new_counts = Counter(map(key, old.values())), Counter(map(key, new.values()))
    by_key = {key(each): name for name, each in new.items() if old_counts[key(each)] == new_counts[key(each)] == 1}
    return [(name, by_key[key(each)]) for name, each in old.items() if key(each) in by_key]


def _lines(text: ResolvedDocument) -> set[str]:
    return {line.strip() for line in (text.document.description or "", *text.document.body.split("\n"))} - {""}
