"""Copies what a library holds outside its skills' folders: config, rules, other parts, and all that they reach."""

import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..refactoring import Carrier
from ..refactoring.reach import LEAVES_LIBRARY
from ..repository import Skill, folder_of, lineage
from ..workspace import CONFIG_NAME, Session

_MANIFESTS = ".claude-plugin"
_PLUGIN_PARTS = (_MANIFESTS, "agents", "commands", "hooks", "scripts", ".mcp.json")
_LISTING_KINDS = ("plugin", "marketplace", "package")


def copy_shared_files(session: Session, placed: Mapping[str, Skill], stage: Path, out: Path) -> Carrier:
    """Completes a stage that holds the `placed` skills."""
    graph, carrier = session.graph, Carrier(session, stage, out, whole=True)
    path = carrier.files.path
    carrier.layouts |= {path(root, "."): "." for root in graph.roots}
    carrier.aliases |= {path(skill.root, alias) for skill in graph.on_disk.values() for alias in skill.aliases}
    for id_, old in graph.amended.absorbed.items():
        if survivor := placed.get(graph.amended.survivor(id_)):
            carrier.skill_places[path(old.root, old.path)] = survivor.path
    carrier.take_skills({path(each.root, each.path): placed[id_].path for id_, each in graph.skills.items()})
    manifests = [each for each in graph.layout.documents.values() if each.kind in _LISTING_KINDS]
    carrier.manifests |= {path(each.root, each.file) for each in manifests}
    for source in dict.fromkeys(path(*each) for each in (*_settings(session), *_parts(session))):
        if carrier.files.skill_at(source) or not carrier.aliases.isdisjoint(lineage(source)):
            continue
        if not carrier.carry(source) and carrier.files.refusal(source) == LEAVES_LIBRARY:
            carrier.not_copied[f"{carrier.files.shown(source)}, {LEAVES_LIBRARY}"] = None
    carrier.finish()
    for root, components in graph.layout.components.items() if graph.amended.in_effect else ():
        for manifest, (_, _, folder) in components.manifests.items():
            if place := carrier.place_of(path(root, components.tree.from_root(manifest))):
                _drop_missing_skills(
                    stage / place, (stage / place).parent / os.path.relpath(folder, folder_of(manifest))
                )
    return carrier


def _settings(session: Session) -> Iterator[tuple[Path, str]]:
    config, first = session.config, session.graph.roots[0]
    yield first, CONFIG_NAME
    tables = [each.table for each in session.program.relations.values() if each.table and each.table.source.path]
    beside = [Path(span.source.path or "").parent / span.text.strip('"') for span in tables]
    listed = [first / each for each in config.rules]
    for file in filter(
        None, (*listed, config.baseline, *(each.path for each in session.rules.compiled.sources), *beside)
    ):
        if file.resolve().is_relative_to(first.resolve()) and file.resolve() != first.resolve():
            yield first, file.resolve().relative_to(first.resolve()).as_posix()


def _parts(session: Session) -> Iterator[tuple[Path, str]]:
    """Every document and link to one, what manifests and hooks list, and a plugin's default folders."""
    graph = session.graph
    for root, components in graph.layout.components.items():
        tree = components.tree
        paths = [*components.links, *(path for path, _ in components.own())]
        for _, document in components.own():
            if document.kind in (*_LISTING_KINDS, "hooks", "servers"):
                paths += [each.target for each in graph.scanner.of(document).files if each.target != tree.from_top(".")]
        for folder in components.packaging.by_folder:
            paths += [f"{folder}/{part}".removeprefix("./") for part in _PLUGIN_PARTS]
        yield from ((root, tree.from_root(path)) for path in paths if tree.is_in_root(path))


def _drop_missing_skills(manifest: Path, folder: Path) -> None:
    """Removes the skill folders that are gone from the lists of a manifest that describes `folder`."""
    try:
        data = json.loads(manifest.read_bytes())
    except (ValueError, RecursionError):
        return
    plugins: Any = data.get("plugins", [data]) if isinstance(data, dict) else []
    is_changed = False
    for plugin in plugins if isinstance(plugins, list) else ():
        if isinstance(plugin, dict) and isinstance(listed := plugin.get("skills"), list):
            if not isinstance(source := plugin.get("source", "."), str):
                continue
            gone = [
                e for e in listed if isinstance(e, str) and "*" not in e and not os.path.lexists(folder / source / e)
            ]
            plugin["skills"] = [each for each in listed if each not in gone]
            is_changed |= bool(gone)
    if is_changed:
        manifest.write_text(json.dumps(data, indent=2) + "\n", encoding="utf-8")
