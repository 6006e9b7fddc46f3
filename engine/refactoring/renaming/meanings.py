"""Works out what each occurrence of the old name in one file stands for: the skill, its folder, or something else."""

import os
import re
from collections.abc import Container, Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from ...graph import SkillGraph
from ...references import Scan, as_meant, resolve_reference, scan
from ...repository import Document, client_folder, folder_of, lineage
from ..edits import Edit, split_lines
from ..front_matter import as_read, read_back
from ..references import quoted_path
from .files import FoundFile
from .links import real_place
from .occurrences import Occurrence, wording_cues
from .subject import Subject

_MARKDOWN = (".md", ".mdx", ".mdc", ".markdown", ".txt", ".rst", ".tmpl")
_ADDRESS = re.compile(r"://|^(?:www\.|git@|github\.com/)")
_VARIABLE = re.compile(r"^.*(?:\$\w++|[}%])/|^@")
_INSTALLED = re.compile(r"(?:^|/)\.\w[^/]*+/(?:[^/]++/)*?skills/$")
_FILE_NAME = re.compile(r"\.[A-Za-z]\w{0,9}\b")
_QUALIFIES = re.compile(r":\w|@[A-Za-z]")
_KIND_PREFIXES = ("skill:", "skills:", "project:", "user:")


class Meaning(NamedTuple):
    """Either the reason why an occurrence stays, or the edit that it gets if the rules trust its cues."""

    line: int
    reason: str | None = None
    edit: Edit | None = None
    cues: frozenset[str] = frozenset()


