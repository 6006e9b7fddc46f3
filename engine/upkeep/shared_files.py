"""Copies what a library holds outside its skills' folders and still needs: config, rules, plugins, linked files."""

import json
import os
import posixpath
import re
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..graph import SkillGraph
from ..refactoring import copy_skill
from ..refactoring.edits import is_inside
from ..repository import SKIPPED_FOLDERS, Skill, lineage
from ..workspace import CONFIG_NAME, Workspace

_MANIFESTS = ".claude-plugin"
_PLUGIN_PARTS = (_MANIFESTS, "agents", "commands", "hooks", "scripts", ".mcp.json")
_UPWARD_PATH = re.compile(r"(?<![\w./])(?:\.\./)+[\w.-]+(?:/[\w.-]+)*")


def copy_shared_files(workspace: Workspace, stage: Path) -> list[str]:
    """Copies the shared files to `stage`. Gives those that were left out, each with the reason."""
    graph, left_out = workspace.graph, []
    folders = {(skill.root, path) for skill in graph.filed.values() for path in (skill.path, *skill.aliases)}
    for root, path in sorted(set(_wanted(workspace))):
        source, target = root / path, stage / path
        in_a_skill = any((root, folder) in folders for folder in lineage(path))
        if in_a_skill or not {"..", ".skilllog", *SKIPPED_FOLDERS}.isdisjoint(path.split("/")):
            continue
        if not os.path.exists(source) or os.path.lexists(target):  # noqa: PTH110 - never raises
            continue
        if not is_inside(source, graph.roots):
            left_out.append(f"{path}, a link that leaves the library")
        elif source.is_dir():
            folder = replace(next(iter(graph.filed.values())), root=root, path=path)
            left_out += copy_folder(graph, folder, target)
        elif source.is_file():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, target)
    for manifest in stage.glob(f"**/{_MANIFESTS}/*.json") if graph.amended.in_effect else ():
        _drop_missing_skills(manifest)
    return left_out


def copy_folder(graph: SkillGraph, skill: Skill, target: Path) -> list[str]:
    """Copies a folder, and gives the files left out. A skill inside it is not listed, as it is written separately."""
    return [each for each in copy_skill(graph, skill, target) if "skill of its own" not in each]


def _wanted(workspace: Workspace) -> Iterator[tuple[Path, str]]:
    graph, config = workspace.graph, workspace.config
    first = graph.roots[0]
    yield from ((first, posixpath.normpath(path)) for path in (CONFIG_NAME, *config.rules) if not path.startswith("/"))
    tables = [each.table for each in workspace.program.relations.values() if each.table and each.table.source.path]
    beside = [Path(span.source.path or "").parent / span.text.strip('"') for span in tables]
    for file in filter(None, (config.baseline, *(source.path for source in workspace.rules.sources), *beside)):
        if file.resolve().is_relative_to(first.resolve()):
            yield first, file.resolve().relative_to(first.resolve()).as_posix()
    above = {(skill.root, folder) for skill in graph.skills.values() if skill.plugin for folder in lineage(skill.path)}
    for root, folder in above:
        if (root / folder / _MANIFESTS).is_dir():
            yield from ((root, posixpath.normpath(f"{folder}/{part}")) for part in _PLUGIN_PARTS)
    for skill in graph.skills.values():
        for written in _UPWARD_PATH.findall(skill.body) if "../" in skill.body else ():
            yield skill.root, posixpath.normpath(f"{skill.path}/{written.rstrip('.')}")


def _drop_missing_skills(manifest: Path) -> None:
    """Removes the skill folders that are gone from a plugin manifest's lists."""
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
            base = manifest.parent.parent / source
            plugin["skills"] = [each for each in listed if not isinstance(each, str) or os.path.lexists(base / each)]
            is_changed |= plugin["skills"] != listed
    if is_changed:
        manifest.write_text(json.dumps(data, indent=2) + "\n", encoding="utf-8")
