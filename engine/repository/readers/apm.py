"""Reads the packages that an apm.yml, the Agent Package Manager's manifest, depends on."""

from ..markdown.yaml_tree import Items, Node, Pairs, Text, YamlError, YamlReader, is_null
from ..model import Entry, Report


def read_apm(text: str, report: Report) -> tuple[Entry, ...]:
    """Each item of `dependencies.apm`. An object is given in the form of a string: `source[/path][#ref]`."""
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
