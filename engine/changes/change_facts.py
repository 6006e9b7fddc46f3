"""The facts on a change, which fill the inputs of rules/changes/changes.skl."""

import hashlib
import os
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from skilllog.dsl import Location, Row

from ..facts import BulkInput, Input, KeyedInput, SourcedRows
from ..facts.inputs import Lines
from ..facts.text_facts import Files, PerFile, setting_input
from ..files.git import EXECUTABLE, LINK, Checkout, TreeEntry
from ..graph import SkillGraph
from ..references import scan
from ..repository import MAX_FILE_BYTES, SKIPPED_FOLDERS, Edge, FileTree, is_data_file, real_path, type_and_format
from ..repository.files import decode
from .commit_files import trees_of
from .lost_references import Lost, LostReferences
from .pairing import Pairing
from .version import ResolvedDocument

# A pack cannot mark its inputs, and the work that needs none of these can start before the old side is read.
CHANGE_INPUTS = (
    *("added_part", "removed_part", "renamed_part", "moved_part", "edited_part", "gained_edge", "dropped_edge"),
    *("old_edge", "old_part", "old_field", "catalogue_change", "lost", "lost_cue", "lost_sentence"),
    *("changed_file", "old_line", "old_setting", "old_path"),
)
_LARGE_FILE_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize {}\n"


def change_inputs(pairing: Pairing, files: "OldFiles", graph: SkillGraph, ref: str) -> dict[str, Input]:
    old, new, pairs = pairing.old, pairing.new, pairing.parts

    def stated(rows: Callable[[], Iterable[Row]]) -> Input:
        return BulkInput(lambda: ((row, f"the change since {ref}") for row in rows()))

    old_edges, lost = pairing.old_edges, cache(lambda: list(LostReferences(pairing, graph)))

    def of_lost(rows: Callable[[Lost, float], Iterable[Row]]) -> Input:
        """An input with rows for each lost reference and its line. They start with its source and what is written."""

        def stated() -> SourcedRows:
            for each in lost():
                start = (each.source, each.mention.written)
                place = Location(each.file, each.mention.line)
                yield from (((*start, *row), place) for row in rows(each, float(place.line)))

        return BulkInput(stated)

    documents = [text.document for text in old.texts.values() if text.document.id in old.parts]
    moves = ((now, old.parts[then].file) for then, now in pairs.items() if old.parts[then].file != new.parts[now].file)
    return {
        "added_part": stated(lambda: (e[:2] for id_, e in new.parts.items() if id_ not in pairing.old_parts)),
        "removed_part": stated(lambda: (each[:2] for id_, each in old.parts.items() if id_ not in pairs)),
        "renamed_part": stated(lambda: (pair for pair in pairs.items() if pairing.is_renamed(pair[0]))),
        "moved_part": stated(list(moves).copy),
        "edited_part": stated(lambda: ((id_,) for id_ in _edited(pairing))),
        "gained_edge": stated(lambda: _only_in(new.edges, old_edges, graph.symmetric_types)),
        "dropped_edge": stated(lambda: _only_in(old_edges, new.edges, graph.symmetric_types)),
        "old_edge": stated(lambda: map(tuple, old_edges)),
        "old_part": stated(lambda: ((each.id, each.kind, each.file) for each in old.parts.values())),
        "old_field": stated(lambda: ((each.id, key, value) for each in documents for key, value, _ in each.fields)),
        "catalogue_change": stated(lambda: [(float(old.catalogue), float(new.catalogue))]),
        "lost": of_lost(lambda each, line: [(each.file, line, each.kind, each.target, each.meant)]),
        "lost_cue": of_lost(lambda each, line: ((line, cue) for cue in sorted(each.cues))),
        "lost_sentence": of_lost(lambda each, line: [(line, each.mention.before, each.mention.after)]),
        "changed_file": KeyedInput(files.on_either_side, cache(files.change), is_keyed=True),
        "old_line": PerFile(files, "old_line", files.lines),
        "old_path": PerFile(files, "old_path", files.paths),
        "old_setting": setting_input(files, "setting"),
    }


