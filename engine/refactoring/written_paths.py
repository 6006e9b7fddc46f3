"""The paths that a file to be copied may need: those that the scan finds, and those that code builds or imports."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from ..references.forms import TOKEN_IN_CODE
from ..references.resolver import is_markdown, link_ending, link_path, split_anchor
from ..references.scanning import is_local, scan

# Only quotes show that a space belongs to a path.
_SPACED = re.compile(r"(?<=[\"'])\.\.?/[^\s\"'<>#?$*]*+ [^\n\"'<>#?$*]{1,300}+(?=[\"'#])")
# A token up to its first placeholder, which may leave a folder. It may start at a variable.
_FIXED = re.compile(r"@?(?P<start>(?:\$?\{[^{}]*+\}|\$\w++)?\"?/)?(?P<path>[\w.@%+-]++(?:/[\w.@%+-]++)*+/?)")
_MAX_TOKEN = 400
_LITERAL = r"[\"'][\w./-]++[\"']"
# `here / "lib" / "x.py"`, and `join(here, "..", "lib")`.
_JOINED = re.compile(
    rf"(?<=[\w)\]]) ?/ ?(?P<slashes>{_LITERAL}(?:\s*+/\s*+{_LITERAL})*+)"
    rf"|\b(?:[Jj]oin|joinpath|resolve)\((?:[^\n\"']{{0,120}}?,)?\s*+(?P<commas>{_LITERAL}(?:,\s*+{_LITERAL})*+)"
)
_IMPORT = re.compile(
    r"^[ \t]*+(?:from (?P<dots>\.*+)(?P<module>[\w.]*+) import (?P<names>\([^)]{0,2000}+|.*+)|import (?P<modules>.++))",
    re.MULTILINE,
)
_MODULE = re.compile(r"(?:^|[,(])\s*+([\w.]++)")
_JAVASCRIPT = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")


class WrittenPath(NamedTuple):
    """A possible path, and the span of text that states it.

    Forms: "link", "plain", "skill" or "plugin" (after that variable, which the span includes), "computed" (after any
    other), "joined" (from several strings) and "import" (a Python module).
    """

    path: str
    form: str
    start: int
    end: int


def written_paths(text: str, name: str) -> Iterator[WrittenPath]:
    """The possible paths in the text of a file with this name. Only the disk can tell which are paths."""
    links = [each for each in scan(text).links if is_local(each.written)] if is_markdown(name) else []
    for each in links:
        if link_path(each.written) and not split_anchor(each.written)[0]:
            yield WrittenPath(link_path(each.written), "link", each.start, each.end - len(link_ending(each.written)))
            text = text[: each.start] + " " * len(each.written) + text[each.end :]
    yield from (WrittenPath(each[0], "plain", *each.span()) for each in _SPACED.finditer(text))
    position = 0
    while token := TOKEN_IN_CODE.search(text, position):
        position = token.end()
        if ("/" in token[0] or "." in token[0]) and "://" not in token[0] and len(token[0]) <= _MAX_TOKEN:
            if found := _in_token(text, token.start(), token[0]):
                yield found
            elif token[0][0] in "{[<$":  # no placeholder, but code such as `{file: "a.js"}`
                position = token.start() + 1
    if not is_markdown(name):
        for match in _JOINED.finditer(text):
            group = match.lastgroup or ""
            steps = [step[1:-1] for step in re.findall(_LITERAL, match[group])]
            if len(steps) > 1 or "/" not in steps[0]:  # else it was found as a plain path
                yield WrittenPath("/".join(steps), "joined", *match.span(group))
    if name.endswith(".py") or (text.startswith("#!") and "python" in text.partition("\n")[0]):
        yield from _imports(text)


def _in_token(text: str, offset: int, token: str) -> WrittenPath | None:
    if not (fixed := _FIXED.match(token)):
        return None
    path = fixed["path"] if fixed["path"].endswith("..") else fixed["path"].rstrip(".")  # the end of a sentence
    start = offset + fixed.start("path")
    end = start + len(path)
    if not fixed["start"] and "/" not in path and "." not in path:
        return None
    if not path or (fixed["start"] == "/" and not text.endswith((")", "}", '"', "'", "`"), 0, offset)):
        return None
    if (anchor := split_anchor(token)[0]) in ("skill", "plugin"):
        return WrittenPath(path, anchor, offset, end)
    if text.endswith(("](", "]: ", 'src="', 'href="'), 0, start):
        return WrittenPath(unquote(path), "link", start, end)
    # What follows any other variable or a call is computed, as in `$(dirname "$0")/lib.sh`.
    return WrittenPath(path, "computed" if fixed["start"] else "plain", start, end)


def implied_endings(written: WrittenPath, name: str) -> tuple[str, ...]:
    """What the language of a file with this name may add to a path, in the order that it tries."""
    if written.form == "import":
        return ".py", "/__init__.py"
    return ("", *_JAVASCRIPT, ".json") if name.endswith(_JAVASCRIPT) and written.path[0] == "." else ("",)


def _imports(text: str) -> Iterator[WrittenPath]:
    for match in _IMPORT.finditer(text):
        dots, names = len(match["dots"] or ""), _MODULE.findall(match["modules"] or match["names"] or "")
        start = "../" * (dots - 1) if dots > 1 else "./" * dots
        for name in names:
            steps = [step for step in f"{match['module'] or ''}.{name}".split(".") if step]
            # Each package on the way is loaded too.
            for length in range(1, len(steps) + 1):
                yield WrittenPath(start + "/".join(steps[:length]), "import", *match.span())
