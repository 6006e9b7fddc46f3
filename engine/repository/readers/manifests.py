"""Reads the manifests of plugins and marketplaces, which are much the same for every client, and of APM packages."""

import posixpath
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..markdown.yaml_tree import Items, Node, Pairs, Text, YamlError, is_null
from ..model import Entry, Field, Report
from .hooks import Launches, scripts_in, servers_in
from .json_file import JsonFile, text_entries, text_entry

_PATH_KEYS = (
    "skills", "commands", "agents", "hooks", "mcpServers", "lspServers", "workflows", "outputStyles", "rules", "apps",
    "contextFileName",
)  # fmt: skip


class PluginEntry(NamedTuple):
    """What a manifest says of one plugin. `source` leads from the manifest's folder; it is None for a remote plugin.

    `prefix` starts the dotted key of each of its settings. `emptied` are the keys of paths that are given as `[]`.
    """

    name: str
    line: int
    source: Entry | None
    paths: tuple[Field, ...] = ()
    dependencies: tuple[str, ...] = ()
    launches: Launches = Launches()
    description: str | None = None
    prefix: str = ""
    emptied: tuple[str, ...] = ()


def read_plugin(text: str, report: Report) -> tuple[PluginEntry, ...]:
    """The one plugin of a plugin.json. Where the file gives it no name, the name is empty."""
    content = JsonFile(text, report, "invalid_plugin").as_object()
    if content is not None and not text_entry(content.get("name")):
        report("invalid_plugin", 1, "the plugin has no `name` in text, so it takes its folder's")
    return (_entry(content or {}, Entry(".", 1)),)


def read_marketplace(text: str, report: Report) -> tuple[PluginEntry, ...]:
    if (content := JsonFile(text, report, "invalid_plugin").as_object()) is None:
        return ()
    plugins, metadata = content.get("plugins"), content.get("metadata")
    listed = plugins if isinstance(plugins, list) else []
    named = {at: each for at, each in enumerate(listed) if isinstance(each, dict) and text_entry(each.get("name"))}
    if plugins != list(named.values()):
        report("invalid_plugin", 1, "`plugins` is not a list of objects with a `name`; what has none is not read")
    base = text_entry(metadata.get("pluginRoot")) if isinstance(metadata, dict) else None
    return tuple(_entry(each, _source(each.get("source"), base), f"plugins.{at}.") for at, each in named.items())


def _source(value: object, base: Entry | None) -> Entry | None:
    if isinstance(value, dict) and (value.get("source") == "local" or str(value.get("url")).startswith("./")):
        value = value.get("path") or value.get("url")
    source = text_entry(value)
    if source is None or ":" in source.text:
        return None
    is_bare = base and not source.text.startswith(".")
    return source._replace(text=posixpath.join(base.text, source.text)) if base and is_bare else source


def _entry(content: dict[str, Any], source: Entry | None, prefix: str = "") -> PluginEntry:
    name, description = text_entry(content.get("name")) or Entry("", 1), text_entry(content.get("description"))
    paths = (Field(key, *each) for key in _PATH_KEYS for each in _paths(key, content.get(key)))
    servers = servers_in(content.get("mcpServers"))
    return PluginEntry(
        " ".join(name.text.split()),
        name.line,
        source,
        tuple(paths),
        tuple(_dependencies(content.get("dependencies"))),
        servers._replace(scripts=(*servers.scripts, *scripts_in(content.get("hooks")))),
        description.text if description else None,
        prefix,
        tuple(key for key in _PATH_KEYS if content.get(key) == []),
    )


def _paths(key: str, value: object) -> list[Entry]:
    if key == "commands" and isinstance(value, dict):  # {name: {"source": path}}
        value = [each.get("source") for each in value.values() if isinstance(each, dict)]
    return text_entries(value)


def _dependencies(value: object) -> Iterator[str]:
    for each in value if isinstance(value, list) else ():
        if name := text_entry(each.get("name") if isinstance(each, dict) else each):
            yield name.text.partition("@")[0]


def read_apm(text: str, report: Report) -> tuple[Entry, ...]:
    """Each item of `dependencies.apm`. An object is given in the form of a string: `source[/path][#ref]`."""
    from ..markdown.yaml_reader import YamlReader

    try:
        node = YamlReader(text).parse(text)
    except YamlError as error:
        report("invalid_config", error.line, f"the file is not read: {error.summary}")
        return ()
    for holder, key in (("the file", "dependencies"), ("`dependencies`", "apm")):
        if node is None or is_null(node):
            return ()
        if not isinstance(node, Pairs):
            report("invalid_config", node.line, f"{holder} is not made of `key: value` lines, so it is not read")
            return ()
        node = node.pairs[key].value if key in node.pairs else None
    if node is None or is_null(node):
        return ()
    if not isinstance(node, Items):
        report("invalid_config", node.line, "`dependencies.apm` is not a list, so it is not read")
        return ()
    entries = []
    for item in node.items:
        if written := _object_text(item) if isinstance(item, Pairs) else _text(item):
            entries.append(Entry(written, item.line))
        else:
            message = "an item of `dependencies.apm` is neither text nor an object with `git`, `path`, `id` or `name`"
            report("invalid_config", item.line, f"{message}, so it is not read")
    return tuple(entries)


def _object_text(item: Pairs) -> str:
    values = {key: text for key, pair in item.pairs.items() if (text := _text(pair.value))}
    if not (source := values.get("git") or values.get("id") or values.get("name")):
        return values.get("path", "")
    source += f"@{values['marketplace']}" if "marketplace" in values else ""
    place = f"{source.rstrip('/')}/{values['path'].strip('/')}" if "path" in values else source
    return f"{place}#{ref}" if (ref := values.get("ref") or values.get("version")) else place


def _text(node: Node) -> str:
    return node.text.strip() if isinstance(node, Text) and not is_null(node) else ""
