"""Plans a rename: the edits to each file, the moves, and the list of what stays."""

import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from skilllog.dsl import BadInput

from ...repository import Skill
from ...workspace import Session
from ..edits import Edit, FileChange, Leftover, Move, Rewrite, changed_file, edited, split_lines
from ..front_matter import name_edits, read_back
from ..references import ReferenceRewriter, quoted_path
from .files import FileSearch, FoundFile
from .links import plan_links, real_place
from .meanings import FileMeanings, Meaning
from .occurrences import find_occurrences, word_pattern
from .policy import spared_files, trusted_cues
from .subject import Subject, subject_of

_REASONS = {
    "doubtful": "the word may not mean the skill",
    "source": "it is in a program or its data, where the word may not mean the skill",
    "other_skill": "it means another skill of the same name",
    "other_part": "it may mean an agent, a command or a plugin of the same name",
    "other_file": "it names a file or folder that keeps its name",
    "file_name": "the file is named as the skill was",
    "address": "it is in a web address",
    "history": "the file is a record of the past",
    "generated": "the file is generated; change its source and generate it again",
    "fixture": "the file is a test's data",
    "ignored": "git ignores the file, or it may hold secrets",
    "excluded": "the file is no part of the library",
    "outside": "the file lies outside the library's roots",
    "not_text": "the file is not UTF-8 text, or is over the size limit",
    "unreadable": "it cannot be read, so it was not searched",
}


class _Left(NamedTuple):
    root: Path
    path: str
    line: int | None
    reason: str


def plan_rename(session: Session, old: str, new: str) -> tuple[list[tuple[Skill, Skill]], Rewrite]:
    """Plans a rename, and writes nothing. Gives each skill that is renamed with what it will be, and the changes."""
    subject = subject_of(session.graph, old, new)
    return [(each, subject.becomes[id_]) for id_, each in subject.skills.items()], _Planner(session, subject).plan()


