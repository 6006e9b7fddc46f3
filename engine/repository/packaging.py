"""The plugins that a tree's manifests describe, and the folders from which each installs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .paths import below, join, lineage, nearest
from .readers.manifests import PluginEntry

_KEYS = {"skill": "skills", "agent": "agents", "command": "commands", "hooks": "hooks", "servers": "mcpServers"}
_DEFAULTS = {
    "skill": ("skills",),
    "agent": ("agents",),
    "command": ("commands",),
    "hooks": ("hooks/hooks.json", "hooks.json"),
    "servers": (".mcp.json", "mcp.json"),
}
# For these clients a manifest's `skills` adds to the default folder. For the others it replaces it.
_ADDING = ("claude-code", "codex")
_ONLY = {"codex": ("skill", "hooks", "servers"), "agent-plugins": ("skill", "servers")}


class Plugin(NamedTuple):
    """One manifest's account of a plugin. `base` is the folder that the manifest describes."""

    name: str
    client: str
    manifest: str
    base: str
    folder: str
    entry: PluginEntry
    is_listing: bool


class Cover(NamedTuple):
    """A plugin that installs from a folder, and how many levels below that folder something lies."""

    plugin: Plugin
    depth: int


class Packaging:
    def __init__(self, plugins: Iterable[Plugin]) -> None:
        self.plugins = sorted(plugins, key=lambda each: (each.client != "claude-code", each.is_listing))
        self.by_folder: dict[str, list[Plugin]] = defaultdict(list)
        self.by_manifest: dict[str, list[Plugin]] = defaultdict(list)
        for plugin in self.plugins:
            self.by_folder[plugin.folder].append(plugin)
            self.by_manifest[plugin.manifest].append(plugin)
        self._described = {(each.client, each.folder) for each in self.plugins if not each.is_listing}
        self._sources: dict[tuple[str, str], list[Plugin]] = defaultdict(list)
        for plugin in self.plugins:
            for kind in _KEYS:
                for path in dict.fromkeys(self._paths(plugin, kind)):
                    self._sources[kind, path].append(plugin)

    def around(self, path: str) -> Plugin | None:
        """The nearest plugin whose folder holds a path."""
        return self.by_folder[folder][0] if (folder := nearest(path, self.by_folder)) else None

    def covers(self, kind: str, path: str) -> Iterator[Cover]:
        """The plugins that install from a path, or from a folder above it."""
        for depth, folder in enumerate(lineage(path)):
            yield from (Cover(plugin, depth) for plugin in self._sources.get((kind, folder), ()))
        if kind == "skill":  # a plugin's own folder may be its only skill
            yield from (Cover(plugin, 0) for plugin in self.by_folder.get(path, ()))

    def listed_kind(self, path: str) -> tuple[str, str] | None:
        """The kind that a manifest gives to a file by listing it or its folder, and what it lists."""
        if self.plugins:
            kinds = ("hooks", "servers") if path.endswith(".json") else ("agent", "command")
            for folder in lineage(path) if path.lower().endswith(".md") else [path]:
                if kind := next((each for each in kinds if (each, folder) in self._sources), None):
                    return kind, folder
        return None

    def _paths(self, plugin: Plugin, kind: str) -> Iterator[str]:
        listed = [each.value for each in plugin.entry.paths if each.key == _KEYS[kind]]
        for written in listed:
            path = join(plugin.folder, written.partition("*")[0].rpartition("/")[0] if "*" in written else written)
            if kind == "skill" and path.lower().endswith("/skill.md"):
                path = path.rpartition("/")[0]
            if below(path, "..") is None:
                yield path
        adds = kind in ("hooks", "servers") or (kind == "skill" and plugin.client in _ADDING)
        if plugin.is_listing:
            if (plugin.client, plugin.folder) in self._described:
                return
            adds = adds and plugin.folder != plugin.base
        if (adds or not listed) and kind in _ONLY.get(plugin.client, _KEYS):
            yield from (join(plugin.folder, each) for each in _DEFAULTS[kind])
