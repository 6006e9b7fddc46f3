"""Turns JSON Schemas into a contract's slots. It records what a schema says, and leaves types to the rules."""

import json
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from ...repository import normal_name
from .model import Data, is_true, mapping, one_line, prose, sequence
from .references import Node

MAX_INPUTS = 200

_MAX_OUTPUTS = 80
_MAX_OBJECTS = 200
_MAX_DEPTH = 3
_MAX_PARTS = 128
_MAX_PROPERTIES = 500
_MAX_CHOICES = 100
_MAX_NAMES = 30
_MAX_NAME_LENGTH = 100
_MAX_LITERAL_LENGTH = 200
_MAX_DESCRIPTION_LENGTH = 240
_JSON_TYPES = ("string", "integer", "number", "boolean", "object")
_KEYWORDS = ("description", "default", "readOnly", "writeOnly")
# The property in which many APIs put a whole body or answer.
_ENVELOPE = "data"


class Combined(NamedTuple):
    """Several schemas for one property. A value must fit all of them, or else any one."""

    parts: tuple["Schema", ...]
    needs_all: bool


Schema = Node | Combined


@dataclass
class Shape:
    """A schema with its `allOf`, `oneOf` and `anyOf` joined. Of a list, it describes the items."""

    json: str | None = None
    is_list: bool = False
    properties: dict[str, Schema] = field(default_factory=dict)
    # For each property, the names of the schemas that give it.
    owners: dict[str, list[str]] = field(default_factory=dict)
    # The properties of which some branch says nothing.
    conditional: set[str] = field(default_factory=set)
    required: set[str] = field(default_factory=set)
    # None where any value will do.
    choices: list[str] | None = None
    keywords: Data = field(default_factory=dict)


