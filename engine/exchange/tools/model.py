"""A tool as every format's reader gives it, and readers of values that may have any shape."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

Data = dict[str, Any]

MAX_TOOLS = 20_000

_LINK = re.compile(r"!?\[([^\[\]]*+)\]\([^()]*+\)")
# Backticks go too: some clients run !`command` in a skill's body.
_MARKUP = re.compile(r"</?(?:a|b|br|code|div|em|i|li|ol|p|span|strong|ul)\b[^<>]*+>|[`<>]|\*\*")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]")
_HIDDEN_TAGS = re.compile("[\U000e0000-\U000e007f]")


@dataclass
class Tool:
    """One operation. `inputs` and `outputs` are as in contract.yaml, and `outputs` is None where it is not known."""

    operation: str
    name: str
    summary: str
    description: object
    effect: str | None
    inputs: dict[str, Data]
    outputs: dict[str, Data] | None = None
    # Where each input goes in an HTTP request.
    places: dict[str, str] = field(default_factory=dict)
    # An output, the `operation` that takes it, and that one's input.
    links: list[tuple[str, str, str]] = field(default_factory=list)
    deprecated: bool = False


@dataclass
class ToolSet:
    """The tools of one API or server. `notes` tell of what could not be read."""

    format: str
    source: str
    tools: list[Tool]
    notes: list[str]
    title: str = ""
    file: Path | None = None


@dataclass(frozen=True)
class ToolChange:
    """What an import did about one operation. A `gone` one is no longer in its source, and its folder is left.

    `details` says what changed in the source, and `kept` where an edit stands in the place of such a change.
    """

    skill: str
    operation: str
    change: Literal["added", "changed", "gone"]
    details: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)


def mapping(value: object) -> Data:
    return value if isinstance(value, dict) else {}


def sequence(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def is_true(value: object) -> bool:
    """Whether a flag is set. Real files also write it as text."""
    return value is True or value == "true"


def one_line(value: object) -> str:
    """Text on one line with nothing invisible in it, or "" for any other value."""
    return " ".join(_UNPRINTABLE.sub(" ", _HIDDEN_TAGS.sub("", value)).split()) if isinstance(value, str) else ""


def prose(value: object, most: int) -> str:
    """A description as one line of plain text, cut at a word to `most` characters."""
    text = one_line(value[: most * 8]) if isinstance(value, str) else ""
    text = one_line(_MARKUP.sub("", _LINK.sub(r"\1", text)))
    return text if len(text) <= most else text[: most - 1].rsplit(" ", 1)[0] + "…"
