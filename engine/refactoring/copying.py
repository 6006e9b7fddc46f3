"""Copies skills' folders, so that no name and no link makes a write leave the target or a read leave the library."""

import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from skilllog.dsl import BadInput

from ..files.staging import discard_unfinished, staged
from ..graph import SkillGraph
from ..repository import SKIPPED_FOLDERS, Skill, assign_ids, folder_of
from ..workspace import Session
from .carrying import Carrier, copy_file
from .edits import is_inside, read_file
from .external_names import declare_external, left_behind, lost_prefixes
from .references import ReferenceRewriter
from .selection import Selection

_LEFT_OUT = SKIPPED_FOLDERS | {".skilllog"}
_AGENTS_FOLDER = "agents"
_UNSAFE = re.compile(r"[^\w.-]+|^\.+|\.+$")


def copy_skill(graph: SkillGraph, skill: Skill, target: Path) -> list[str]:
    """Copies a skill to a folder that is not there yet, less the skills inside it. Links become what they lead to.

    Gives the files that were not copied, each with the reason. Raises OSError.
    """
    source = skill.root / skill.path
    allowed = (*graph.roots, source)
    return list(_copy(source, target, skill.path, allowed, {target.resolve()}))


def copy_selection(session: Session, selection: Selection, out: Path) -> Selection:
    """Copies skills side by side, as clients want them, with all that they reach. Nothing is replaced."""
    try:
        discard_unfinished(out)
        return _copy_selection(session, selection, out)
    except OSError as fault:
        raise BadInput(f"the skills cannot be copied to {out}: {fault.filename}: {fault.strerror}") from None


def _copy_selection(session: Session, selection: Selection, out: Path) -> Selection:
    graph = session.graph
    # What only prose asks for neither takes another skill's folder name nor stops the copy.
    ordered = sorted(selection.skills, key=lambda each: each.from_prose)
    names = _folder_names([graph.skills[each.id] for each in ordered])
    present = [each.id for each in ordered if each.from_prose and os.path.lexists(out / names[each.id])]
    not_copied = [f"{id_}, since {out / names.pop(id_)} exists already" for id_ in present]
    skills = [graph.skills[id_] for id_ in names]
    for skill in skills:
        if os.path.lexists(out / names[skill.id]):
            raise BadInput(f"{out / names[skill.id]} exists already, so nothing was copied")
        if skill.path != "." and is_inside(out, [skill.root / skill.path]):
            raise BadInput(f"{out} is inside {skill.path}, which is to be copied")
    copies = [replace(each, id=each.name, plugin=None, root=out, path=names[each.id], aliases=()) for each in skills]
    becomes = dict(zip(names, assign_ids(copies, [])[0], strict=True))
    rewriter = ReferenceRewriter(graph.resolver, becomes, becomes.values())
    with staged(out) as stage:
        for skill in skills:
            not_copied += copy_skill(graph, skill, stage / names[skill.id])
            _keep_edges(rewriter, skill, stage / names[skill.id] / posixpath.basename(skill.file))
        carrier = Carrier(session, stage, out, whole=False)
        sources = {carrier.files.path(each.root, each.path): names[each.id] for each in skills}
        carrier.layouts |= {folder_of(source): "." for source in sources if carrier.files.from_top(source) != "."}
        carrier.take_skills(sources)
        _carry_agents(graph, selection, carrier, stage)
        carrier.finish()
        taken = set(names) | {each.id for each in selection.agents}
        external, unprefixed = left_behind(graph, carrier, taken), list(lost_prefixes(graph, carrier, taken))
    to_mend = (*carrier.not_respelt, *unprefixed, *declare_external(out, external))
    carried = sorted(place for place in set(carrier.places.values()) if (out / place).is_file())
    not_copied = list(dict.fromkeys([*not_copied, *carrier.not_copied]))
    return replace(selection, out=out, not_copied=tuple(not_copied), carried=tuple(carried), to_mend=to_mend)


def _carry_agents(graph: SkillGraph, selection: Selection, carrier: Carrier, stage: Path) -> None:
    for agent in (graph.layout.parts[each.id] for each in selection.agents):
        source = carrier.files.path(agent.root, agent.file)
        place = f"{_AGENTS_FOLDER}/{posixpath.basename(source)}"
        if os.path.lexists(stage / place):
            carrier.not_copied[f"{agent.file}, since another agent has its file's name"] = None
        elif not carrier.carry(source, place):
            carrier.not_copied[f"{agent.file}, {carrier.files.refusal(source)}"] = None


def _keep_edges(rewriter: ReferenceRewriter, skill: Skill, copy: Path) -> None:
    """Rewrites a copy's edges, since one to `category/folder` or `plugin:name` would dangle among the copies."""
    data = read_file(copy)
    if (after := rewriter.skill_file(skill, data, body=False)) != data:
        copy.write_bytes(after)


def _folder_names(skills: list[Skill]) -> dict[str, str]:
    """A distinct folder for each skill: its own, which neighbours' links use. Its `name` is never used as a path."""
    names: dict[str, str] = {}
    taken = set()
    for skill in skills:
        own = (skill.root.resolve() / skill.path).name
        base = own if own.casefold() not in taken else _UNSAFE.sub("-", skill.id)[:100]
        name, number = base, 1
        while name.casefold() in taken:
            number += 1
            name = f"{base}-{number}"
        taken.add(name.casefold())
        names[skill.id] = name
    return names


def _copy(source: Path, target: Path, shown: str, allowed: tuple[Path, ...], above: set[Path]) -> Iterator[str]:
    target.mkdir(parents=True)
    above = above | {source.resolve()}
    for entry in sorted(source.iterdir()):
        path, real = posixpath.normpath(f"{shown}/{entry.name}"), Path(os.path.realpath(entry))
        if entry.name in _LEFT_OUT or entry.name.startswith(".skilllog-"):
            continue
        if entry.is_symlink() and (not is_inside(real, allowed) or ".git" in real.parts):
            yield f"{path}, a link that leaves the library"
        elif real.is_file():
            copy_file(real, target / entry.name)
        elif not real.is_dir():
            yield f"{path}, which is no file or folder"
        elif any(each.is_relative_to(real) for each in above):
            yield f"{path}, which holds the folder being copied"
        elif not any(inner.name.lower() == "skill.md" for inner in real.iterdir()):
            yield from _copy(entry, target / entry.name, path, allowed, above)
        else:
            yield f"{path}, which is a skill of its own"
