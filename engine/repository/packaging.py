"""The plugins that a tree's manifests describe, and the folders from which each installs."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from .paths import below, join, lineage, nearest
from .readers.manifests import PluginEntry

# What each key of a manifest lists, and where a client looks if the key is absent.
_KINDS = {
    "skills": ("skill", ["skills"]),
    "agents": ("agent", ["agents"]),
    "commands": ("command", ["commands"]),
    "workflows": ("workflow", ["workflows"]),
    "rules": ("rule", ["rules"]),
    "hooks": ("hooks", ["hooks/hooks.json", "hooks.json"]),
    "mcpServers": ("servers", [".mcp.json", "mcp.json"]),
}
_COMMON_KEYS = ("skills", "agents", "commands", "hooks", "mcpServers")
_KEYS = {
    "claude-code": (*_COMMON_KEYS, "workflows"),
    "cursor": (*_COMMON_KEYS, "rules"),
    "codex": ("skills", "hooks", "mcpServers"),
    "agent-plugins": ("skills", "mcpServers"),
}
_KINDS_BY_ENDING = {
    "md": ("agent", "command", "rule"),
    "mdc": ("rule",),
    "js": ("workflow",),
    "json": ("hooks", "servers"),
}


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
    """Which plugin installs what. `skills` are the folders that hold a SKILL.md."""

    def __init__(self, plugins: Iterable[Plugin], skills: Collection[str] = ()) -> None:
        self._skills = skills
        self.plugins = sorted(plugins, key=lambda each: (each.client != "claude-code", each.is_listing))
        self.by_folder: dict[str, list[Plugin]] = defaultdict(list)
        self.by_manifest: dict[str, list[Plugin]] = defaultdict(list)
        for plugin in self.plugins:
            self.by_folder[plugin.folder].append(plugin)
            self.by_manifest[plugin.manifest].append(plugin)
        self._described = {(each.client, each.folder) for each in self.plugins if not each.is_listing}
        self._sources: dict[tuple[str, str], list[Plugin]] = defaultdict(list)
        for plugin in self.plugins:
            for key in _KEYS.get(plugin.client, _COMMON_KEYS):
                for path in dict.fromkeys(self._paths(plugin, key)):
                    self._sources[_KINDS[key][0], path].append(plugin)

    def around(self, path: str) -> Plugin | None:
        """The nearest plugin whose folder holds a path."""
        return self.by_folder[folder][0] if (folder := nearest(path, self.by_folder)) else None

    def covers(self, kind: str, path: str) -> Iterator[Cover]:
        """The plugins that install from a path, or from a folder above it."""
        kind = "workflow" if kind == "command" and path.endswith(".js") else kind
        for depth, folder in enumerate(lineage(path)):
            # To Claude Code, a folder of skills that has a SKILL.md of its own is that one skill.
            is_hidden = kind == "skill" and depth > 0 and folder in self._skills
            for plugin in self._sources.get((kind, folder), ()):
                if not (is_hidden and plugin.client == "claude-code"):
                    yield Cover(plugin, depth)
        if kind == "skill" and path in self.by_folder:  # a plugin's own folder may be its only skill
            is_alone = not any(below(each, join(path, "skills")) for each in self._skills)
            for plugin in self.by_folder[path]:
                if plugin.client != "codex" and (is_alone or plugin.client != "claude-code"):
                    yield Cover(plugin, 0)

    def listed_kind(self, path: str) -> tuple[str, str] | None:
        """The kind that a manifest gives to a file by listing it or its folder, and what it lists."""
        ending = path.rpartition(".")[2].lower()
        if self.plugins:
            for folder in [path] if ending == "json" else lineage(path):
                for kind in _KINDS_BY_ENDING.get(ending, ()):
                    if (kind, folder) in self._sources:
                        return "command" if kind == "workflow" else kind, folder
        return None

    def _paths(self, plugin: Plugin, key: str) -> Iterator[str]:
        listed = [each.value for each in plugin.entry.paths if each.key == key]
        if plugin.client == "codex":
            listed = [written for written in listed if written.startswith("./")]
        for written in listed:
            if plugin.client not in ("claude-code", "codex"):  # those two take neither a glob nor a SKILL.md
                written = written.partition("*")[0].rpartition("/")[0] if "*" in written else written
                written = written.removesuffix("/SKILL.md") if key == "skills" else written
            if below(path := join(plugin.folder, written), "..") is None:
                yield path
        adds = key in ("hooks", "mcpServers") or (key == "skills" and plugin.client == "claude-code")
        if plugin.is_listing:
            if (plugin.client, plugin.folder) in self._described:
                return
            adds = adds and plugin.folder != plugin.base
        if adds or not (listed or (key in plugin.entry.emptied and plugin.client != "codex")):
            yield from (join(plugin.folder, each) for each in _KINDS[key][1])