def _only_in(edges: Collection[Edge], others: Collection[Edge], symmetric: Container[str]) -> Iterator[Row]:
    """A symmetric edge is the same either way round, and is given once."""
    for a, type_, b in (each for each in edges if each not in others):
        back = Edge(b, type_, a)
        if type_ not in symmetric or not (back in others or (back in edges and b < a)):
            yield a, type_, b


def _edited(pairing: Pairing) -> set[str]:
    """The parts of both versions that have gained or lost a document, or whose documents say something else."""

    def said(text: ResolvedDocument | None) -> object:
        return text and (text.document.body, [each[:2] for each in text.document.fields if each.key != "name"])

    old, new = pairing.old.texts, pairing.new.texts
    changed = {text.document.owner for file, text in new.items() if said(text) != said(pairing.old_text(file))}
    losers = {pairing.parts.get(each.document.owner, "") for file, each in old.items() if file not in pairing.files}
    return (changed | losers) & pairing.old_parts.keys()


class OldFiles(Files):
    """A commit's files. `commits` has the repository and the commit of each root that git keeps."""

    def __init__(self, graph: SkillGraph, commits: Mapping[Path, tuple[Checkout, str | None]]) -> None:
        super().__init__(graph)
        self._commits = commits

    def all(self) -> Iterator[str]:
        return (file for file in self._entries if FileTree.is_in_root(*self.locate(file)))

    def on_either_side(self) -> Collection[str]:
        return dict.fromkeys([*super().all(), *self.all()])

    def text(self, file: str) -> str:
        if file not in self._entries or FileTree.withheld(*self.locate(file)):
            return ""
        checkout, entry = self._entries[file]
        if entry.mode == LINK or checkout.sizes([entry.object]).get(entry.object, 0) > MAX_FILE_BYTES:
            return ""
        with suppress(OSError):
            return decode(dict(checkout.blobs([entry.object]))[entry.object])
        return ""

    def paths(self, file: str) -> Lines:
        named = (each for each in scan(self.text(file)).paths if is_data_file(each.written))
        return [((each.written, *type_and_format(each.written)), each.line) for each in named]

    def change(self, file: str) -> Lines:
        tree, path = self.locate(file)
        place = tree.on_disk(path)
        if file not in self._entries:
            # What lies behind a link to a folder is in no commit.
            folder = place.rpartition("/")[0]
            is_new = tree.root in self._commits and path in tree.paths and real_path(folder) == folder
            return [(("added",), 1)] if is_new else []
        if not os.path.lexists(place) or (Path(place).is_dir() and not Path(place).is_symlink()):
            return [(("removed",), 1)]
        entry = self._entries[file][1]
        has_same_mode = entry.mode == LINK or (entry.mode == EXECUTABLE) == tree.is_executable(path)
        return [] if has_same_mode and entry.object in _object_ids(Path(place), entry) else [(("edited",), 1)]

    @cached_property
    def _entries(self) -> dict[str, tuple[Checkout, TreeEntry]]:
        found = {}
        for root, (outer, commit) in self._commits.items():
            tree = self._graph.layout.trees[root]
            for checkout, entries in trees_of(outer, commit, "") if commit else ():
                for entry in entries:
                    path = tree.from_root(entry.path)
                    if SKIPPED_FOLDERS.isdisjoint(path.split("/")) and not tree.is_excluded(path):
                        found[self._graph.file_fact(root, path)] = checkout, entry
        return found


def _object_ids(file: Path, entry: TreeEntry) -> Iterator[str]:
    """The ids that git may have stored a file under. Asking git would run the filters that a repository names."""

    def id_of(content: bytes) -> str:
        algorithm = "sha1" if len(entry.object) == 40 else "sha256"
        return hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()

    with suppress(OSError):
        if file.is_symlink():
            yield id_of(os.fsencode(os.readlink(file)))  # noqa: PTH115 - a Path would tidy the text
        elif file.is_file():
            content = file.read_bytes()
            yield id_of(content)
            yield id_of(content.replace(b"\r\n", b"\n"))
            yield id_of(_LARGE_FILE_POINTER.format(hashlib.sha256(content).hexdigest(), len(content)).encode())
