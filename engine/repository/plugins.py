"""Which plugin a folder belongs to, by plugin.json and marketplace.json."""

import json
import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .discovery import Place
from .files import read_text, valid_unicode
from .inventory import Inventory
from .model import Problem, Report
from .paths import lineage


class Plugins:
    def __init__(self, inventory: Inventory, problems: list[Problem]) -> None:
        declared: dict[tuple[Path, str], str] = {}
        listed: list[tuple[Path, str, str, str]] = []
        for place, file in inventory.found.manifests:
            report = file.reporter(problems)
            text = read_text(file, inventory.read, report)
            content = None if text is None else _parse(text, report)
            if file.path.endswith("plugin.json"):
                declared[place.root, place.path] = _plugin_name(content, place, report)
            elif content is not None:
                listed.extend((place.root, *entry) for entry in _listed_plugins(content, place.path, report))
        self._names = dict(declared)
        for root, source, folder, name in listed:
            # A marketplace speaks only for the plugins that have no manifest of their own.
            if (root, source) not in declared:
                self._names.setdefault((root, folder), name)

    def of(self, place: Place) -> str | None:
        if self._names:
            for folder in lineage(place.path):
                if name := self._names.get((place.root, folder)):
                    return name
        return None


def _parse(text: str, report: Report) -> dict[str, Any] | None:
    try:
        content = json.loads(text, parse_int=float)
    except json.JSONDecodeError as error:
        report("invalid_plugin", error.lineno, f"the file is not valid JSON ({error.msg})")
    except RecursionError:
        report("invalid_plugin", 1, "the file is over the nesting limit of the JSON reader")
    else:
        if isinstance(content, dict):
            return content
        report("invalid_plugin", 1, "the file does not hold a JSON object")
    return None


def _name(content: dict[str, Any]) -> str:
    name = content.get("name")
    return valid_unicode(" ".join(name.split())) if isinstance(name, str) else ""


def _plugin_name(content: dict[str, Any] | None, place: Place, report: Report) -> str:
    if content is not None:
        if name := _name(content):
            return name
        report("invalid_plugin", 1, f"the plugin has no `name` in text, so it takes its folder's, `{place.name}`")
    return place.name


def _listed_plugins(content: dict[str, Any], folder: str, report: Report) -> Iterator[tuple[str, str, str]]:
    """For each local plugin: its source folder, a folder that holds skills of its own, and its name."""
    plugins = content.get("plugins")
    if not isinstance(plugins, list) or not all(isinstance(plugin, dict) and _name(plugin) for plugin in plugins):
        report("invalid_plugin", 1, "`plugins` is not a list of objects with a `name`, so the marketplace is not read")
        return
    metadata = content.get("metadata")
    base = metadata.get("pluginRoot") if isinstance(metadata, dict) else None
    for plugin in plugins:
        written = plugin.get("source")
        if not isinstance(written, str):
            continue
        is_bare = isinstance(base, str) and not written.startswith(".")
        source = posixpath.normpath(posixpath.join(folder, str(base) if is_bare else "", written))
        skills = plugin.get("skills") or "skills"
        for path in skills if isinstance(skills, list) else [skills]:
            if isinstance(path, str):
                yield source, posixpath.normpath(posixpath.join(source, path)), _name(plugin)
