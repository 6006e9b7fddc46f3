"""Regular expressions and globs. Both run on RE2, so a search takes linear time whatever the pattern is."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

# A rule may try a pattern for each word or name on each line, in either order.
_PATTERNS_KEPT = 4096

_ANCHORED_TEXT = r"(?:\\b|\^)*((?:[^\\.+*?()|\[\]{}^$]|\\[^\w\s])+)(?:\\b|\$)*"
_GLOB_PART = r"(?s)\\.|(?<![^/{,])\*\*/|\*+|\[[!^]?\]?[^\]/]*\]|."
_GLOB_WILDCARDS = {"**/": "(?:.*/)?", "?": "[^/]", "{": "(?:"}


@lru_cache(maxsize=_PATTERNS_KEPT)
def compile_pattern(pattern: str, *, with_groups: bool = False) -> Any:
    """RE2's pattern, or the reason why there is none."""
    import re2

    options = re2.Options()
    options.log_errors = False
    options.never_capture = not with_groups
    try:
        return re2.compile(pattern, options)
    except re2.error as fault:
        reason = fault.args[0]
        return reason.decode(errors="replace") if isinstance(reason, bytes) else str(reason)


def matches(text: str, pattern: str) -> bool:
    if required_text(pattern) not in text:
        return False
    compiled = compile_pattern(pattern)
    # With bytes, RE2's wrapper need not work out at which characters the match is.
    return not isinstance(compiled, str) and compiled.search(text.encode()) is not None


@lru_cache(maxsize=_PATTERNS_KEPT)
def required_text(pattern: str) -> str:
    """Text that every match holds, where the pattern is only that and anchors. Looking for it first is far quicker."""
    found = re.fullmatch(_ANCHORED_TEXT, pattern)
    return re.sub(r"\\(.)", r"\1", found[1]) if found else ""


def capture(text: str, pattern: str) -> Iterator[str | None]:
    """For each match, the first group that took part in it, or all of it where the pattern has no group."""
    compiled = compile_pattern(pattern, with_groups=True)
    for match in () if isinstance(compiled, str) else compiled.finditer(text):
        yield next((group for group in match.groups() or [match[0]] if group is not None), None)


def split(text: str, pattern: str) -> Iterator[str | None]:
    """The pieces between the matches, but for empty ones."""
    if isinstance(compiled := compile_pattern(pattern), str):
        return
    start = 0
    for match in compiled.finditer(text):
        yield text[start : match.start()] or None
        start = match.end()
    yield text[start:] or None


def replacement_fault(pattern: str, replacement: str) -> str | None:
    """Why a replacement cannot be used with a pattern, if it cannot."""
    if isinstance(compiled := compile_pattern(pattern, with_groups=True), str):
        return compiled
    highest = max(map(int, re.findall(r"\\(\d)", replacement)), default=0)
    return f"the pattern has no group {highest}" if highest > compiled.groups else None


def replaced(text: str, pattern: str, replacement: str) -> Iterator[str]:
    r"""The pieces of the text with each match replaced. In the replacement, `\1` stands for the first group."""
    parts, start, last = re.split(r"\\(\d)", replacement), 0, None
    for match in compile_pattern(pattern, with_groups=True).finditer(text):
        if match.span() != last:  # RE2's wrapper may find one empty match twice
            yield text[start : match.start()]
            yield from ((match[int(part)] or "") if i % 2 else part for i, part in enumerate(parts))
            start, last = match.end(), match.span()
    yield text[start:]


def escape(text: str) -> str:
    return re.sub(r"[\\.+*?()|\[\]{}^$-]", r"\\\g<0>", text)


@lru_cache(maxsize=_PATTERNS_KEPT)
def glob_pattern(glob: str) -> str:
    """The regular expression for a glob, in which only `**` crosses a slash, and `{a,b}` is a choice."""
    parts, open_braces = [], 0
    for found in re.finditer(_GLOB_PART, glob):
        part = found[0]
        open_braces += part == "{"
        if part in _GLOB_WILDCARDS:
            parts.append(_GLOB_WILDCARDS[part])
        elif part[0] == "*":
            is_whole_name = part == "**" and glob[found.start() - 1 : found.start()] in "/{,"
            parts.append(".*" if is_whole_name and glob[found.end() : found.end() + 1] in ",}" else "[^/]*")
        elif open_braces and part in ",}":
            parts.append("|" if part == "," else ")")
            open_braces -= part == "}"
        elif part[0] == "[" and len(part) > 2:
            is_negated = part[1] in "!^"
            members = "-".join(map(escape, part[1 + is_negated : -1].split("-")))
            parts.append(f"[^{members}/]".replace("-/", r"\-/") if is_negated else f"[{members}]")
        else:
            parts.append(escape(part.removeprefix("\\") or part))
    return f"(?s)^(?:{''.join(parts)})$"
