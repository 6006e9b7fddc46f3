"""Keeps references true while skills change their names or folders, or give way to others."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import quote, unquote

from ..references import Mention, Resolver, Scan, as_meant, bare_name, is_relative, link_ending, resolve_reference, scan
from ..repository import DeclaredEdge, Referrer, Skill, parse_contract
from .edits import Edit, edited, split_lines
from .front_matter import as_read, edge_edits, name_edits

_AFTER_NAME = re.compile(r"(?:/(?:skill\.md)?)?$", re.IGNORECASE)


class ReferenceRewriter:
    """Rewrites references. `becomes` gives, by today's id, each changed skill renamed, or the one in its place.

    `after` are all the skills that there will be. A reference keeps its form wherever that still leads to its skill.
    With `repeatable`, a spelling that is another skill's today is avoided, since a second run would take it for that.
    """

    def __init__(
        self, before: Resolver, becomes: Mapping[str, Skill], after: Iterable[Skill], *, repeatable: bool = False
    ) -> None:
        self._repeatable = repeatable
        self._before, self._becomes, self._after = before, becomes, Resolver(after)
        pairs = [(before.skill(id_), new) for id_, new in becomes.items()]
        self._moved = {(old.root, old.path): new for old, new in pairs if old.path != new.path}

    def skill_file(self, skill: Skill, data: bytes, more: Iterable[Edit] = (), *, body: bool = True) -> bytes:
        """A SKILL.md with its edges, and the references in its description and body, led to the same skills."""
        lines, edits = split_lines(data), [*more, *self.edge_edits(skill, data)]
        if body:
            edits += self.prose_edits(skill, scan(as_read(lines[skill.body_line - 1 :]), skill.body_line))
            edits += self._description_edits(skill, lines)
        return edited(data, edits, skill.file)

    def edge_edits(self, skill: Skill, data: bytes) -> list[Edit]:
        return edge_edits(skill, data, self._edge_changes(skill))

    def validator_edits(self, skill: Skill, data: bytes) -> Iterator[Edit]:
        assert skill.contract
        for place, entry in enumerate(skill.contract.validators or ()):
            if new := self._new_name_for(entry.text, skill):

                def renames(after: bytes, place: int = place, new: str = new) -> bool:
                    contract = parse_contract(as_read(split_lines(after)))[0]
                    return bool(contract and contract.validators and contract.validators[place].text == new)

                yield from name_edits(split_lines(data), entry.line, entry.text, new, renames)

    def _edge_changes(self, skill: Skill) -> dict[DeclaredEdge, str]:
        # The skill `pandas` that lists `pandas` under `dependencies` means the package.
        edges = (e for e in skill.edges if not (e.optional and self._before.resolve(e.written, skill) == (skill.id,)))
        return {edge: new for edge in edges if (new := self._new_edge_name_for(edge.written, skill))}

    def _new_edge_name_for(self, written: str, source: Skill) -> str | None:
        """What an edge must say instead, with the owner and the version that it had."""
        owner, name, version = self._before.parts_of(written, source)
        new = self._new_name_for(name, source)
        # Only a bare name can follow an owner.
        return new and ("" if set(new) & set("/:@") else owner) + new + version

    def _description_edits(self, skill: Skill, lines: list[str]) -> Iterator[Edit]:
        starts = sorted({field.line for field in skill.fields} | {skill.body_line - 1})
        first = next((field.line for field in skill.fields if field.key == "description"), skill.body_line)
        for number in range(first, next((each for each in starts if each > first), first)):
            text = lines[number - 1].lstrip()
            for edit in self.prose_edits(skill, scan(as_read([text]), number)):
                yield edit._replace(column=edit.column + len(lines[number - 1]) - len(text))

    def prose_edits(self, skill: Referrer, prose: Scan) -> Iterator[Edit]:
        for reference in prose.mentions:
            if reference.markup == "block" or (
                reference.form in ("word", "item") and reference.written.isalnum() and not reference.markup
            ):
                continue
            written, targets = reference.written, resolve_reference(reference, skill, self._before)
            if is_relative(reference):
                yield from _edit(reference, self._new_path_for(written, skill, skill.path))
            elif not targets:
                yield from _edit(reference, self._through_folder(written, skill))
            # One word in backticks may as well be a field, a tool or a value.
            elif not (reference.form in ("code", "item") and written.isalnum()):
                name = bare_name(written)
                meant = as_meant(name, skill)
                new = self._new_name_for(meant, skill)
                if new and meant != name:
                    new = new.removeprefix(f"{skill.plugin}:")
                yield from _edit(reference, new and written.removesuffix(name) + new)

    def _new_name_for(self, written: str, source: Referrer) -> str | None:
        """What to write in the place of a name, where it must change."""
        if written.startswith(("./", "../")) and source.id not in self._becomes:
            return self._new_path_for(written, source, source.path)
        targets = self._before.resolve(written, source)
        if len(targets) != 1:
            return None
        old = self._before.skill(targets[0])
        new, later_source = self._becomes.get(old.id, old), self._becomes.get(source.id, source)
        name = _AFTER_NAME.sub("", written, count=1)
        spellings = list(_spellings(name, old, new))
        if self._repeatable and new.plugin and new.name != old.name:
            spellings.sort(key=lambda each: each == new.name and self._is_anothers(each, source))
        for spelling in spellings:
            if self._after.resolve_whole(spelling, later_source) == (new.id,):
                return None if spelling == name else spelling + written.removeprefix(name)
        return None

    def _is_anothers(self, name: str, source: Referrer) -> bool:
        """Whether a name leads today to a skill that stays where it is."""
        found = map(self._before.skill, self._before.resolve(name, source))
        return any(self._becomes.get(each.id, each).path == each.path for each in found)

    def _new_path_for(self, written: str, source: Referrer, folder: str) -> str | None:
        ending = link_ending(written)
        steps = written.removesuffix(ending).split("/")
        for number, step in enumerate(steps, 1):
            here = posixpath.normpath(posixpath.join(folder, unquote("/".join(steps[:number]))))
            if step not in ("", ".", "..") and (new := self._moved.get((source.root, here))):
                if new.root == source.root and posixpath.dirname(new.path) == posixpath.dirname(here):
                    start = [*steps[: number - 1], quoted_path(posixpath.basename(new.path))]
                else:
                    start = [
                        quoted_path(
                            posixpath.relpath((new.root / new.path).as_posix(), (source.root / folder).as_posix())
                        )
                    ]
                return "/".join([*start, *steps[number:]]) + ending
        return None

    def _through_folder(self, written: str, source: Referrer) -> str | None:
        """Rewrites a path such as `skills/old/scripts/run.py`, from the library's top or from beside the skill."""
        steps = bare_name(written).split("/")
        for number in range(1, len(steps)):
            head, rest = "/".join(steps[:number]), "/".join(steps[number:])
            for target in self._before.resolve(head, source):
                old = self._before.skill(target)
                new = self._moved.get((old.root, old.path))
                if new and steps[number - 1] == posixpath.basename(old.path) and (old.root / old.path / rest).exists():
                    return f"{written.removesuffix(f'{head}/{rest}')}{_last_steps(new.path, head)}/{rest}"
        return None


