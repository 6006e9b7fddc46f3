"""Reads a JSON or YAML file that may be large, and may come from anyone."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from skilllog.dsl import BadInput

from ..files import parse_fault, read_text

YAML_SUFFIXES = (".yaml", ".yml")
MAX_MEBIBYTES = 256

_MAX_YAML_DEPTH = 200
_MAX_MERGED_KEYS = 1_000_000


def read_data(file: Path) -> Any:
    """A file's data. In YAML only null, true and false are more than text, and an alias is shared, not copied."""
    text, is_yaml = read_text(file, str(file), MAX_MEBIBYTES), file.suffix.lower() in YAML_SUFFIXES
    try:
        return _from_yaml(text) if is_yaml else json.loads(text)
    except (ValueError, RecursionError) as fault:
        raise BadInput(f"{file} is not {'YAML' if is_yaml else 'JSON'}: {parse_fault(fault)}") from None


def _from_yaml(text: str) -> Any:
    import yaml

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
    except yaml.YAMLError as fault:
        raise ValueError(str(fault)) from None


@cache
def _loader() -> Any:
    import yaml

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
