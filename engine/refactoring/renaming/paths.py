"""Follows a renamed folder through the paths that texts spell, and through symbolic links."""

import os
import posixpath
import re
from collections.abc import Container, Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote

from ...graph import SkillGraph
from ...references import Mention, as_meant
from ...repository import Document, folder_of, lineage
from ..edits import Edit, Move, after_moves
from ..mentions import Decision, around
from .subject import Subject, free_move

_PATH_BEFORE = re.compile(r"""[^\s"'`()\[\]<>|,;=*]*+(?<=[/\\])\Z""")
# In a string, `\n` after a name is a line's end.
_PATH_AFTER = re.compile(r"""(?!\\[nt]\b|\\")(?:[/\\]++[\w.%-]*+)++""")
_ADDRESS = re.compile(r"://|^(?:www\.|git@|github\.com/)")
_VARIABLE = re.compile(r"^.*(?:\$\w++|[}%])/|^@")
_INSTALLED = re.compile(r"(?:^|/)\.\w[^/]*+/(?:[^/]++/)*?skills/$")
_FILE_NAME = re.compile(r"\.[A-Za-z]\w{0,9}\b")
_LINK_START = re.compile(r"\](?:\(|: )<?\Z")


def quoted_path(path: str) -> str:
    """A path fit for a link. Other scripts' letters stay as they are."""
    return "".join(each if each.isprintable() and not each.isascii() else quote(each) for each in path)


class PathSteps:
    """Tells whether the old name is a step of a path in one file, and whether that path leads through a moved folder.

    `moved` are the real places of the folders and links that take the new name.
    """

    def __init__(self, graph: SkillGraph, subject: Subject, moved: Container[str], source: Document) -> None:
        self._graph, self._subject, self._moved, self._source = graph, subject, moved, source
        self._components, self._tree = graph.layout.components[source.root], graph.layout.trees[source.root]

    def decide(self, mention: Mention) -> Decision | None:
        """None where no folder shows that it is a step, as in `and/or`."""
        left, right = around(mention)
        before, after = (
            unquote(re.sub(r"\\+", "/", found[0])) if found else ""
            for found in (_PATH_BEFORE.search(left), _PATH_AFTER.match(right))
        )
        if _ADDRESS.search(before):
            return Decision(mention, "address")
        if _FILE_NAME.match(right):
            return Decision(mention, "other_file")
        return self._as_step(mention, before, after.rstrip("."), is_link=bool(_LINK_START.search(left)))

    def _as_step(self, mention: Mention, before: str, after: str, *, is_link: bool) -> Decision | None:
        word, (old, new) = mention.written, self._subject.folders

        def becomes(step: str) -> Decision:
            return Decision(mention, None, Edit(mention.line, mention.column or 0, word, quoted_path(step)))

        if listed := self._listed.get((mention.line, before + word + after)):
            return becomes(new) if all(listed) else Decision(mention, "doubtful" if any(listed) else "other_file")
        if not (before.strip("/") or after or is_link):
            return None
        head = _VARIABLE.sub("", before).lstrip("/") + unquote(word)
        bases = self._bases if head.startswith(("./", "../")) else self._all_bases
        # Alone before a slash, a word may be the first of two alternatives.
        is_sure = before.strip("/") or is_link or (after == "/" and not old.isalnum())
        for place in (real_place(os.path.normpath(base / head)) for base in bases):
            if os.path.lexists(place) and (is_sure or (after != "/" and os.path.lexists(place + after))):
                return becomes(new) if place in self._moved else Decision(mention, "other_file")
        skill = self._subject.skill
        # A path that skips the folder of skills led nowhere, and with the new name it would be a new fault.
        whole = f"{head.removesuffix(old)}{PurePosixPath(skill.path).parent.name}/{old}"
        if before.strip("/") and any(real_place(os.path.normpath(base / whole)) in self._moved for base in bases):
            return becomes(f"{PurePosixPath(whole).parent.name}/{new}")
        is_held = "." in after and os.path.lexists(f"{skill.root / skill.path}{after}")
        is_like = _INSTALLED.search(before) or (is_held and (after != "/SKILL.md" or not before or not old.isalnum()))
        if word == old != new and ((is_like and self._is_subject(word)) or (before and self._is_subject(head))):
            return becomes(new)
        return None

    def _is_subject(self, written: str) -> bool:
        ids = self._graph.resolver.resolve(as_meant(written, self._source), self._source)
        return bool(ids) and all(each in self._subject.skills for each in ids)

    @cached_property
    def _listed(self) -> dict[tuple[int, str], list[bool]]:
        """Whether each path that a manifest lists goes through a moved folder. It starts at its plugin's folder."""
        found: dict[tuple[int, str], list[bool]] = {}
        if self._source.kind in ("plugin", "marketplace"):
            for each in self._graph.scanner.of(self._source).files:
                steps = list(lineage(each.target))[: each.written.strip("./").count("/") + 1]
                is_moved = any(real_place(self._tree.on_disk(step)) in self._moved for step in steps)
                found.setdefault((each.line, each.written), []).append(is_moved)
        return found

    @cached_property
    def _bases(self) -> list[Path]:
        """The folders from which a path may start, nearest first. A copy's paths were written for its original."""
        tree, source = self._tree, self._source
        folders = [tree.from_top(source.path), tree.from_top(source.home)]
        if (copy := self._graph.layout.copy_of(source)) and copy.original:
            folders.append(folder_of(copy.original))
        plugin = self._components.packaging.around(folders[0])
        folders += [*([plugin.folder] if plugin else []), tree.from_top("."), "."]
        return [Path(tree.on_disk(each)) for each in dict.fromkeys(folders)]

    @cached_property
    def _all_bases(self) -> list[Path]:
        above = (Path(self._tree.on_disk(each)) for each in lineage(self._tree.from_top(self._source.path)))
        return list(dict.fromkeys([*self._bases[:1], *above, *self._bases]))