def _spellings(name: str, old: Skill, new: Skill) -> Iterator[str]:
    """The ways to write a reference to the new skill, the closest to what was written first."""
    prefix, colon, last = name.rpartition(":")
    if name.startswith("."):
        yield name
    elif "/" in name and "@" not in name:
        yield _last_steps(new.path, name) if f"/{old.root.resolve().name}/{old.path}".endswith(f"/{name}") else name
    elif name in (old.name, old.id) or (colon and last == old.name):
        yield f"{new.plugin or prefix}:{new.name}" if colon and ":" not in new.name else new.name
    elif last == posixpath.basename(old.path):
        yield prefix + colon + posixpath.basename(new.path)
    else:
        yield name
    yield from (new.name, new.id) if "@" not in new.id else (new.name, _last_steps(new.path, "a/b"), new.path, new.id)


def quoted_path(path: str) -> str:
    """A path fit for a link. Other scripts' letters stay as they are, since an edge's path is never decoded."""
    return "".join(each if each.isprintable() and not each.isascii() else quote(each) for each in path)


def _last_steps(path: str, written: str) -> str:
    """As many of the path's last steps as were written, after those written steps that lie above the root."""
    own, given = path.split("/"), written.split("/")
    return "/".join([*given[: -len(own)], *own[-len(given) :]])


def _edit(reference: Mention, new: str | None) -> Iterator[Edit]:
    if new and new != reference.written:
        line, column = reference.line, reference.column
        if column is not None:
            yield Edit(line, column, reference.written, new)
