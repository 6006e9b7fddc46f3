"""Turns JSON Schemas into a contract's slots. It records what a schema says, and leaves types to the rules."""

import json
from collections import deque
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from ...repository import name_words
from .model import Data, is_true, mapping, one_line, prose, sequence
from .references import Node, References

MOST_INPUTS = 200

_MOST_OUTPUTS = 80
_MOST_OBJECTS = 200
_MOST_DEPTH = 3
_MOST_PARTS = 64
_MOST_PROPERTIES = 500
_MOST_CHOICES = 100
_MOST_NAMES = 30
_LONGEST_NAME = 100
_LONGEST_LITERAL = 200
_LONGEST_DESCRIPTION = 240
_JSON_TYPES = ("string", "integer", "number", "boolean", "object")


@dataclass
class Shape:
    """A schema with its `allOf`, `oneOf` and `anyOf` joined. Of a list, it describes the items."""

    json: str | None = None
    is_list: bool = False
    # For each property its schemas, and the names of the schemas that give it.
    properties: dict[str, list[Node]] = field(default_factory=dict)
    owners: dict[str, list[str]] = field(default_factory=dict)
    required: set[str] = field(default_factory=set)
    choices: list[str] = field(default_factory=list)
    is_open: bool = False
    keywords: Data = field(default_factory=dict)


