"""Reads the manifests of plugins and marketplaces, which are much the same for every client, and of APM packages."""

import posixpath
from typing import NamedTuple

from ..markdown.yaml_tree import Items, Node, Pairs, Text, YamlError, is_null, items_in, value_of
from ..model import Entry, Field, Report
from .hooks import Launches, scripts_in, servers_in
from .json_file import read_object, text_at, text_entries, text_entry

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
    content = read_object(text, report, "invalid_plugin")
    if content and not text_at(content, "name"):
        report("invalid_plugin", 1, "the plugin has no `name` in text, so it takes its folder's")
    return (_entry(content, Entry(".", 1)),)


def read_marketplace(text: str, report: Report) -> tuple[PluginEntry, ...]:
    if not (content := read_object(text, report, "invalid_plugin")):
        return ()
    plugins, base = value_of(content, "plugins"), text_at(value_of(content, "metadata"), "pluginRoot")
    named = {at: each for at, each in enumerate(_listed(plugins)) if text_at(each, "name")}
    if not isinstance(plugins, Items) or len(named) < len(plugins.items):
        report("invalid_plugin", 1, "`plugins` is not a list of objects with a `name`; what has none is not read")
    return tuple(_entry(each, _source(value_of(each, "source"), base), f"plugins.{at}.") for at, each in named.items())


def _source(node: Node | None, base: Entry | None) -> Entry | None:
    is_local = _text(value_of(node, "source")) == "local" or _text(value_of(node, "url")).startswith("./")
    source = text_at(node, "path", "url") if is_local else text_entry(node)
    if source is None or ":" in source.text:
        return None
    return source._replace(text=posixpath.join(base.text, source.text)) if base and source.text[0] != "." else source


def _entry(content: Node | None, source: Entry | None, prefix: str = "") -> PluginEntry:
    name, description = text_at(content, "name") or Entry("", 1), text_at(content, "description")
    listed = {key: node for key in _PATH_KEYS if (node := value_of(content, key))}
    needs = (text_at(each, "name") or text_entry(each) for each in _listed(value_of(content, "dependencies")))
    servers = servers_in(listed.get("mcpServers"))
    return PluginEntry(
        " ".join(name.text.split()),
        name.line,
        source,
        tuple(Field(key, *each) for key, node in listed.items() for each in _paths(key, node)),
        tuple(each.text.partition("@")[0] for each in needs if each),
        servers._replace(scripts=(*servers.scripts, *scripts_in(listed.get("hooks")))),
        description.text if description else None,
        prefix,
        tuple(key for key, node in listed.items() if not items_in(node)),
    )


def _paths(key: str, node: Node) -> list[Entry]:
    if key == "commands" and isinstance(node, Pairs):  # {name: {"source": path}}
        return list(filter(None, (text_at(pair.value, "source") for pair in node.pairs.values())))
    return text_entries(node)


def _listed(node: Node | None) -> list[Node]:
    return node.items if isinstance(node, Items) else []


def read_apm(text: str, report: Report) -> tuple[Entry, ...]:
    """Each item of `dependencies.apm`. An object is given in the form of a string: `source[/path][#ref]`."""
    from ..markdown.yaml_reader import YamlReader

    try:
        node = YamlReader(text).parse(text)
    except YamlError as error:
        report("invalid_config", error.line, f"the file is not read: {error.summary}")
        return ()
    needs = value_of(node, "dependencies")
    items = value_of(needs, "apm")
    for name, each in (("the file", node), ("`dependencies`", needs)):
        if each and not isinstance(each, Pairs):
            report("invalid_config", each.line, f"{name} is not made of `key: value` lines, so it is not read")
    if items and not isinstance(items, Items):
        report("invalid_config", items.line, "`dependencies.apm` is not a list, so it is not read")
    entries = []
    for item in _listed(items):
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


def _text(node: Node | None) -> str:
    return node.text.strip() if isinstance(node, Text) and not is_null(node) else ""
