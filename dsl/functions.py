"""What every operator, function and aggregate means. None stands for "no row"."""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any, Literal

from .diagnostics import BadInput
from .values import EXACT_RANGE, LARGEST_EXACT, Value, as_text, decimal_of, is_too_large, parse_number

Kind = Literal["text", "number"]

LONGEST_TEXT = 100_000
TEXT_TOO_LONG = f"it builds a text of more than {LONGEST_TEXT:,} characters"
JOIN_SEPARATOR = ", "
_LONGEST_NUMBER_SHOWN = 40


class ValueRefused(BadInput):
    """Raised where a function's result cannot be held: a text is too long, or a number would be rounded."""


class Inexact(ValueRefused):
    """A whole number would be rounded."""


@dataclass(frozen=True)
class Function:
    """A built-in function, or a condition where `result` is None. A variadic one repeats its last parameter.

    A many-valued one gives a row for each distinct value. Its `apply` yields after every search, None where that found
    no value, so that its caller can look at the limits: one search is linear, but all of a text's together may not be.
    """

    parameters: tuple[Kind, ...]
    result: Kind | None
    apply: Callable[..., Any]
    variadic: bool = False
    many_valued: bool = False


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


@lru_cache(maxsize=256)
def compile_pattern(pattern: str, *, with_groups: bool = False) -> Any:
    """RE2's pattern, which matches in linear time, or the reason why there is none."""
    import re2

    options = re2.Options()
    options.log_errors = False
    options.never_capture = not with_groups
    try:
        return re2.compile(pattern, options)
    except re2.error as fault:
        reason = fault.args[0]
        return reason.decode(errors="replace") if isinstance(reason, bytes) else str(reason)


def _matches(text: str, pattern: str) -> bool:
    compiled = compile_pattern(pattern)
    return not isinstance(compiled, str) and compiled.search(text) is not None


def _capture(text: str, pattern: str) -> Iterator[str | None]:
    """For each match, the first group that took part in it, or all of it where the pattern has no group."""
    compiled = compile_pattern(pattern, with_groups=True)
    for match in () if isinstance(compiled, str) else compiled.finditer(text):
        yield next((group for group in match.groups() or [match[0]] if group is not None), None)


def _split(text: str, pattern: str) -> Iterator[str | None]:
    """The pieces between the matches, but for empty ones."""
    if isinstance(compiled := compile_pattern(pattern), str):
        return
    start = 0
    for match in compiled.finditer(text):
        yield text[start : match.start()] or None
        start = match.end()
    yield text[start:] or None


def _joined(parts: Sequence[str], separator: str = "") -> str:
    if sum(map(len, parts)) + len(separator) * (len(parts) - 1) > LONGEST_TEXT:
        raise ValueRefused(TEXT_TOO_LONG)
    return separator.join(parts)


def _number(text: str) -> float | None:
    if is_too_large(text := text.strip()):
        raise Inexact(f"the number {text[:_LONGEST_NUMBER_SHOWN]} is too large; {EXACT_RANGE}")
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
    "matches": Function(("text", "text"), None, _matches),
    "capture": Function(("text", "text"), "text", _capture, many_valued=True),
    "split": Function(("text", "text"), "text", _split, many_valued=True),
    "length": Function(("text",), "number", lambda text: float(len(text))),
    "lower": Function(("text",), "text", str.lower),
    "upper": Function(("text",), "text", str.upper),
    "trim": Function(("text",), "text", str.strip),
    "concat": Function(("text", "text"), "text", lambda *parts: _joined(parts), variadic=True),
    "substitute": Function(
        ("text", "text", "text"), "text", lambda text, old, new: _joined(text.split(old), new) if old else text
    ),
    "text": Function(("number",), "text", as_text),
    "number": Function(("text",), "number", _number),
    "abs": Function(("number",), "number", abs),
    "floor": Function(("number",), "number", lambda number: float(math.floor(number))),
    "least": Function(("number", "number"), "number", min),
    "greatest": Function(("number", "number"), "number", max),
}
MANY_VALUED = frozenset(name for name, function in FUNCTIONS.items() if function.many_valued)
# Those whose second argument is a pattern.
PATTERN_FUNCTIONS = frozenset({"matches", "capture", "split"})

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

FUNCTION_NAMES = (*AGGREGATORS, *FUNCTIONS)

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
