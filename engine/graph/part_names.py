"""From what a user calls an agent, a command or any other part that is no skill, to the parts that it can mean."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from skilllog.dsl import did_you_mean

from .. import repository
from ..repository import Part, Skill

if TYPE_CHECKING:
    from ..repository import Layout


def other_parts(layout: Layout) -> dict[str, Part]:
    """The parts that are no skills, by id."""
    return {id_: part for id_, part in layout.parts.items() if part.kind != "skill"}


def parts_meant(layout: Layout, written: str) -> list[Part]:
    """The best candidates for an id, a file, a name or the end of a path. An original beats its copies."""
    parts, written = other_parts(layout), written.strip()
    if written in parts:
        return [parts[written]]
    owner = owner_of_file(layout, written, whole_part=True)
    if owner in parts:
        return [parts[owner]]
    ending = "/" + written.replace("\\", "/")
    found = _named(layout, written) or [part for part in parts.values() if part.file.endswith(ending)]
    if written.startswith("/"):
        found = [part for part in found if part.kind == "command"] or found
    originals = [part for part in found if not is_copy(layout, part)]
    return originals or found


def _named(layout: Layout, written: str) -> list[Part]:
    """The parts other than skills that go by a name, with or without their plugin's or the sign that calls them."""
    name = written[1:] if written.startswith(("/", "@")) else written
    called = {part.id for part in layout.named(name)}
    return sorted(part for part in other_parts(layout).values() if part.id in called or part.name == name)


def namesakes(layout: Layout, found: Skill | Part) -> list[str]:
    """The ids of the parts, skills aside, that have the name of this one or, for a skill, of its folder."""
    names = {found.name} if isinstance(found, Part) else {found.name, posixpath.basename(found.path)}
    return sorted({part.id for name in names for part in _named(layout, name)} - {found.id})


def owner_of_file(layout: Layout, written: str, *, whole_part: bool = False) -> str | None:
    """The part that a file belongs to. With `whole_part`, a file that only comes with a part has none."""
    for root, path in _places(layout.roots, written):
        components = layout.components[root]
        path = components.tree.from_top(path)
        document = components.documents.get(path) or components.documents.get(components.links.get(path, ""))
        if document and not (whole_part and document.kind == "bundled"):
            return document.owner
    return None


def nearest_name(layout: Layout, written: str, skills: Iterable[str]) -> str:
    """A hint at the skill or other part whose id or name is closest, or nothing."""
    names = (name for part in other_parts(layout).values() for name in (part.id, part.name))
    return did_you_mean(written, [*names, *skills])


def described(part: Part) -> str:
    kind = part.kind if part.kind in ("agent", "command", "plugin", "marketplace", "server") else f"{part.kind} file"
    return f"the {kind} `{part.id}`"


def is_copy(layout: Layout, part: Part) -> bool:
    """Whether a part repeats another, or lies where translations and fixtures do."""
    document = layout.documents.get(part.id)
    return bool(document and (layout.copy_of(document) or repository.precedence(part.file) >= repository.SET_ASIDE))


def original_of(layout: Layout, skill_id: str) -> str:
    """The skill that a mirror, a translation or a generated copy repeats, however indirectly, or else the skill."""
    document, seen = layout.documents[skill_id], set()
    while document.id not in seen and (copy := layout.copy_of(document)) and copy.original:
        seen.add(document.id)
        original = layout.components[document.root].documents[copy.original]
        document = original if original.kind == "skill" and original.id in layout.parts else document
    return document.id


def _places(roots: Iterable[Path], written: str) -> Iterator[tuple[Path, str]]:
    """A path as each root has it, were it written from that root or from the current folder."""
    path = written.replace("\\", "/")
    for root in roots:
        yield root, posixpath.normpath(path)
        inside = repository.below(_absolute(path), _absolute(root))
        yield from [(root, inside)] if inside else ()


def _absolute(path: str | Path) -> str:
    return Path(os.path.abspath(path)).as_posix()  # noqa: PTH100 - a link keeps its own name
