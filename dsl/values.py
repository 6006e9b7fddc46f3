"""The two kinds of value, and how each is written."""

import math
import re
from decimal import Decimal

Value = str | float
Row = tuple[Value, ...]
# A row in which None matches any value.
Pattern = tuple[Value | None, ...]

# Numbers are doubles, which hold every whole number up to here.
LARGEST_EXACT = 2**53

_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_UNESCAPED = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "\\": "\\"}
_ESCAPED = str.maketrans({character: "\\" + letter for letter, character in _UNESCAPED.items()})


def parse_number(text: str) -> float | None:
    """None for what is no number, and for a whole number that would silently become its neighbour."""
    if not _NUMBER.fullmatch(text):
        return None
    number = float(text)
    if not math.isfinite(number) or (text.lstrip("+-").isdigit() and Decimal(text) != Decimal(number)):
        return None
    return number + 0.0


def plain(value: Value) -> Value:
    """A value as people expect it: 3, not 3.0."""
    if isinstance(value, float) and value.is_integer() and abs(value) <= LARGEST_EXACT:
        return int(value)
    return value


def as_text(value: Value) -> str:
    """A value as it stands in a message."""
    value = plain(value)
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def as_literal(value: Value) -> str:
    """A value as it is written in a rule."""
    if isinstance(value, str):
        return f'"{value.translate(_ESCAPED)}"'
    return repr(plain(value)).replace("e+", "e")


def unquote(literal: str) -> str:
    # Other escapes stay whole, so that a regular expression's `\d` needs no second backslash.
    return re.sub(r"\\(.)", lambda escape: _UNESCAPED.get(escape[1], escape[0]), literal[1:-1])