class Schemas:
    def __init__(self, references: References) -> None:
        self._references = references
        # Each entry holds its nodes, so that no other object can come to have their ids.
        self._shapes: dict[tuple[object, ...], tuple[Shape, list[Node]]] = {}

    def shape(self, nodes: list[Node]) -> Shape:
        key = tuple((id(node.data), node.names) for node in nodes)
        if key not in self._shapes:
            self._shapes[key] = self._joined(nodes), nodes
        return self._shapes[key][0]

    def input(self, nodes: list[Node], *, required: bool, description: object = None) -> Data:
        shape = self.shape(nodes)
        slot = _slot(shape)
        if not required:
            slot["optional"] = True
        choices = [] if shape.is_open else list(dict.fromkeys(shape.choices))
        if len(choices) == 1 and required:
            slot["value"] = choices[0]
        elif 0 < len(choices) <= _MOST_CHOICES:
            slot["enum"] = choices
        if (default := _literal(shape.keywords.get("default"))) is not None and "value" not in slot:
            slot["default"] = default
        if text := prose(description or shape.keywords.get("description"), _LONGEST_DESCRIPTION):
            slot["description"] = text
        return slot

    def inputs(self, node: Node) -> dict[str, Data]:
        """A slot for each property of an object that a caller may set."""
        holder, slots = self.shape([node]), {}
        for name, nodes in holder.properties.items():
            if is_true((shape := self.shape(nodes)).keywords.get("readOnly")):
                continue
            slot = self.input(nodes, required=name in holder.required)
            # An object of one property, as in `tracks: [{uri: ...}]`, only wraps it.
            if len(shape.properties) == 1 and (inner := self.shape(*shape.properties.values())).json != "object":
                name += ("[]." if shape.is_list else ".") + next(iter(shape.properties))
                slot |= _slot(inner, is_list=shape.is_list)
            slots[name] = slot
        return slots

    def outputs(self, node: Node, wanted: Collection[str]) -> dict[str, Data]:
        """The properties of a result, and below them those whose name ends in a `wanted` word, nearest first."""
        root = self.shape([node])
        if not root.properties:
            return {"result": _slot(root)}
        slots: dict[str, Data] = {}
        others = []
        queue = deque([("[]." if root.is_list else "", root, (id(root),))])
        for _ in range(_MOST_OBJECTS):
            if not queue:
                break
            prefix, holder, above = queue.popleft()
            for name, nodes in holder.properties.items():
                shape, path = self.shape(nodes), prefix + name
                if is_true(shape.keywords.get("writeOnly")):
                    continue
                if shape.properties and len(above) <= _MOST_DEPTH and id(shape) not in above:
                    queue.append((path + ("[]." if shape.is_list else "."), shape, (*above, id(shape))))
                if shape.json not in ("object", "boolean") and not shape.choices and last_word(name) in wanted:
                    slots[path] = _slot(shape, is_list="[]" in prefix) | _origin(holder, name, is_nested=bool(prefix))
                elif holder is root:
                    slots[path] = _slot(shape, is_list=root.is_list)
                    others.append(path)
        # Where there are too many, those that can feed no call make room for up to half.
        for path in others[_MOST_OUTPUTS // 2 :] if len(slots) > _MOST_OUTPUTS else ():
            slots.pop(path, None)
        return dict(list(slots.items())[:_MOST_OUTPUTS])

    def _joined(self, nodes: list[Node]) -> Shape:
        shape, references = Shape(), self._references
        # Each part, the names above it, and whether it holds for certain, which one of several branches does not.
        queue = deque((node, node.names, True) for node in nodes[:_MOST_PARTS])
        for _ in range(_MOST_PARTS):
            if not queue:
                break
            node, names, is_certain = queue.popleft()
            data = node.data
            shape.keywords = {key: data[key] for key in _KEYWORDS if key in data} | shape.keywords
            kinds = [each for each in sequence(data.get("type")) or [data.get("type")] if isinstance(each, str)]
            if "array" in kinds or "items" in data:
                shape.is_list = True
                items = references.child(node, "items")
                queue.append((items, items.names, is_certain))
            kind = "object" if "properties" in data else next((each for each in kinds if each in _JSON_TYPES), None)
            shape.json = shape.json or kind
            values = [data["const"]] if "const" in data else sequence(data.get("enum"))[: _MOST_CHOICES + 1]
            shape.choices += [text for text in map(_literal, values) if text is not None]
            shape.is_open |= bool(kind and not values and not is_certain)
            if is_certain:
                shape.required.update(one_line(name) for name in sequence(data.get("required")))
            self._add_properties(shape, node, names)
            for key in ("allOf", "oneOf", "anyOf"):
                parts = [each for each in references.children(node, key) if each.data.get("type") != "null"]
                holds = is_certain and (key == "allOf" or len(parts) == 1)
                queue.extend((part, names + part.names, holds) for part in parts[:_MOST_PARTS])
        return shape

    def _add_properties(self, shape: Shape, node: Node, names: Iterable[str]) -> None:
        for written, value in mapping(node.data.get("properties")).items():
            if (name := slot_name(written)) and (name in shape.properties or len(shape.properties) < _MOST_PROPERTIES):
                shape.properties.setdefault(name, []).append(self._references.resolved(value, node.base))
                shape.owners.setdefault(name, []).extend(each[:_LONGEST_NAME] for each in names if each)


_KEYWORDS = ("description", "default", "readOnly", "writeOnly")


def slot_name(written: object) -> str:
    return one_line(written)[:_LONGEST_NAME]


def last_word(name: str) -> str:
    return name_words(name).rpartition("_")[2]


def wanted_words(inputs: Iterable[dict[str, Data]]) -> set[str]:
    """The words in which the name of a result's field must end, for some call to take it."""
    required = ((name, slot) for slots in inputs for name, slot in slots.items() if "optional" not in slot)
    names = {name for name, slot in required if not slot.keys() & {"enum", "value", "list"}}
    return {"id", "uuid", "guid", "uri", "name", "email", *map(last_word, names)}


def _slot(shape: Shape, *, is_list: bool = False) -> Data:
    return {"json": shape.json or "string"} | ({"list": True} if is_list or shape.is_list else {})


def _origin(holder: Shape, name: str, *, is_nested: bool) -> Data:
    """What tells whose field this is: the names of its schemas, or for an id with none, the fields beside it."""
    if owners := list(dict.fromkeys(holder.owners[name])):
        return {"of": owners[:_MOST_NAMES]}
    beside = [each for each in holder.properties if each != name][:_MOST_NAMES]
    return {"beside": beside} if is_nested and beside and name.lower() == "id" else {}


def _literal(value: object) -> str | None:
    """A scalar, or a short list of them, as text."""
    items = value if isinstance(value, list) else [value]
    if len(items) > _MOST_CHOICES or not all(isinstance(each, str | int | float) for each in items):
        return None
    text = value if isinstance(value, str) else json.dumps(value)
    return text if len(text) <= _LONGEST_LITERAL and text.isprintable() else None
