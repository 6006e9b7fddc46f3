"""Paths as types: a placeholder is a wildcard, and two patterns fit where one file could match both."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from functools import lru_cache

# Skills hand each other documents and data. Source code is what they work on.
DATA_EXTENSION = "md|txt|tex|bib|jsonl?|ya?ml|toml|xml|[ct]sv|sql|log|html|svg|png|pdf|docx|xlsx|pptx"

_DATA_FILE = re.compile(rf"[^/.]\.(?:{DATA_EXTENSION})\Z", re.IGNORECASE)
# A date or a time as its format is written, such as `YYYY-MM-DD-HH.mm` or `dd_mm_yyyy`.
_TIME_FORMAT = (
    r"(?i:(?:YYYY|(?<![A-Z])(?:YY|DD|MM|HH)[-_.:]?(?:MM|DD))(?:[-_.:T]?(?:YY|MM|DD|HH|SS)){0,8}(?![A-Z])|YYYY)"
)
# The digits of a number. Three may touch other text, as in `TNNN`; two may be a word's, as in `CNN`.
_DIGITS = r"N{3,}|X{3,}|\b(?:NN?|XX)\b"
_PLACEHOLDER = re.compile(rf"\$?\{{+[^{{}}]*\}}+|<[^<>]*>|\[[^\[\]]*\]|\$\w+|{_TIME_FORMAT}|{_DIGITS}")
_WILD_RUN = re.compile(r"\*(?:[-_]\*)+|(?<=[^/*])\*{2,}|\*{2,}(?=[^/*])|\*{3,}")
# A path that starts at a variable may start anywhere.
_UNKNOWN_START = re.compile(r"^(?:[@/]|\.{1,3}/|\*+/)+")
_WORD = re.compile(r"[^\W\d_]{3,}")
_MAX_REMEMBERED = 2**14


def is_data_file(path: str) -> bool:
    return bool(_DATA_FILE.search(path))


def type_and_format(path: str) -> tuple[str, str]:
    """The pattern of a path without its extension, and that extension."""
    pattern = _WILD_RUN.sub("*", _PLACEHOLDER.sub("*", path.replace("\\", "/")).replace('"', ""))
    type_, _, extension = _UNKNOWN_START.sub("", pattern).rpartition(".")
    return type_, {"yml": "yaml"}.get(extension.lower(), extension.lower())


def fit_of(first: str, second: str) -> str | None:
    """How two types fit: "same", "ending" where one only leaves out folders, or "wildcard". None if they do not.

    Wildcards alone prove nothing, so the two must also have a word in common.
    """
    if not _words(first) & _words(second):
        return None
    if first == second:
        return "same"
    if first.endswith(f"/{second}") or second.endswith(f"/{first}"):
        return "ending"
    return "wildcard" if _steps_fit(tuple(first.split("/")), tuple(second.split("/"))) else None


def fitting(types: Collection[str]) -> Iterator[tuple[str, str, str]]:
    """Each pair of types that fit, both ways round, and how. Only those with a name or a folder in common are tried."""
    groups: dict[str, list[str]] = defaultdict(list)
    for each in types:
        for key in _keys(each):
            groups[key].append(each)
    for each in types:
        name = each.rpartition("/")[2]
        for other in {other for key in (_keys(each) if "*" in name else [f"name {name}"]) for other in groups[key]}:
            if fit := fit_of(each, other):
                yield from ((each, other, fit), (other, each, fit))


def _keys(type_: str) -> list[str]:
    *folders, name = type_.split("/")
    nearest = [folder for folder in folders if "*" not in folder][-1:]
    return [f"name {name}", *(f"word {word}" for word in _words(name)), *(f"folder {each}" for each in nearest)]


@lru_cache(maxsize=_MAX_REMEMBERED)
def _words(type_: str) -> frozenset[str]:
    return frozenset(_WORD.findall(type_))


@lru_cache(maxsize=_MAX_REMEMBERED)
def _steps_fit(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """They are compared from their ends, since either may leave out the folders that it starts in."""
    if not first or not second:
        return True
    if second[-1] == "**":
        first, second = second, first
    if first[-1] == "**":
        return len(first) == 1 or any(_steps_fit(first[:-1], second[:end]) for end in range(1, len(second) + 1))
    return _names_fit(first[-1], second[-1]) and _steps_fit(first[:-1], second[:-1])


def _names_fit(first: str, second: str) -> bool:
    """Whether one name could match both. Where both have wildcards, what stands at their ends decides."""
    if "*" not in first:
        first, second = second, first
    if "*" not in first:
        return first == second
    if "*" not in second:
        return fnmatchcase(second, first)
    (start, *_, end), (other_start, *_, other_end) = first.split("*"), second.split("*")
    if not (start.startswith(other_start) or other_start.startswith(start)):
        return False
    # `adr-*` and `*-review` could match one file, but nobody means them to.
    is_crossed = bool(start) != bool(other_start) and bool(end) != bool(other_end) and bool(start) != bool(end)
    return not is_crossed and (end.endswith(other_end) or other_end.endswith(end))
