"""Results as JSON, and any text as something that a terminal or another tool's file will only show."""

import json
import re
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import PurePath
from typing import Any

from skilllog.dsl import plain

# Controls, line separators, the marks that reorder text, bytes that were not UTF-8, and what XML forbids.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_CONTROL_PICTURES = 0x2400


def printable(text: str, *, keep: str = "") -> str:
    """Replaces each unprintable character by one other, so positions stay. It leaves the controls in `keep`."""

    def picture(found: re.Match[str]) -> str:
        character = found[0]
        if character in keep:
            return character
        return chr(_CONTROL_PICTURES + ord(character)) if character < " " else "\ufffd"

    return _UNPRINTABLE.sub(picture, text)


def to_data(result: Any) -> Any:
    """Any result of a `Library` method, as dicts, lists, text and numbers. What its repr hides is left out."""
    if isinstance(result, str | float):
        return plain(result)
    if isinstance(result, PurePath):
        return result.as_posix()
    if is_dataclass(result):
        return {each.name: to_data(getattr(result, each.name)) for each in fields(result) if each.repr}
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
