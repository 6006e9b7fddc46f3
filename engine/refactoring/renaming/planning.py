"""Renames a skill: the edits to each file, the moves, and the list of what stays."""

import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from ...edits import log_rename
from ...repository import Skill
from ...workspace import Session
from ..edits import Edit, FileChange, Rewrite, after_moves, apply_rewrite, changed_file, edited, split_lines
from ..front_matter import NameChange, is_marked_generated, name_edits, read_back
from ..mentions import Decision, ScannedFile, conclude, weigh
from ..references import ReferenceRewriter
from .files import FileSearch, FoundFile
from .paths import PathSteps, plan_links, quoted_path, real_place
from .subject import Subject, subject_of


class _Left(NamedTuple):
    root: Path
    path: str
    line: int | None
    reason: str


def rename(session: Session, old: str, new: str, *, write: bool) -> Rewrite:
    subject = subject_of(session.graph, old, new)
    rewrite = _Planner(session, subject).plan(as_moved=write)

    def log_renames() -> None:
        for id_, skill in subject.skills.items():
            log_rename(session, skill, subject.becomes[id_].id, subject.becomes[id_].path)

    if write:
        session.store.require_writable()
    return apply_rewrite(rewrite, before=log_renames) if write else rewrite


class _Planner:
    def __init__(self, session: Session, subject: Subject) -> None:
        self._session, self._graph, self._subject = session, session.graph, subject
        skills, resolver = self._graph.skills, self._graph.resolver
        changed = {id_: each for id_, each in subject.becomes.items() if each != skills[id_]}
        self._rewriter = ReferenceRewriter(self._graph, resolver, changed, subject.becomes.values(), repeatable=True)
        self._search = FileSearch(self._graph)
        self._links, self._moves = plan_links(subject, self._search.links)
        self._words = {*subject.stale_words, *map(quoted_path, subject.stale_words)}
        self._moved = {real_place(each.root / each.path) for each in self._moves}
        self._by_contract = {(each.root, each.contract.file): each for each in skills.values() if each.contract}
        self._left: list[_Left] = []

    def plan(self, *, as_moved: bool) -> Rewrite:
        """With `as_moved`, what stays is listed by the path that it will have."""
        read = []
        for file in self._open_files():
            edits = self._declared_edits(file)
            read.append((file, edits, list(self._places(file, edits))))
        weigh(self._session, (place for *_, places in read for place in places))
        # Until its own file changes the skill answers to its old name, so a rename that was cut short can be repeated.
        read.sort(key=lambda each: self._skill_of(each[0]) is self._subject.skill)
        files = tuple(filter(None, (self._change(*each) for each in read)))
        self._note_names()

        def shown(root: Path, path: str) -> str:
            path = after_moves(root, path, self._moves if as_moved else ())
            return path if root == self._graph.roots[0] else (root / path).as_posix()

        move = self._moves[-1] if self._moves else None
        rewrite = Rewrite(files, move, tuple(self._links), other_moves=tuple(self._moves[:-1]))
        return rewrite.leaving((shown(root, path), line, reason) for root, path, line, reason in self._left)

    def _open_files(self) -> Iterator[FoundFile]:
        """The files that may change. The others are noted."""
        # A reference to another skill must change too, if the new name would capture it.
        files = list(self._search.holding({*self._words, self._subject.renamed.name}))
        facts = [self._graph.file_fact(each.root, each.source.file) for each in files]
        marked = [(fact,) for file, fact in zip(files, facts, strict=True) if is_marked_generated(file.data)]
        rows = conclude(self._session, "spared_by_rename", holds_old_name=zip(facts), marked_generated=marked)
        spared = {str(file): str(reason) for file, reason in sorted(rows, reverse=True)}
        for file, fact in zip(files, facts, strict=True):
            is_subject = file.source.kind == "skill" and file.source.id in self._subject.skills
            if reason := file.barrier or (not is_subject and spared.get(fact)):
                self._left += (_Left(file.root, file.path, line, reason) for line in self._lines_with_name(file))
            else:
                yield file

    def _lines_with_name(self, file: FoundFile) -> list[int | None]:
        is_wide = file.data.startswith((b"\xff\xfe", b"\xfe\xff"))
        data = file.data.decode("utf-16" if is_wide else "utf-8", "replace").encode()
        found = ScannedFile(self._graph, file.source, data).find(self._words)
        return [None if b"\0" in data else each.line for each in found] if data else [None]

    def _places(self, file: FoundFile, declared: list[Edit]) -> Iterator[Decision]:
        """Each mention of the old name, and each that the new name would capture, less those that are dealt with."""
        scanned, name = ScannedFile(self._graph, file.source, file.data), self._subject.renamed.name
        steps = PathSteps(self._graph, self._subject, self._moved, file.source)
        # After a rename that was cut short, the new name leads to a copy that has it already.
        captures = set(self._graph.resolver.resolve(name, file.source)) - self._subject.skills.keys()
        for each in scanned.find({*self._words, name} if captures else self._words):
            if any(edit.covers(each.line, each.column or 0) for edit in declared):
                continue
            if unquote(each.written) in self._subject.stale_words:
                yield steps.decide(each) or self._rewriter.decide(scanned, each)
            elif each.written.lower() != name:
                yield Decision(each, "doubtful")
            elif scanned.is_scanned(each) and (place := self._rewriter.decide(scanned, each)).edit:
                yield place

    def _skill_of(self, file: FoundFile) -> Skill | None:
        return self._graph.skills.get(file.source.id) if file.source.kind == "skill" else None

    def _declared_edits(self, file: FoundFile) -> list[Edit]:
        """The edits that need no weighing: a name, edges and validators."""
        if owner := self._by_contract.get((file.root, file.path)):
            return self._rewriter.validator_edits(owner, file.data)
        if not (skill := self._skill_of(file)):
            return []
        name, head = self._subject.becomes[skill.id].name, split_lines(file.data)[: skill.body_line - 1]
        field = next((each for each in skill.fields if each.key == "name" and each.value), None)
        own = {0: NameChange(field.line, field.value, name)} if field and skill.name != name else {}
        edits = name_edits(head, lambda after: [read_back(after).name or ""], own, skill.file)
        return edits + self._rewriter.edge_edits(skill, file.data)

    def _change(self, file: FoundFile, declared: list[Edit], places: list[Decision]) -> FileChange | None:
        self._left += (_Left(file.root, file.path, each.mention.line, each.reason) for each in places if each.reason)
        after = edited(file.data, [*declared, *(e.edit for e in places if e.edit and not e.reason)], file.path)
        if after != file.data and is_marked_generated(file.data):
            self._left.append(_Left(file.root, file.path, None, "generator"))
        return changed_file(file.root, file.path, file.data, after) if after != file.data else None

    def _note_names(self) -> None:
        """Notes what could not be searched, and the files and links that are called as the skill was."""
        self._left += (_Left(root, path, None, "unreadable") for root, path in self._search.unreadable)
        for root, path in (*self._search.paths.values(), *self._search.links):
            stem = posixpath.basename(path).partition(".")[0]
            if stem in self._subject.stale_words and real_place(root / path) not in self._moved:
                self._left.append(_Left(root, path, None, "file_name"))