class FileMeanings:
    """Interprets the occurrences in one file.

    `moved` are the real places of the folders and links that take the new name.
    """

    def __init__(self, graph: SkillGraph, subject: Subject, moved: Container[str], file: FoundFile) -> None:
        self._graph, self._subject, self._moved, self._file = graph, subject, moved, file
        self._components, self._tree = graph.layout.components[file.root], graph.layout.trees[file.root]
        self.lines = [as_read([line]) for line in split_lines(file.data)]
        self.is_markdown = file.path.lower().endswith(_MARKDOWN) or bool(
            file.document and file.document.kind in ("skill", "agent", "command")
        )

    def of(self, found: Occurrence, other_names: Container[str]) -> Meaning:
        if unquote(found.word) not in self._subject.stale_words:
            return Meaning(found.line, "doubtful")
        if _ADDRESS.search(found.path_before):
            return Meaning(found.line, "address")
        if _FILE_NAME.match(found.after):
            return Meaning(found.line, "other_file")
        if meaning := self._as_path(found):
            return meaning
        cues = {*wording_cues(found, self.lines, other_names), *self._place_cues(found)}
        return self._as_name(found, cues)

    @cached_property
    def source(self) -> Document:
        """The file as the place from which a name is resolved."""
        root, path = self._file[:2]
        if self._file.document:
            return self._file.document
        folder = folder_of(path)
        if owner := self._graph.owner_of(root, path):
            return Document(path, "bundled", root, path, folder, owner.id, owner.path, owner.name, owner.plugin)
        plugin = self._components.packaging.around(self._tree.from_top(path))
        return Document(path, "bundled", root, path, folder, path, folder, plugin=plugin and plugin.name)

    @cached_property
    def body_line(self) -> int:
        return read_back(self._file.data).body_line if self.is_markdown else 1

    @cached_property
    def prose(self) -> Scan:
        return scan("".join(self.lines[self.body_line - 1 :]), self.body_line)

    def _as_path(self, found: Occurrence) -> Meaning | None:
        """The meaning of a step of a path. None where no folder shows that it is one, as in `and/or`."""
        old, new = self._subject.folders
        before, after = unquote(found.path_before), unquote(found.path_after)
        is_link = bool(re.search(r"\](?:\(|: )<?$", found.before))
        edit = Edit(found.line, found.column, found.word, quoted_path(new))
        follows = Meaning(found.line, edit=edit, cues=frozenset({"path"}))
        if listed := self._listed.get((found.line, before + found.word + after)):
            return follows if all(listed) else Meaning(found.line, "doubtful" if any(listed) else "other_file")
        if not (before.strip("/") or after or is_link):
            return None
        head = _VARIABLE.sub("", before).lstrip("/") + unquote(found.word)
        bases = self._bases if head.startswith(("./", "../")) else self._all_bases
        # Alone before a slash, a word may be the first of two alternatives.
        is_sure = before.strip("/") or is_link or (after == "/" and not old.isalnum())
        for place in (real_place(os.path.normpath(base / head)) for base in bases):
            if os.path.lexists(place) and (is_sure or (after != "/" and os.path.lexists(place + after))):
                return follows if place in self._moved else Meaning(found.line, "other_file")
        skill = self._subject.skill
        # A path that skips the folder of skills led nowhere, and with the new name it would be a new fault.
        whole = f"{head.removesuffix(old)}{PurePosixPath(skill.path).parent.name}/{old}"
        if before.strip("/") and any(real_place(os.path.normpath(base / whole)) in self._moved for base in bases):
            return follows._replace(edit=edit._replace(new=quoted_path(f"{PurePosixPath(whole).parent.name}/{new}")))
        is_held = "." in after and os.path.lexists(f"{skill.root / skill.path}{after}")
        is_like = _INSTALLED.search(before) or (is_held and (after != "/SKILL.md" or not before or not old.isalnum()))
        is_like = is_like and self._is_subject(self._resolve(found.word))
        if found.word == old != new and (is_like or (before and self._is_subject(self._resolve(head)))):
            return follows
        return None

    def _as_name(self, found: Occurrence, cues: set[str]) -> Meaning:
        subject, qualifier = self._subject, found.qualifier
        if _QUALIFIES.match(found.after) and self._is_plugin(found.word):
            return Meaning(found.line, "other_part")
        if qualifier and qualifier not in _KIND_PREFIXES:
            named = self._resolve(qualifier + found.word) or self._installed_as(qualifier + found.word)
            if not self._is_subject(named):
                return Meaning(found.line, "other_skill" if named or "slash" in cues else "doubtful")
            cues.add("qualified")
        elif not self._is_subject(self._resolve(found.word)):
            return Meaning(found.line, "other_skill")
        if (found.path_before.strip("/") or found.path_after.strip("/")) and "in_series" not in cues:
            return Meaning(found.line, "doubtful")
        cues |= set(self._namesake_cues(found.word))
        new = subject.renamed.name if found.word == subject.skill.name else subject.folders[1]
        if not qualifier and subject.skill.plugin and self.captures:
            new = f"{subject.skill.plugin}:{new}"
        return Meaning(found.line, edit=Edit(found.line, found.column, found.word, new), cues=frozenset(cues))

    @cached_property
    def captures(self) -> bool:
        """Whether the new name, as seen from this file, is another skill's today."""
        subject = self._subject
        return subject.skill.name != subject.renamed.name and any(
            each not in subject.skills for each in self._resolve(subject.renamed.name)
        )

    def _place_cues(self, found: Occurrence) -> Iterator[str]:
        yield "source" if not self.is_markdown else "front_matter" if found.line < self.body_line else "prose"
        if self._file.document:
            yield "document"
        if self.source.owner in self._subject.skills:
            yield "own_skill"
        if self.is_markdown and (form := self._references.get((found.line, found.column + len(found.word)))):
            yield from ("reference", f"{form}_form")

    def _namesake_cues(self, word: str) -> Iterator[str]:
        if self._is_plugin(word):
            yield "namesake_plugin"
        for part in (each for each in self._graph.layout.named(word) if each.kind != "skill"):
            # What lies in one client's folder is unknown to the others.
            client = client_folder(part.file)
            if client and client[1] != ".claude":
                if client != client_folder(self._file.path):
                    continue
                yield "namesakes_client"
            yield f"namesake_{part.kind}"
            if part.id == self.source.owner:
                yield "namesakes_file"

    @cached_property
    def _references(self) -> dict[tuple[int, int], str]:
        """The form of each reference that the reader of prose takes for the skill, by where its name ends."""
        found, words = {}, tuple(self._subject.stale_words)
        for each in self.prose.mentions:
            if (
                each.written.rstrip("/").endswith(words)
                and each.form not in ("link", "word")
                and each.markup != "block"
            ):
                line, column = each.line, each.column
                if column is not None and self._is_subject(resolve_reference(each, self.source, self._graph.resolver)):
                    found[line, column + len(each.written.rstrip("/"))] = str(each.form)
        return found

    @cached_property
    def _listed(self) -> dict[tuple[int, str], list[bool]]:
        """Whether each path that a manifest lists goes through a moved folder. It starts at its plugin's folder."""
        found: dict[tuple[int, str], list[bool]] = {}
        if self.source.kind in ("plugin", "marketplace"):
            for each in self._graph.scanner.of(self.source).files:
                target, written, line = each.target, each.written, each.line
                steps = list(lineage(target))[: written.strip("./").count("/") + 1]
                is_moved = any(real_place(self._tree.on_disk(step)) in self._moved for step in steps)
                found.setdefault((line, written), []).append(is_moved)
        return found

    @cached_property
    def _bases(self) -> list[Path]:
        """The folders from which a path may start, nearest first. A copy's paths were written for its original."""
        tree, source = self._tree, self.source
        folders = [tree.from_top(source.path), tree.from_top(source.home)]
        if (copy := self._file.document and self._graph.layout.copy_of(self._file.document)) and copy.original:
            folders.append(folder_of(copy.original))
        plugin = self._components.packaging.around(folders[0])
        folders += [*([plugin.folder] if plugin else []), tree.from_top("."), "."]
        return [Path(tree.on_disk(each)) for each in dict.fromkeys(folders)]

    @cached_property
    def _all_bases(self) -> list[Path]:
        above = (Path(self._tree.on_disk(each)) for each in lineage(self._tree.from_top(self.source.path)))
        return list(dict.fromkeys([*self._bases[:1], *above, *self._bases]))

    def _resolve(self, written: str) -> tuple[str, ...]:
        return self._graph.resolver.resolve(as_meant(written, self.source), self.source)

    def _installed_as(self, written: str) -> tuple[str, ...]:
        """The skills that have a `plugin:name` by any manifest, and not only by the one that gives their ids."""
        return tuple(each.id for each in self._graph.layout.named(written) if each.kind == "skill")

    def _is_subject(self, ids: tuple[str, ...]) -> bool:
        return bool(ids) and all(each in self._subject.skills for each in ids)

    def _is_plugin(self, word: str) -> bool:
        return f"plugin/{word}" in self._graph.layout.parts
