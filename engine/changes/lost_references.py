"""Finds the names and paths that led somewhere in the old version, are still written, and lead nowhere now."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote, unquote

from .. import references
from ..graph import SkillGraph
from ..references import Mention
from ..repository import Document, Part, below, folder_of, lineage
from .pairing import Pairing
from .version import NAMED_KINDS, ResolvedDocument

# A skill that has one of these may still mean the user's own.
_PROJECT_FILES = re.compile(r"(readme|changelog|license|claude|agents|skill|package|requirements)\b", re.IGNORECASE)
_TAG_KEYS = ("tags", "keywords", "category", "triggers")
# What makes a name a piece of a longer name, of a path or of an address.
_JOINED_BEFORE, _JOINED_AFTER = re.compile(r"(?:[\w}>~)-][/.:@]|\.\./|//|[$=#])\Z"), re.compile(r"[/@=]|[.:]\w")
_QUALIFIER = re.compile(r"([\w-]+)[/:@]\Z")
_SCRIPT = re.compile(r"\.(?:py|sh|[cm]?[jt]s|ps1|rb)\Z")
_COMMENT = re.compile(r"#|//|/?\*")
_REACH = 80


class Lost(NamedTuple):
    """A mention that no longer resolves, in the document `source`.

    `target` is the old part or file, `meant` what to write instead, if anything, and `cues` how it is written.
    """

    source: str
    file: str
    mention: Mention
    kind: str
    target: str
    meant: str
    cues: set[str]


class LostReferences:
    """Finds the references that a change has broken. `graph` is the new version's."""

    def __init__(self, pairing: Pairing, graph: SkillGraph) -> None:
        self._pairing, self._old, self._new, self._graph = pairing, pairing.old, pairing.new, graph
        self._parts = self._gone_outer_parts | self._old.parts
        self._file_names = set(map(posixpath.basename, self._new.files))

    def __iter__(self) -> Iterator[Lost]:
        yield from self._in_scripts()
        for file, text in self._new.texts.items():
            if text.document.id not in self._graph.scanner.scanned:
                continue
            before = self._pairing.old_text(file)
            found = list(self._once_resolved(file, text, before)) if before else []
            reported = [each.mention for each in found]
            for each in (*self._bare_names(file, text.document), *self._bare_files(file, text)):
                # A name inside a reference that is reported is not reported again.
                written, line = each.mention.written, each.mention.line
                if not any(written in other.written and line == other.line for other in reported):
                    found.append(each)
            for lost in found:
                mention = lost.mention
                is_new = not before or _line_of(mention) not in _all_text(before.document)
                lost.cues.update(
                    {mention.form, mention.markup, mention.scan.field, "new_line" if is_new else ""} - {""}
                )
            yield from found

    def _once_resolved(self, file: str, text: ResolvedDocument, before: ResolvedDocument) -> Iterator[Lost]:
        """What the scanner resolved in the old text."""
        document = text.document
        has_moved = self._pairing.old_files[file] != file
        lost = {}
        for written, target in before.paths.items():
            if written not in text.paths and (has_moved or target not in self._new.files):
                lost[written] = "file", target, self._new_path(written, target, document)
        for written, target in before.names.items():
            if target in self._parts and self._is_lost(written, target, text, has_moved=has_moved):
                lost[written] = self._parts[target].kind, target, self._new_name(written, target)
        for mention, path in self._places(document) if lost else ():
            if mention.written in lost:
                place = self._graph.file_fact(document.root, path)
                yield Lost(document.id, place, mention, *lost[mention.written], {"resolved"})

    def _is_lost(self, written: str, target: str, text: ResolvedDocument, *, has_moved: bool) -> bool:
        successor = self._pairing.parts.get(target)
        if now := text.names.get(written):
            return now != successor and self._is_stand_in(now, target)
        is_same = successor and self._new.parts[successor][2:5] == self._old.parts[target][2:5]
        if written in text.paths or (is_same and not has_moved and not self._pairing.is_renamed(target)):
            return False
        # It may now be ambiguous, or the document's own name.
        return not self._graph.resolver.resolve(references.bare_name(written), text.document)

    def _is_namesake(self, now: str, target: str) -> bool:
        """Whether one is a skill and the other an agent that had the same name all along."""
        before = self._pairing.old_part(now)
        return bool(before and {before.kind, self._parts[target].kind} == {"agent", "skill"})

    def _is_stand_in(self, now: str, target: str) -> bool:
        """Whether a part is only a copy or a fixture, which has come to answer to the name of one that was loaded."""
        before, secondary = self._pairing.old_part(now), self._old.secondary
        return bool(before and before.file in secondary and self._parts[target].file not in secondary)

    def _places(self, document: Document) -> Iterator[tuple[Mention, str]]:
        """Everything that has the form of a reference, with its file."""
        facts, scans = self._graph.scanner.of(document), self._graph.scanner.scans(document)
        mentions = (*facts.names, *facts.paths, *facts.referrals, *(each for scan in scans for each in scan.mentions))
        yield from ((each, document.file) for each in mentions)
        if skill := self._graph.skills.get(document.id):
            yield from ((Mention.in_field(edge.written, "edge", edge.line), skill.file) for edge in skill.edges)
            for text, line in (skill.contract and skill.contract.validators) or ():
                yield Mention.in_field(text, "edge", line), skill.contract_file

    def _bare_names(self, file: str, document: Document) -> Iterator[Lost]:
        """The names of parts that are gone, wherever they stand as whole words."""
        for mention in self._occurrences(document, self._gone_names):
            name, target = mention.written, self._gone_names[mention.written]
            if self._pairing.parts.get(target) != document.owner:
                part, qualifier = self._parts[target], _QUALIFIER.search(_just_before(mention))
                is_qualified = qualifier and qualifier[1] in (part.plugin, *folder_of(part.file).split("/"))
                cues = {"qualified"} if is_qualified else {"joined"} if _is_joined(mention) else set()
                if any(self._is_namesake(each, target) for each in self._parts_named(name)):
                    cues.add("namesake")
                yield Lost(document.id, file, mention, part.kind, target, self._new_name(name, target), cues)

    def _bare_files(self, file: str, text: ResolvedDocument) -> Iterator[Lost]:
        """The files that a skill has lost, where its documents name them from their own folder or from its."""
        document = text.document
        folders = (self._graph.file_fact(document.root, each) for each in (document.path, document.home))
        gone = {name: path for folder in folders for name, path in self._gone_files.get(folder, {}).items()}
        for mention in self._occurrences(document, gone.keys() | self._gone_scripts.keys()):
            if (name := mention.written) not in text.paths and not _is_joined(mention):
                target, cue = (gone[name], "own_file") if name in gone else (self._gone_scripts[name], "script")
                yield Lost(document.id, file, mention, "file", target, self._new_path(name, target, document), {cue})

    def _in_scripts(self) -> Iterator[Lost]:
        """The scripts that a skill has lost, where its other scripts name them."""
        graph = self._graph
        for skill in graph.skills.values():
            home = graph.file_fact(skill.root, skill.path)
            gone = {name: path for name, path in self._gone_files.get(home, {}).items() if _SCRIPT.search(name)}
            scripts = (each for each in self._new.files if below(each, home) and _SCRIPT.search(each)) if gone else ()
            for file in sorted(scripts):
                text = graph.layout.text_of(*graph.split_file_fact(file)) or ""
                for mention in references.scan(text, markdown=False).find(gone):
                    if not _is_joined(mention) and not _COMMENT.match(_line_of(mention)):
                        yield Lost(skill.id, file, mention, "file", gone[mention.written], "", {"own_file"})

    def _occurrences(self, document: Document, names: Collection[str]) -> list[Mention]:
        """Each place that has one of the names, in the body or in a value of the front matter."""
        scans = self._graph.scanner.scans(document) if names else []
        for key, value, line in document.fields:
            if key not in ("name", "description") and any(name in value for name in names):
                scans.append(Mention.in_field(value, "word", line).scan)
                scans[-1].field = "tag" if key.endswith(_TAG_KEYS) else "field"
        return [each for scan in scans for each in scan.find(names)]

    @cached_property
    def _gone_names(self) -> dict[str, str]:
        """The old part for each name that no part has now, or only a stand-in or a namesake."""
        found = {part.name: id_ for id_, part in self._gone_outer_parts.items()}
        for id_, part in self._old.parts.items():
            is_gone = id_ not in self._pairing.parts or self._pairing.is_renamed(id_)
            if is_gone and part.kind in NAMED_KINDS and part.file not in self._old.secondary:
                folder = posixpath.basename(folder_of(part.file)) if part.kind == "skill" else part.name
                for name in {part.name, folder, self._old.full_name(id_)} - {"."}:
                    if all(self._is_stand_in(e, id_) or self._is_namesake(e, id_) for e in self._parts_named(name)):
                        found[name] = id_
        return found

    @cached_property
    def _gone_outer_parts(self) -> dict[str, Part]:
        """The old parts outside the roots whose names no part has now."""
        layout, resolver = self._graph.layout, self._graph.resolver
        outer = self._old.outer_parts.items()
        return {id_: part for id_, part in outer if not layout.named(part.name) and not resolver.resolve(part.name)}

    @cached_property
    def _gone_files(self) -> dict[str, dict[str, str]]:
        """For each folder of a skill: the files that were below it, by their paths from it and their own names."""
        homes = {folder_of(part.file) for part in self._old.parts.values() if part.kind == "skill"} - {"."}
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for path in self._old.files - self._new.files:
            folders = list(lineage(folder_of(path)))
            depth = next((number for number, folder in enumerate(folders, 1) if folder in homes), 0)
            for folder in folders[:depth]:
                name, now = path[len(folder) + 1 :], self._pairing.files.get(folder)
                is_file = "." in posixpath.basename(name)[1:] and not _PROJECT_FILES.match(posixpath.basename(name))
                if now and is_file and f"{now}/{name}" not in self._new.files:
                    found[now][name] = path
                    if posixpath.basename(path) not in self._file_names:
                        found[now][posixpath.basename(path)] = path
        return found

    @cached_property
    def _gone_scripts(self) -> dict[str, str]:
        """The scripts, by their names, that are gone from anywhere and leave no file of that name."""
        gone = {posixpath.basename(path): path for path in self._old.files - self._new.files if _SCRIPT.search(path)}
        return {name: path for name, path in gone.items() if name not in self._file_names}

    def _parts_named(self, name: str) -> set[str]:
        return {*self._graph.resolver.resolve(name), *(each.id for each in self._graph.layout.named(name))}

    def _new_name(self, written: str, target: str) -> str:
        if not (successor := self._pairing.parts.get(target)):
            return ""
        sign = written.removesuffix(references.bare_name(written))
        return sign + (self._new.full_name(successor) if ":" in written else self._new.parts[successor].name)

    def _new_path(self, written: str, target: str, document: Document) -> str:
        """The way to the file's new place: from where the old path started, or else from the document."""
        if not (successor := self._pairing.files.get(target)):
            return ""
        path = written.removesuffix(ending := references.link_ending(written))
        shared = len(posixpath.commonprefix([target.split("/"), successor.split("/")]))
        before, after = ("/".join(each.split("/")[shared:]) for each in (target, successor))
        if before and f"/{path}".endswith(f"/{before}"):
            return path.removesuffix(before) + after + ending
        way = posixpath.relpath(f"/{successor}", f"/{self._graph.file_fact(document.root, document.path)}")
        return (quote(way, errors="surrogateescape") if unquote(path) != path else way) + ending


def _just_before(mention: Mention) -> str:
    return mention.scan.text[max(mention.start - _REACH, 0) : mention.start]


def _is_joined(mention: Mention) -> bool:
    return bool(_JOINED_BEFORE.search(_just_before(mention)) or _JOINED_AFTER.match(mention.scan.text, mention.end))


def _line_of(mention: Mention) -> str:
    text = mention.scan.text
    end = text.find("\n", mention.end)
    return text[text.rfind("\n", 0, mention.start) + 1 : end if end >= 0 else None].strip()


def _all_text(document: Document) -> str:
    return " ".join([*(field.value for field in document.fields), document.body])