def real_place(path: Path | str) -> str:
    """Where a file or a link lies, with the links above it followed."""
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name)  # noqa: PTH118


def plan_links(subject: Subject, links: Iterable[tuple[Path, str]]) -> tuple[list[Move], list[Move]]:
    """Gives the links' new targets, by the paths that the links will have, and all moves in the order to make them.

    Links are judged by what they spell, since those of a rename that was cut short lead nowhere.
    """
    if not subject.moves:
        return [], []
    old, new = subject.folders
    moves = {real_place(each.root / each.path): each for each in subject.moves}
    waiting = {real_place(root / path): (root, path) for root, path in links}
    targets: dict[str, Move] = {}
    while found := {place: target for place in waiting if (target := _new_target(place, old, new, moves))}:
        for place, target in found.items():
            root, path = waiting.pop(place)
            targets[place] = Move(root, path, target)
            # A link stands for the skill as its folder, or as the SKILL.md in a folder of its own.
            is_file = posixpath.basename(path) == "SKILL.md" and target.endswith(f"{new}/SKILL.md")
            own = posixpath.dirname(path) if is_file else path
            if posixpath.basename(own) == old and (is_file or posixpath.basename(target.rstrip("/")) == new):
                moves.setdefault(real_place(root / own), free_move(root, own, new))
    last = subject.moves[-1]
    ordered = [*sorted((each for each in moves.values() if each != last), key=lambda each: -len(each.path)), last]
    return [replace(each, path=after_moves(each.root, each.path, ordered[:-1])) for each in targets.values()], ordered


def _new_target(link: str, old: str, new: str, moves: dict[str, Move]) -> str | None:
    steps = os.readlink(link).replace(os.sep, "/").split("/")  # noqa: PTH115 - a Path would tidy the text
    for number in (number for number, step in enumerate(steps) if step == old):
        place = real_place(Path(link).parent / "/".join(steps[: number + 1]))
        is_moved_already = not os.path.lexists(place) and os.path.lexists(Path(place).with_name(new))
        if place in moves or is_moved_already:
            return "/".join([*steps[:number], new, *steps[number + 1 :]])
    return None
