"""Copies a selection to a folder. No name and no link makes a write leave that folder, or a read leave the library."""

import json
import os
import posixpath
import re
import tomllib
from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from skilllog.dsl import BadInput

from ..files import is_inside, read_file, replace_file
from ..files.staging import discard_unfinished, staged
from ..graph import SkillGraph
from ..references import bare_name
from ..repository import SKIPPED_FOLDERS, Skill, assign_ids, folder_of
from ..workspace import CONFIG_NAME, Session
from .carrying import Carrier, copy_file, numbered
from .edits import edited
from .reach import LEAVES_LIBRARY
from .references import ReferenceRewriter
from .selection import Selection

_HEADING = "# Written by `skilllog select`: what these skills name, and was not selected with them.\n"
_LEFT_OUT = SKIPPED_FOLDERS | {".skilllog"}
_AGENTS_FOLDER = "agents"
_UNSAFE = re.compile(r"[^\w.-]+|^\.+|\.+$")


def copy_skill(graph: SkillGraph, skill: Skill, target: Path) -> list[str]:
    """Copies a skill to a folder that is not there yet, less the skills inside it. Links become what they lead to.

    Gives the files that were not copied, each with the reason. Raises OSError.
    """
    allowed = (*graph.roots, skill.root / skill.path)

    def copy(folder: str, target: Path, above: set[Path]) -> Iterator[str]:
        target.mkdir(parents=True)
        above = above | {(skill.root / folder).resolve()}
        for entry in sorted((skill.root / folder).iterdir()):
            path, real = posixpath.normpath(f"{folder}/{entry.name}"), Path(os.path.realpath(entry))
            if entry.name in _LEFT_OUT or entry.name.startswith(".skilllog-"):
                continue
            if entry.is_symlink() and (not is_inside(real, allowed) or ".git" in real.parts):
                yield f"{path}, {LEAVES_LIBRARY}"
            elif reason := graph.layout.withheld(entry):
                yield f"{path}, since {reason}"
            elif real.is_file():
                copy_file(real, target / entry.name)
            elif not real.is_dir():
                yield f"{path}, which is no file or folder"
            elif any(each.is_relative_to(real) for each in above):
                yield f"{path}, which holds the folder being copied"
            elif any(inner.name.lower() == "skill.md" for inner in real.iterdir()):
                yield f"{path}, which is a skill of its own"
            else:
                yield from copy(path, target / entry.name, above)

    return list(copy(skill.path, target, {target.resolve()}))


def copy_selection(session: Session, selection: Selection, out: Path) -> Selection:
    """Copies skills side by side, as clients want them, with all that they reach. Nothing is replaced."""
    discard_unfinished(out)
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
    rewriter = ReferenceRewriter(graph, graph.resolver, becomes, becomes.values())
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
        external, unprefixed = _left_behind(graph, carrier, taken), list(_lost_prefixes(graph, carrier, taken))
    to_mend = (*carrier.not_respelt, *unprefixed, *_declare_external(out, external))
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
    if edits := rewriter.edge_edits(skill, data):
        copy.write_bytes(edited(data, edits, skill.file))


def _folder_names(skills: list[Skill]) -> dict[str, str]:
    """A distinct folder for each skill: its own, which neighbours' links use. Its `name` is never used as a path."""
    names: dict[str, str] = {}
    taken = set()
    for skill in skills:
        own = (skill.root.resolve() / skill.path).name
        choices = chain([own], numbered(_UNSAFE.sub("-", skill.id)[:100]))
        names[skill.id] = next(name for name in choices if name.casefold() not in taken)
        taken.add(names[skill.id].casefold())
    return names


def _left_behind(graph: SkillGraph, carrier: Carrier, taken: Container[str]) -> set[str]:
    """The names in the copied documents that lead to a part in the library, and to none among the copies."""
    names = set()
    for document in graph.layout.documents.values():
        if carrier.place_of(carrier.files.path(document.root, document.file)):
            facts = graph.scanner.of(document)
            # A plugin's prefix or a category's folder is lost even where the skill was taken.
            named = ((bare_name(each.written), each.target) for each in facts.referrals)
            names |= {name for name, target in named if target not in taken or ":" in name or "/" in name}
            paths = (each.written for each in facts.names if "/" in each.written)
            names |= {bare_name(each) for each in paths if graph.scanner.names.guess(each, document)}
            own = (document.home, f"{document.home}/") if "/" in document.home else ()
            names |= {each for each in own if f"`{each}`" in document.body}
            if document.id in taken and (skill := graph.skills.get(document.id)):
                edges = ((each, graph.resolver.resolve(each.written, skill)) for each in skill.edges)
                names |= {each.written for each, found in edges if found and found[0] not in taken}
    return {name for name in names if "," not in name}


def _lost_prefixes(graph: SkillGraph, carrier: Carrier, taken: Container[str]) -> Iterator[str]:
    """A note for each `plugin:name` whose part was copied, since the copies are no plugin."""
    for document in graph.layout.documents.values():
        if place := carrier.place_of(carrier.files.path(document.root, document.file)):
            for each in graph.scanner.of(document).referrals:
                if each.target in taken and ":" in each.written:
                    yield f"{place}:{each.line} names `{each.written}`, whose copy has no plugin's prefix"


def _declare_external(out: Path, names: set[str]) -> Iterator[str]:
    """Lists the names under `external`. A config that someone has written or changed gets a note instead."""
    file = out / CONFIG_NAME
    if not names:
        return
    text = file.read_text("utf-8", "replace") if file.is_file() else _config([])
    try:
        known = list(map(str, tomllib.loads(text).get("external", ())))
    except (ValueError, TypeError):
        known = []
    if text == _config(known):
        replace_file(file, _config(sorted(names.union(known))).encode(errors="replace"))
    elif new := sorted(names.difference(known)):
        yield f"{file} does not list under `external` what was not selected: {', '.join(new)}"


def _config(names: list[str]) -> str:
    return _HEADING + "external = [\n" + "".join(f"    {json.dumps(e, ensure_ascii=False)},\n" for e in names) + "]\n"