class Schemas:
    def __init__(self) -> None:
        # Each entry holds its schema, so that no other object can come to have its id.
        self._shapes: dict[object, tuple[Shape, Schema]] = {}

    def shape(self, schema: Schema) -> Shape:
        if (key := _identity(schema)) not in self._shapes:
            self._shapes[key] = self._read(schema, (), (), count()), schema
        return self._shapes[key][0]

    def input(self, schema: Schema, *, required: bool, description: object = None) -> Data:
        shape = self.shape(schema)
        slot = _slot(shape)
        if not required:
            slot["optional"] = True
        choices = shape.choices or []
        if len(choices) == 1 and required:
            slot["value"] = choices[0]
        elif 0 < len(choices) <= _MAX_CHOICES:
            slot["enum"] = choices
        if (default := _literal(shape.keywords.get("default"))) is not None and "value" not in slot:
            slot["default"] = default
        if text := prose(description or shape.keywords.get("description"), _MAX_DESCRIPTION_LENGTH):
            slot["description"] = text
        return slot

    def inputs(self, schema: Schema, depth: int = 0) -> dict[str, Data]:
        """A slot for each property of an object that a caller may set. A wrapper gives way to what it holds."""
        holder, slots = self.shape(schema), {}
        for name, each in (settable := self._settable(holder)).items():
            shape, required = self.shape(each), name in holder.required
            inner = self._settable(shape)
            if len(inner) == 1 and self.shape(only := next(iter(inner.values()))).json != "object":
                # As in `tracks: [{uri: ...}]`.
                slot = self.input(only, required=required, description=shape.keywords.get("description"))
                path = name + ("[]." if shape.is_list else ".") + next(iter(inner))
                slots[path] = slot | ({"list": True} if shape.is_list else {})
            elif inner and not shape.is_list and depth < _MAX_DEPTH and (len(settable) == 1 or name == _ENVELOPE):
                optional = {} if required or len(settable) == 1 else {"optional": True}
                slots |= {f"{name}.{path}": slot | optional for path, slot in self.inputs(each, depth + 1).items()}
            else:
                slots[name] = self.input(each, required=required)
        return slots

    def outputs(self, node: Node, wanted: Collection[str]) -> dict[str, Data]:
        """The properties of a result, and below them those whose name ends in a `wanted` word, nearest first."""
        root = self.shape(node)
        if not root.properties:
            return {"result": _slot(root)}
        slots: dict[str, Data] = {}
        others = []
        queue: deque[tuple[str, Shape, tuple[int, ...]]] = deque([("[]." if root.is_list else "", root, (id(root),))])
        for _ in range(_MAX_OBJECTS):
            if not queue:
                break
            prefix, holder, above = queue.popleft()
            for name, schema in holder.properties.items():
                shape, path = self.shape(schema), prefix + name
                if is_true(shape.keywords.get("writeOnly")):
                    continue
                if shape.properties and len(above) <= _MAX_DEPTH and id(shape) not in above:
                    queue.append((path + ("[]." if shape.is_list else "."), shape, (*above, id(shape))))
                if shape.json not in ("object", "boolean") and not shape.choices and last_word(name) in wanted:
                    slots[path] = _slot(shape, is_list="[]" in prefix) | _origin(holder, name, is_nested=bool(prefix))
                elif holder is root or prefix in (f"{_ENVELOPE}.", f"{_ENVELOPE}[]."):
                    slots[path] = _slot(shape, is_list="[]" in prefix)
                    others.append(path)
        # Where there are too many, those that can feed no call make room for up to half.
        for path in others[_MAX_OUTPUTS // 2 :] if len(slots) > _MAX_OUTPUTS else ():
            slots.pop(path, None)
        return dict(list(slots.items())[:_MAX_OUTPUTS])

    def _settable(self, holder: Shape) -> dict[str, Schema]:
        properties = holder.properties.items()
        return {name: each for name, each in properties if not is_true(self.shape(each).keywords.get("readOnly"))}

    def _read(self, schema: Schema, names: tuple[str, ...], above: tuple[int, ...], visits: Iterator[int]) -> Shape:
        """Joins a schema's parts. One that is circular, or past the limit on `visits`, allows any value."""
        if next(visits) >= _MAX_PARTS:
            return Shape()
        if isinstance(schema, Combined):
            shapes = [self._read(part, names, above, visits) for part in schema.parts]
            return _all_of(shapes) if schema.needs_all else _any_of(shapes)
        if id(schema.data) in above:
            return Shape()
        names, above = names + schema.names, (*above, id(schema.data))
        shapes = [self._own(schema, names)]
        if shapes[0].is_list:
            shapes.append(self._read(schema.child("items"), (), above, visits))
        for key in ("allOf", "oneOf", "anyOf"):
            parts = [each for each in schema.children(key) if each.data.get("type") != "null"]
            if parts:
                shapes.append(self._read(Combined(tuple(parts), key == "allOf"), names, above, visits))
        return _all_of(shapes)

    def _own(self, node: Node, names: Iterable[str]) -> Shape:
        """What a schema says itself, apart from its items and branches."""
        data = node.data
        kinds = [each for each in sequence(data.get("type")) or [data.get("type")] if isinstance(each, str)]
        values = [data["const"]] if "const" in data else sequence(data.get("enum"))
        choices = list(dict.fromkeys(_literal(each) for each in values[: _MAX_CHOICES + 1] if each is not None))
        is_closed = bool(values) and len(values) <= _MAX_CHOICES and None not in choices
        written = list(mapping(data.get("properties")).items())[:_MAX_PROPERTIES]
        properties: dict[str, Schema] = {
            slot_name(name): node.resolved(each) for name, each in written if slot_name(name)
        }
        return Shape(
            json="object" if "properties" in data else next((each for each in kinds if each in _JSON_TYPES), None),
            is_list="array" in kinds or "items" in data,
            properties=properties,
            owners={name: [each[:_MAX_NAME_LENGTH] for each in names if each] for name in properties},
            required=set(map(slot_name, sequence(data.get("required")))),
            choices=list(map(str, choices)) if is_closed else None,
            keywords={key: data[key] for key in _KEYWORDS if key in data},
        )


def _all_of(shapes: Sequence[Shape]) -> Shape:
    """The shape of a value that fits all of these: it has what any requires, and the choices that all allow."""
    if len(shapes) == 1:
        return shapes[0]
    joined = _merged(shapes)
    joined.required = set().union(*(shape.required for shape in shapes))
    if enums := [shape.choices for shape in shapes if shape.choices is not None]:
        joined.choices = [choice for choice in enums[0] if all(choice in enum for enum in enums)]
    for name in joined.owners:
        givers = [shape for shape in shapes if name in shape.properties]
        # What only some branch says of a property does not narrow it.
        certain = [shape for shape in givers if name not in shape.conditional]
        joined.properties[name] = _combined([shape.properties[name] for shape in certain or givers], bool(certain))
        if not certain:
            joined.conditional.add(name)
    return joined


def _any_of(shapes: Sequence[Shape]) -> Shape:
    """The shape of a value that fits one of these: it has what all require, and the choices that any allows."""
    joined = _merged(shapes)
    joined.required = set.intersection(*(shape.required for shape in shapes))
    if all(shape.choices is not None for shape in shapes):
        joined.choices = list(dict.fromkeys(choice for shape in shapes for choice in shape.choices or ()))
    for key in ("readOnly", "writeOnly"):
        joined.keywords[key] = all(is_true(shape.keywords.get(key)) for shape in shapes) or None
    joined.keywords = {key: value for key, value in joined.keywords.items() if value is not None}
    for name in joined.owners:
        joined.properties[name] = _combined(
            [each.properties[name] for each in shapes if name in each.properties], False
        )
        if any(name not in shape.properties or name in shape.conditional for shape in shapes):
            joined.conditional.add(name)
    return joined


def _merged(shapes: Sequence[Shape]) -> Shape:
    """What `allOf` and `anyOf` join in the same way. The first shape that has a type or a keyword gives it."""
    joined = Shape()
    for shape in shapes:
        joined.json, joined.is_list = joined.json or shape.json, joined.is_list or shape.is_list
        joined.keywords = shape.keywords | joined.keywords
        for name, owners in shape.owners.items():
            if name in joined.owners or len(joined.owners) < _MAX_PROPERTIES:
                joined.owners[name] = list(dict.fromkeys([*joined.owners.get(name, ()), *owners]))
    return joined


def _combined(parts: Sequence[Schema], needs_all: bool) -> Schema:
    return parts[0] if len(parts) == 1 else Combined(tuple(parts), needs_all)


def _identity(schema: Schema) -> object:
    return (id(schema.data), schema.names) if isinstance(schema, Node) else id(schema)


def slot_name(written: object) -> str:
    return one_line(written)[:_MAX_NAME_LENGTH]


def last_word(name: str) -> str:
    return normal_name(name).rpartition("_")[2]


def wanted_words(inputs: Iterable[dict[str, Data]]) -> set[str]:
    """The words in which the name of a result's field must end, for some call to take it."""
    required = ((name, slot) for slots in inputs for name, slot in slots.items() if "optional" not in slot)
    names = {name for name, slot in required if not slot.keys() & {"enum", "value", "list"}}
    return {"id", "uuid", "guid", "gid", "uri", "name", "email", *map(last_word, names)}


def _slot(shape: Shape, *, is_list: bool = False) -> Data:
    return {"json": shape.json or "string"} | ({"list": True} if is_list or shape.is_list else {})


def _origin(holder: Shape, name: str, *, is_nested: bool) -> Data:
    """What tells whose field this is: the names of its schemas, or for an id with none, the fields beside it."""
    if owners := list(dict.fromkeys(holder.owners[name])):
        return {"of": owners[:_MAX_NAMES]}
    beside = [each for each in holder.properties if each != name][:_MAX_NAMES]
    return {"beside": beside} if is_nested and beside and name.lower() == "id" else {}


def _literal(value: object) -> str | None:
    """A scalar, or a short list of them, as text."""
    items = value if isinstance(value, list) else [value]
    if len(items) > _MAX_CHOICES or not all(isinstance(each, str | int | float) for each in items):
        return None
    text = value if isinstance(value, str) else json.dumps(value)
    return text if len(text) <= _MAX_LITERAL_LENGTH and text.isprintable() else None
