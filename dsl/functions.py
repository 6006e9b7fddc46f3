"""What every operator, function and aggregate means. None stands for "no row"."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP
from fractions import Fraction
from functools import reduce
from typing import Any, Literal

from . import notations, patterns
from .diagnostics import BadInput
from .values import EXACT_RANGE, LARGEST_EXACT, Value, as_text, decimal_of, is_too_large, parse_number

Kind = Literal["text", "number"]

MAX_TEXT_LENGTH = 100_000
TEXT_TOO_LONG = f"it builds a text of more than {MAX_TEXT_LENGTH:,} characters"
JOIN_SEPARATOR = ", "
_MAX_DIGITS_SHOWN = 40
_MAX_DIGITS = 400  # past what a double has, on either side of the point


class ValueRefused(BadInput):
    """Raised where a function's result cannot be held: a text is too long, or a number would be rounded."""


class Inexact(ValueRefused):
    """A whole number would be rounded."""


@dataclass(frozen=True)
class Function:
    """A built-in function, or a condition where `result` is None. A variadic one repeats its last parameter.

    A parameter that is None takes both kinds. `defaults` stand in for the last arguments where those are left out.

    A many-valued one gives a row for each distinct value. Its `apply` yields after every search, None where that found
    no value, so that its caller can look at the limits: one search is linear, but all of a text's together may not be.
    """

    parameters: tuple[Kind | None, ...]
    result: Kind | None
    apply: Callable[..., Any]
    variadic: bool = False
    many_valued: bool = False
    defaults: tuple[Value, ...] = ()

    def kind_of(self, position: int) -> Kind | None:
        return self.parameters[min(position, len(self.parameters) - 1)]


@dataclass(frozen=True)
class Aggregator:
    """An aggregate function. A None kind is the values' own. `per_binding` counts equal values once per binding."""

    takes: Kind | None
    gives: Kind | None
    apply: Callable[[Sequence[Any]], Value | None]
    per_binding: bool = False


def finite(number: float | None) -> float | None:
    # Adding zero turns -0.0 into 0.0.
    return number + 0.0 if number is not None and math.isfinite(number) else None


def _joined(parts: Sequence[str], separator: str = "") -> str:
    if sum(map(len, parts)) + len(separator) * (len(parts) - 1) > MAX_TEXT_LENGTH:
        raise ValueRefused(TEXT_TOO_LONG)
    return separator.join(parts)


def _regex_replace(text: str, pattern: str, replacement: str) -> str | None:
    if patterns.replacement_fault(pattern, replacement):
        return None
    if len(text) > MAX_TEXT_LENGTH:
        raise ValueRefused(TEXT_TOO_LONG)
    pieces, length = [], 0
    for piece in patterns.replaced(text, pattern, replacement):
        pieces.append(piece)
        if (length := length + len(piece)) > MAX_TEXT_LENGTH:
            raise ValueRefused(TEXT_TOO_LONG)
    return "".join(pieces)


def _round(number: float, digits: float) -> float | None:
    """Rounds the decimal that a number is shown as, a half away from zero, as a spreadsheet does."""
    if digits != int(digits) or abs(digits) > _MAX_DIGITS:
        return None
    whole = decimal_of(float(number)).scaleb(int(digits)).to_integral_value(ROUND_HALF_UP)
    return finite(float(whole.scaleb(-int(digits))))


def _number(text: str) -> float | None:
    if is_too_large(text := text.strip()):
        raise Inexact(f"the number {text[:_MAX_DIGITS_SHOWN]} is too large; {EXACT_RANGE}")
    return parse_number(text)


def _rounded(exact: Fraction, calculation: str) -> float:
    """The nearest double. Past the range in which doubles hold every whole number, it must be the result itself."""
    try:
        nearest = float(exact)
    except OverflowError:
        return math.inf
    if abs(exact) > LARGEST_EXACT and Fraction(decimal_of(nearest)) != exact:
        raise Inexact(f"{calculation} is too large to be exact; {EXACT_RANGE}")
    return nearest


def _total(numbers: Sequence[float], divisor: int = 1) -> float | None:
    if sum(map(abs, numbers)) < LARGEST_EXACT:
        # Rounding depends on the order, so all back ends add from the smallest up.
        return finite(reduce(operator.add, sorted(numbers), 0.0) / divisor)
    exact = sum(map(Fraction, map(decimal_of, numbers)), Fraction()) / divisor
    return finite(_rounded(exact, f"the {'mean' if divisor > 1 else 'sum'} of about {sum(numbers) / divisor:.3g}"))


def _operation(sign: str, apply: Callable[[Any, Any], Any]) -> Callable[[float | None, float | None], float | None]:
    def operation(left: float | None, right: float | None) -> float | None:
        if left is None or right is None or (sign == "/" and not right):
            return None
        result: float = apply(left, right)
        is_small = max(abs(left), abs(right), abs(result)) < LARGEST_EXACT
        if is_small or not all(map(math.isfinite, (left, right, result))):
            return result
        exact = apply(Fraction(decimal_of(left)), Fraction(decimal_of(right)))
        return _rounded(exact, f"{as_text(left)} {sign} {as_text(right)}")

    return operation


ARITHMETIC = {
    sign: _operation(sign, apply)
    for sign, apply in {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}.items()
}

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}