class _Planner:
    def __init__(self, session: Session, subject: Subject) -> None:
        self._session, self._graph, self._subject = session, session.graph, subject
        skills = self._graph.skills
        changed = {id_: each for id_, each in subject.becomes.items() if each != skills[id_]}
        self._rewriter = ReferenceRewriter(self._graph.resolver, changed, subject.becomes.values(), repeatable=True)
        self._search = FileSearch(self._graph)
        self._links, self._moves = plan_links(subject, self._search.links)
        self._words = {*subject.stale_words, *map(quoted_path, subject.stale_words)}
        self._pattern = word_pattern(self._words)
        self._other_names = {each.name for each in skills.values()} - subject.stale_words - {subject.renamed.name}
        self._by_contract = {(each.root, each.contract.file): each for each in skills.values() if each.contract}
        self._left: list[_Left] = []

    def plan(self) -> Rewrite:
        subject, moved = self._subject, {real_place(each.root / each.path) for each in self._moves}
        read = []
        for file in self._open_files():
            reader = FileMeanings(self._graph, subject, moved, file)
            edits = list(self._declared_edits(file, reader))
            found = (each for each in find_occurrences(reader.lines, self._pattern) if not _covers(edits, *each[:2]))
            read.append((file, edits, [reader.of(each, self._other_names) for each in found]))
        if any("package" in each.cues for _, _, meanings in read for each in meanings):
            for _, _, meanings in read:
                meanings[:] = (each._replace(cues=each.cues | {"also_package"}) for each in meanings)
        trusted = trusted_cues(self._session, {each.cues for _, _, meanings in read for each in meanings})
        # Until its own file changes the skill answers to its old name, so a rename that was cut short can be repeated.
        read.sort(key=lambda each: self._skill_of(each[0]) is subject.skill)
        changes = (self._change(file, edits, meanings, trusted) for file, edits, meanings in read)
        files = tuple(filter(None, changes))
        self._note_names(moved)
        move = self._moves[-1] if self._moves else None
        rewrite = Rewrite(files, move, tuple(self._links), other_moves=tuple(self._moves[:-1]))
        return rewrite.leaving(self._leftovers([]), once_moved=self._leftovers(self._moves))

    def _open_files(self) -> Iterator[FoundFile]:
        """The files that may change. The others are noted."""
        # A reference to another skill must change too, if the new name would capture it.
        files = list(self._search.holding({*self._words, self._subject.renamed.name}))
        facts = [self._graph.file_fact(each.root, each.document.file if each.document else each.path) for each in files]
        spared = spared_files(self._session, {fact: file.data for file, fact in zip(files, facts, strict=True)})
        for file, fact in zip(files, facts, strict=True):
            is_subject = bool(file.document and file.document.id in self._subject.skills)
            if not (reason := file.barrier or (not is_subject and spared.get(fact))):
                yield file
            elif file.data:
                self._left += (_Left(file.root, file.path, line, reason) for line in self._lines_with_name(file.data))
            else:
                self._left.append(_Left(file.root, file.path, None, reason))

    def _lines_with_name(self, data: bytes) -> Iterator[int | None]:
        is_wide = data.startswith((b"\xff\xfe", b"\xfe\xff"))
        data = data.decode("utf-16", "replace").encode() if is_wide else data
        lines = (number for number, line in enumerate(split_lines(data), 1) if self._pattern.search(line))
        return (None if b"\0" in data else number for number in lines)

    def _skill_of(self, file: FoundFile) -> Skill | None:
        return self._graph.skills.get(file.document.id) if file.document else None

    def _declared_edits(self, file: FoundFile, meanings: FileMeanings) -> Iterator[Edit]:
        """The edits that need no weighing: a name, edges, validators, and what the new name would capture."""
        lines = split_lines(file.data)
        if owner := self._by_contract.get((file.root, file.path)):
            yield from self._rewriter.validator_edits(owner, file.data)
        if skill := self._skill_of(file):
            yield from self._rewriter.edge_edits(skill, file.data)
            name = self._subject.becomes[skill.id].name
            for field in (each for each in skill.fields if each.key == "name" and each.value and skill.name != name):
                head = lines[: skill.body_line - 1]
                yield from name_edits(head, field.line, field.value, name, lambda after: read_back(after).name == name)
        if meanings.is_markdown and meanings.captures:
            edits = self._rewriter.prose_edits(meanings.source, meanings.prose)
            yield from (each for each in edits if not self._pattern.search(each.old))

    def _change(
        self, file: FoundFile, edits: list[Edit], meanings: list[Meaning], trusted: set[frozenset[str]]
    ) -> FileChange | None:
        for each in meanings:
            if each.edit and each.cues in trusted:
                edits.append(each.edit)
            else:
                self._left.append(_Left(file.root, file.path, each.line, each.reason or _reason_to_leave(each.cues)))
        if not (skill := self._skill_of(file)):
            after = edited(file.data, edits, file.path)
        else:
            after = self._rewriter.skill_file(skill, file.data, edits, body=False)
            if (name := self._subject.becomes[skill.id].name) != skill.name and read_back(after).name not in (
                name,
                None,
            ):
                raise BadInput(
                    f"the name in {skill.file} is written in a way that cannot be changed safely; put it on one line"
                )
        # A qualifier that is the old name too, as in `old:old`, stays in an edge that changes.
        self._left += (
            _Left(file.root, file.path, each.line, "other_part") for each in edits if self._pattern.search(each.new)
        )
        return changed_file(file.root, file.path, file.data, after) if after != file.data else None

    def _note_names(self, moved: set[str]) -> None:
        """Notes the folders that were not searched, and the files and links that are called as the skill was."""
        self._left += (_Left(root, path, None, "unreadable") for root, path in self._search.closed_folders)
        for root, path in (*self._search.paths.values(), *self._search.links):
            stem = posixpath.basename(path).partition(".")[0]
            if stem in self._subject.stale_words and real_place(root / path) not in moved:
                self._left.append(_Left(root, path, None, "file_name"))

    def _leftovers(self, moves: list[Move]) -> list[Leftover]:
        found = []
        for root, path, line, reason in self._left:
            for move in moves:
                path = move.applied_to(root, path)
            shown = path if root == self._graph.roots[0] else (root / path).as_posix()
            found.append(Leftover(shown, line, reason, _REASONS.get(reason, reason)))
        return sorted(set(found), key=lambda each: (each.path, each.line or 0, each.reason))


def _covers(edits: list[Edit], line: int, column: int) -> bool:
    return any(each.line == line and each.column <= column < each.column + len(each.old) for each in edits)


def _reason_to_leave(cues: frozenset[str]) -> str:
    if any(cue.startswith("namesake") for cue in cues):
        return "other_part"
    return "source" if "source" in cues else "doubtful"
