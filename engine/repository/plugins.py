"""Which plugin a skill's id starts with, by Claude Code's plugin.json and marketplace.json."""

import posixpath
from pathlib import Path

from .discovery import Inventory, Place
from .model import Problem
from .paths import lineage
from .readers.cached import read_files
from .readers.manifests import read_marketplace, read_plugin


class Plugins:
    def __init__(self, inventory: Inventory, problems: list[Problem]) -> None:
        places = {file: place for place, file in inventory.found.manifests}
        own = [file for file in places if file.path.endswith("plugin.json")]
        declared = {(file.root, places[file].path): places[file].name for file in own}
        for file, (_, (plugin,)) in read_files(read_plugin, own, inventory.contents, problems).items():
            declared[file.root, places[file].path] = plugin.name or places[file].name
        self._names: dict[tuple[Path, str], str] = dict(declared)
        marketplaces = [file for file in places if not file.path.endswith("plugin.json")]
        for file, (_, plugins) in read_files(read_marketplace, marketplaces, inventory.contents, problems).items():
            for plugin in plugins:
                source = plugin.source and posixpath.normpath(posixpath.join(places[file].path, plugin.source.text))
                # A marketplace speaks only for the plugins that have no manifest of their own.
                if source and (file.root, source) not in declared:
                    for path in [each.value for each in plugin.paths if each.key == "skills"] or ["skills"]:
                        self._names.setdefault((file.root, posixpath.normpath(f"{source}/{path}")), plugin.name)

    def of(self, place: Place) -> str | None:
        if self._names:
            for folder in lineage(place.path):
                if name := self._names.get((place.root, folder)):
                    return name
        return None