FUNCTIONS: dict[str, Function] = {
    "contains": Function(("text", "text"), None, operator.contains),
    "starts_with": Function(("text", "text"), None, str.startswith),
    "ends_with": Function(("text", "text"), None, str.endswith),
    "matches": Function(("text", "text"), None, patterns.matches),
    "matches_glob": Function(
        ("text", "text"), None, lambda path, glob: patterns.matches(path, patterns.glob_pattern(glob))
    ),
    "inside": Function(("text", "text"), None, notations.inside),
    "capture": Function(("text", "text"), "text", patterns.capture, many_valued=True),
    "split": Function(("text", "text"), "text", patterns.split, many_valued=True),
    "length": Function(("text",), "number", lambda text: float(len(text))),
    "lower": Function(("text",), "text", str.lower),
    "upper": Function(("text",), "text", str.upper),
    "trim": Function(("text",), "text", str.strip),
    "concat": Function(("text", "text"), "text", lambda *parts: _joined(parts), variadic=True),
    "substitute": Function(
        ("text", "text", "text"), "text", lambda text, old, new: _joined(text.split(old), new) if old else text
    ),
    "strip_prefix": Function(
        ("text", "text"), "text", lambda text, start: text.removeprefix(start) if text.startswith(start) else None
    ),
    "strip_suffix": Function(
        ("text", "text"), "text", lambda text, end: text.removesuffix(end) if text.endswith(end) else None
    ),
    "trim_prefix": Function(("text", "text"), "text", str.removeprefix),
    "trim_suffix": Function(("text", "text"), "text", str.removesuffix),
    "regex_replace": Function(("text", "text", "text"), "text", _regex_replace),
    "regex_escape": Function(("text",), "text", lambda text: _joined([patterns.escape(text)])),
    "dirname": Function(("text",), "text", notations.dirname),
    "basename": Function(("text",), "text", notations.basename),
    "stem": Function(("text",), "text", notations.stem),
    "extension": Function(("text",), "text", notations.extension),
    "join_path": Function(
        ("text", "text"), "text", lambda *parts: _joined([notations.join_path(*parts)]), variadic=True
    ),
    "relative_path": Function(
        ("text", "text"), "text", lambda *paths: (way := notations.relative_path(*paths)) and _joined([way])
    ),
    "today": Function((), "text", notations.today),
    "days_between": Function(("text", "text"), "number", notations.days_between),
    "add_days": Function(("text", "number"), "text", notations.add_days),
    "semver": Function(("text",), "text", notations.semver),
    "text": Function(("number",), "text", as_text),
    "number": Function(("text",), "number", _number),
    "abs": Function(("number",), "number", abs),
    "floor": Function(("number",), "number", lambda number: float(math.floor(number))),
    "ceil": Function(("number",), "number", lambda number: float(math.ceil(number))),
    "round": Function(("number", "number"), "number", _round, defaults=(0.0,)),
    "mod": Function(
        ("number", "number"), "number", lambda number, divisor: finite(number % divisor) if divisor else None
    ),
    "least": Function(("number", "number"), "number", min),
    "greatest": Function(("number", "number"), "number", max),
}
# What other languages call them, where the spelling is no clue.
_OTHER_NAMES = {
    "ext": "extension",
    "suffix": "extension",
    "glob": "matches_glob",
    "fnmatch": "matches_glob",
    "len": "length",
    "str": "text",
    "strip": "trim",
    "replace": "substitute",
}
MANY_VALUED = frozenset(name for name, function in FUNCTIONS.items() if function.many_valued)
# No rule can write these two names. The first is what text with a `{Variable}` in it lowers to.
INTERPOLATE, REQUIRED_TEXT = "Interpolate", "RequiredText"
CALLABLES = FUNCTIONS | {
    INTERPOLATE: Function((None,), "text", lambda *parts: _joined(list(map(as_text, parts))), variadic=True),
    REQUIRED_TEXT: Function(("text",), "text", patterns.required_text),
}
# Those whose second argument is a pattern.
PATTERN_FUNCTIONS = frozenset({"matches", "capture", "split", "regex_replace"})

AGGREGATORS: dict[str, Aggregator] = {
    "count": Aggregator(None, "number", lambda values: float(len(values))),
    "sum": Aggregator("number", "number", _total, per_binding=True),
    "mean": Aggregator(
        "number", "number", lambda values: _total(values, len(values)) if values else None, per_binding=True
    ),
    "min": Aggregator(None, None, lambda values: min(values, default=None)),
    "max": Aggregator(None, None, lambda values: max(values, default=None)),
    "join": Aggregator("text", "text", lambda values: _joined(sorted(values), JOIN_SEPARATOR)),
}

CHOICE = "first"
FUNCTION_NAMES = (*AGGREGATORS, *FUNCTIONS, CHOICE)

# The columns that each graph algorithm gives; "node" has the type of the graph's two columns.
ALGORITHMS: dict[str, tuple[Kind | Literal["node"], ...]] = {
    "strong_components": ("node", "node"),
    "weak_components": ("node", "node"),
    "cycles": ("node", "node", "text"),
    "layers": ("node", "number"),
    "pagerank": ("node", "number"),
    "spread": ("node", "number", "node"),
}
# The columns that an algorithm reads, where they are not the two ends of an edge.
ALGORITHM_INPUTS: dict[str, tuple[Kind | Literal["node"], ...]] = {
    "spread": ("node", "number", "number", "text", "text"),
}


def function_meant(name: str) -> str:
    """A hint for a function's name from another language, or nothing."""
    return f"did you mean `{_OTHER_NAMES[name]}`?" if name in _OTHER_NAMES else ""
