"""Results as JSON."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import PurePath
from typing import Any

from skilllog.dsl import plain


def to_data(result: Any) -> Any:
    """Any result of a `Library` method, as dicts, lists, text and numbers."""
    if isinstance(result, str | float):
        return plain(result)
    if isinstance(result, PurePath):
        return result.as_posix()
    if is_dataclass(result):
        return {each.name: to_data(getattr(result, each.name)) for each in fields(result) if each.name[0] != "_"}
    if isinstance(result, tuple) and hasattr(result, "_asdict"):
        return to_data(result._asdict())
    if isinstance(result, Mapping):
        return {key: to_data(value) for key, value in result.items()}
    if isinstance(result, list | tuple):
        return list(map(to_data, result))
    return result


def to_json(result: Any, *, indent: int | None = None) -> str:
    """A result as JSON, all in ASCII so that it survives any terminal and any encoding."""
    return json.dumps(to_data(result), indent=indent)
