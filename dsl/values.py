"""The two kinds of value, and how each is written."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal

Value = str | float
# What a param can be set to.
Setting = Value | Sequence[Value]
Row = tuple[Value, ...]
# A row in which None matches any value.
Pattern = tuple[Value | None, ...]

# Numbers are doubles, which hold every whole number up to here.
LARGEST_EXACT = 2**53
EXACT_RANGE = f"whole numbers are exact up to {LARGEST_EXACT:,}"
# Beyond the range of 64-bit ids, a number of few digits is taken for scientific notation.
_LARGEST_ID = 2**64

_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_UNESCAPED = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "\\": "\\"}
_ESCAPED = str.maketrans({character: "\\" + letter for letter, character in _UNESCAPED.items()})


def parse_number(text: str) -> float | None:
    """The number that the text spells. None for other text, and for a large number that would have to be rounded."""
    if not _NUMBER.fullmatch(text):
        return None
    number = float(text)
    if abs(number) >= LARGEST_EXACT and not (math.isfinite(number) and Decimal(text) == decimal_of(number)):
        return None
    return number + 0.0


def is_too_large(text: str) -> bool:
    """Whether the text spells a number that `parse_number` refuses."""
    return bool(_NUMBER.fullmatch(text)) and parse_number(text) is None


def decimal_of(number: float) -> Decimal:
    """The decimal that a double stands for, and is shown as: 0.1 and 1e300 as they are written, and 2^70 in full."""
    return Decimal(number if number.is_integer() and not _is_scientific(number) else repr(number))


def _is_scientific(number: float) -> bool:
    return abs(number) > _LARGEST_ID and float(f"{number:.15g}") == number


def plain(value: Value) -> Value:
    """A value as people expect it: 3, not 3.0."""
    if isinstance(value, float) and value.is_integer() and not _is_scientific(value):
        return int(value)
    return value


def as_text(value: Value) -> str:
    """A value as it stands in a message. Only a fraction is shortened."""
    value = plain(value)
    return f"{value:.12g}" if isinstance(value, float) and not value.is_integer() else str(value)


def as_literal(value: Setting) -> str:
    """A value or a list as it is written in a rule."""
    if isinstance(value, str):
        return f'"{value.translate(_ESCAPED)}"'
    if isinstance(value, Sequence):
        return f"[{', '.join(map(as_literal, value))}]"
    return repr(plain(value)).replace("e+", "e")


def unquote(literal: str) -> str:
    # Other escapes stay whole, so that a regular expression's `\d` needs no second backslash.
    return re.sub(r"\\(.)", lambda escape: _UNESCAPED.get(escape[1], escape[0]), literal[1:-1])
