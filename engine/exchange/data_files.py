"""Reads a JSON or YAML file that may be large, and may come from anyone."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import yaml

from skilllog.dsl import BadInput

from ..files import parse_fault, read_text

Kind = TypeVar("Kind")

YAML_SUFFIXES = (".yaml", ".yml")
MAX_MEBIBYTES = 256

_MAX_YAML_DEPTH = 200
_MAX_MERGED_KEYS = 1_000_000
_KIND_NAMES = {dict: "an object", list: "a list", str: "text", bool: "true or false"}


def read_data(file: Path, *, with_numbers: bool = False) -> Any:
    """A file's data. In YAML an alias is shared, not copied, and a number is text unless `with_numbers`."""
    text, is_yaml = read_text(file, str(file), MAX_MEBIBYTES), file.suffix.lower() in YAML_SUFFIXES
    try:
        return (_as_json if with_numbers else _from_yaml)(text) if is_yaml else json.loads(text)
    except (ValueError, TypeError, RecursionError, yaml.YAMLError) as fault:
        raise BadInput(f"{file} is not {'YAML' if is_yaml else 'JSON'}: {parse_fault(fault)}") from None


def member(data: object, key: str, kind: type[Kind], default: Kind | None = None, *, of: type = object) -> Kind:
    """An object's value, which must be of this kind, with any items `of` that one. Null is the same as absent."""
    if not isinstance(data, dict):
        raise BadInput(f"an object with `{key}` was expected")
    if (value := default if data.get(key) is None else data[key]) is None:
        raise BadInput(f"`{key}` is missing")
    if not isinstance(value, kind) or (isinstance(value, list) and not all(isinstance(each, of) for each in value)):
        items = f", each item {_KIND_NAMES[of]}" if of in _KIND_NAMES else ""
        raise BadInput(f"`{key}` must be {_KIND_NAMES[kind]}{items}")
    return value


@contextmanager
def faults_of(place: str) -> Iterator[None]:
    """Puts a place before the message of any BadInput."""
    try:
        yield
    except BadInput as fault:
        raise BadInput(f"{place}: {fault}") from None


def _as_json(text: str) -> Any:
    # A few aliases can stand for more text than memory holds. Dates and the like become text on the way.
    pieces, size = [], 0
    for piece in json.JSONEncoder(default=str).iterencode(yaml.safe_load(text)):
        pieces.append(piece)
        if (size := size + len(piece)) > 100 * len(text):
            raise ValueError("its aliases repeat too much")
    return json.loads("".join(pieces))


def _from_yaml(text: str) -> Any:
    try:
        # libyaml's composer recurses without a limit, so the depth is measured first.
        depth = 0
        for event in yaml.parse(text, _loader()):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > _MAX_YAML_DEPTH:
                raise RecursionError
        return yaml.load(text, _loader())
    except KeyError as fault:
        raise ValueError(f"{fault} is neither true nor false") from None


@cache
def _loader() -> Any:
    class Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
        merged = 0

        def flatten_mapping(self, node: Any) -> None:
            before = len(node.value)
            super().flatten_mapping(node)
            self.merged += len(node.value) - before
            if self.merged > _MAX_MERGED_KEYS:
                raise ValueError("its aliases repeat too much")

    Loader.yaml_implicit_resolvers = {}
    for tag, words in (("null", "~|null|Null|NULL|"), ("bool", "true|True|TRUE|false|False|FALSE"), ("merge", "<<")):
        Loader.add_implicit_resolver(f"tag:yaml.org,2002:{tag}", re.compile(f"^(?:{words})$"), None)
    for tag in ("int", "float", "timestamp", "binary"):
        Loader.add_constructor(f"tag:yaml.org,2002:{tag}", Loader.construct_yaml_str)
    return Loader
