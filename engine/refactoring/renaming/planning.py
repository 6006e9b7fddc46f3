"""Plans a rename: the edits to each file, the moves, and the list of what stays."""

import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from skilllog.dsl import BadInput

from ...repository import Document, Skill, folder_of
from ...workspace import Session
from ..edits import Edit, FileChange, Leftover, Move, Rewrite, changed_file, edited, split_lines
from ..front_matter import is_marked_generated, name_edits, read_back
from ..mentions import Decision, ScannedFile, conclude, weigh
from ..references import ReferenceRewriter
from .files import FileSearch, FoundFile
from .paths import PathSteps, plan_links, quoted_path, real_place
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
    "generator": "what generates the file was not changed with it",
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
        self._rewriter = ReferenceRewriter(
            self._graph, self._graph.resolver, changed, subject.becomes.values(), repeatable=True
        )
        self._search = FileSearch(self._graph)
        self._links, self._moves = plan_links(subject, self._search.links)
        self._words = {*subject.stale_words, *map(quoted_path, subject.stale_words)}
        self._moved = {real_place(each.root / each.path) for each in self._moves}
        self._by_contract = {(each.root, each.contract.file): each for each in skills.values() if each.contract}
        self._left: list[_Left] = []

    def plan(self) -> Rewrite:
        read = []
        for file in self._open_files():
            edits = list(self._declared_edits(file))
            read.append((file, edits, list(self._places(file, edits))))
        weigh(self._session, (place for *_, places in read for place in places))
        # Until its own file changes the skill answers to its old name, so a rename that was cut short can be repeated.
        read.sort(key=lambda each: self._skill_of(each[0]) is self._subject.skill)
        files = tuple(filter(None, (self._change(*each) for each in read)))
        self._note_names()
        move = self._moves[-1] if self._moves else None
        rewrite = Rewrite(files, move, tuple(self._links), other_moves=tuple(self._moves[:-1]))
        return rewrite.leaving(self._leftovers([]), once_moved=self._leftovers(self._moves))

    def _open_files(self) -> Iterator[FoundFile]:
        """The files that may change. The others are noted."""
        # A reference to another skill must change too, if the new name would capture it.
        files = list(self._search.holding({*self._words, self._subject.renamed.name}))
        facts = [self._graph.file_fact(each.root, each.document.file if each.document else each.path) for each in files]
        marked = [(fact,) for file, fact in zip(files, facts, strict=True) if is_marked_generated(file.data)]
        rows = conclude(self._session, "spared_by_rename", holds_old_name=zip(facts), marked_generated=marked)
        spared = {str(file): str(reason) for file, reason in sorted(rows, reverse=True)}
        for file, fact in zip(files, facts, strict=True):
            is_subject = bool(file.document and file.document.id in self._subject.skills)
            if not (reason := file.barrier or (not is_subject and spared.get(fact))):
                yield file
            elif file.data:
                self._left += (_Left(file.root, file.path, line, reason) for line in self._lines_with_name(file))
            else:
                self._left.append(_Left(file.root, file.path, None, reason))

    def _lines_with_name(self, file: FoundFile) -> Iterator[int | None]:
        is_wide = file.data.startswith((b"\xff\xfe", b"\xfe\xff"))
        data = file.data.decode("utf-16" if is_wide else "utf-8", "replace").encode()
        found = ScannedFile(self._graph, self._source(file), data).find(self._words)
        return (None if b"\0" in data else each.line for each in found)

    def _source(self, file: FoundFile) -> Document:
        """The file as the place from which a name is resolved."""
        root, path, folder = file.root, file.path, folder_of(file.path)
        if file.document:
            return file.document
        if owner := self._graph.owner_of(root, path):
            return Document(path, "bundled", root, path, folder, owner.id, owner.path, owner.name, owner.plugin)
        components = self._graph.layout.components[root]
        plugin = components.packaging.around(components.tree.from_top(path))
        return Document(path, "bundled", root, path, folder, path, folder, plugin=plugin and plugin.name)

    def _places(self, file: FoundFile, declared: list[Edit]) -> Iterator[Decision]:
        """Each mention of the old name, and each that the new name would capture, less those that are dealt with."""
        scanned = ScannedFile(self._graph, self._source(file), file.data)
        steps = PathSteps(self._graph, self._subject, self._moved, scanned.source)
        name = self._subject.renamed.name
        # After a rename that was cut short, the new name leads to a copy that has it already.
        captures = set(self._graph.resolver.resolve(name, scanned.source)) - self._subject.skills.keys()
        for each in scanned.find({*self._words, name} if captures else self._words):
            if any(
                edit.line == each.line and 0 <= (each.column or 0) - edit.column < len(edit.old) for edit in declared
            ):
                continue
            if unquote(each.written) in self._subject.stale_words:
                yield steps.decide(each) or self._rewriter.decide(scanned, each)
            elif each.written.lower() != name:
                yield Decision(each, "doubtful")
            elif scanned.is_scanned(each) and (place := self._rewriter.decide(scanned, each)).edit:
                yield place

    def _skill_of(self, file: FoundFile) -> Skill | None:
        return self._graph.skills.get(file.document.id) if file.document else None

    def _declared_edits(self, file: FoundFile) -> Iterator[Edit]:
        """The edits that need no weighing: a name, edges and validators."""
        lines = split_lines(file.data)
        if owner := self._by_contract.get((file.root, file.path)):
            yield from self._rewriter.validator_edits(owner, file.data)
        if skill := self._skill_of(file):
            yield from self._rewriter.edge_edits(skill, file.data)
            name = self._subject.becomes[skill.id].name
            for field in (each for each in skill.fields if each.key == "name" and each.value and skill.name != name):
                head = lines[: skill.body_line - 1]
                yield from name_edits(head, field.line, field.value, name, lambda after: read_back(after).name == name)

    def _change(self, file: FoundFile, declared: list[Edit], places: list[Decision]) -> FileChange | None:
        self._left += (_Left(file.root, file.path, each.mention.line, each.reason) for each in places if each.reason)
        after = edited(file.data, [*declared, *(e.edit for e in places if e.edit and not e.reason)], file.path)
        skill = self._skill_of(file)
        name = skill and self._subject.becomes[skill.id].name
        if skill and name != skill.name and read_back(after).name not in (name, None):
            raise BadInput(
                f"the name in {skill.file} is written in a way that cannot be changed safely; put it on one line"
            )
        if after != file.data and is_marked_generated(file.data):
            self._left.append(_Left(file.root, file.path, None, "generator"))
        return changed_file(file.root, file.path, file.data, after) if after != file.data else None

    def _note_names(self) -> None:
        """Notes the folders that were not searched, and the files and links that are called as the skill was."""
        self._left += (_Left(root, path, None, "unreadable") for root, path in self._search.closed_folders)
        for root, path in (*self._search.paths.values(), *self._search.links):
            stem = posixpath.basename(path).partition(".")[0]
            if stem in self._subject.stale_words and real_place(root / path) not in self._moved:
                self._left.append(_Left(root, path, None, "file_name"))

    def _leftovers(self, moves: list[Move]) -> list[Leftover]:
        found = []
        for root, path, line, reason in self._left:
            for move in moves:
                path = move.applied_to(root, path)
            shown = path if root == self._graph.roots[0] else (root / path).as_posix()
            found.append(Leftover(shown, line, reason, _REASONS.get(reason, reason)))
        return sorted(set(found), key=lambda each: (each.path, each.line or 0, each.reason))
