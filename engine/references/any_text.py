"""Finds what may be a path in a text of any kind: Markdown, a script or data. Only the disk can tell which are."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

# The variables by which clients let a path start at a skill's, a plugin's or a project's folder.
SKILL = r"\{baseDir\}|\$\{?(?:CLAUDE_)?SKILL_(?:DIR|ROOT|PATH)\}?"
PLUGIN = r"\$\{?(?:(?:CLAUDE_|CURSOR_|CODEX_|COPILOT_)?PLUGIN_ROOT|extensionPath)\}?"
PROJECT = r"\$\{?(?:CLAUDE|GEMINI|CURSOR)_PROJECT_DIR\}?"
_ANCHOR = re.compile(rf"(?:(?P<skill>{SKILL})|(?P<plugin>{PLUGIN})|(?P<project>{PROJECT}))\"?/")

_STEP = r"[\w.@%+-]++"
_PATH = re.compile(
    # Only brackets or quotes show that a space belongs to a path.
    r"(?:(?<=\]\(<)|(?<=[\"'])(?=\.\.?/))(?P<spaced>[^\n\"'<>#?$*]{1,300}+)(?=[>\"'#])"
    r"|(?<=\]\()(?P<link>(?:[^\s()<>#?:$]|\([^\s()]*+\))++)(?=[\s)#?])"
    rf"|(?:(?P<skill>{SKILL})\"?/|(?P<plugin>{PLUGIN})\"?/"
    # What follows any other variable or call, as in `$(dirname "$0")/lib.sh` and `__dirname + "/lib.js"`.
    r"|(?P<computed>\$\w++|(?<=[)}\"'`]))/"
    r"|(?<![\w.@%+/~-])(?:@|(?=[\w%+-]*+[./])))"
    rf"(?P<path>{_STEP}(?:/{_STEP})*+/?)"
)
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
    """The possible paths in the text of a file with this name."""
    for match in _PATH.finditer(text):
        group = match.lastgroup or ""
        written, start = match[group], match.start(group)
        if group == "path" and not written.endswith(".."):
            written = written.rstrip(".")  # the end of a sentence
        end = start + len(written)
        if anchor := next((each for each in ("skill", "plugin") if match[each]), None):
            yield WrittenPath(written, anchor, match.start(), end)
        elif group == "link" or text.endswith(("](<", "]: ", 'src="', 'href="'), 0, start):
            yield WrittenPath(unquote(written), "link", start, end)
        elif written:
            yield WrittenPath(written, "plain" if match["computed"] is None else "computed", start, end)
    if not is_markdown(name):
        for match in _JOINED.finditer(text):
            group = match.lastgroup or ""
            steps = [step[1:-1] for step in re.findall(_LITERAL, match[group])]
            if len(steps) > 1 or "/" not in steps[0]:  # else it was found as a plain path
                yield WrittenPath("/".join(steps), "joined", *match.span(group))
    if name.endswith(".py") or (text.startswith("#!") and "python" in text.partition("\n")[0]):
        yield from _imports(text)


def split_anchor(written: str) -> tuple[str | None, str]:
    """What a path's variable stands for, "skill", "plugin" or "project", and the rest of the path."""
    match = _ANCHOR.match(written) if written.startswith(("$", "{")) else None
    return (match.lastgroup, written[match.end() :]) if match else (None, written)


def is_markdown(name: str) -> bool:
    return name.lower().endswith((".md", ".mdx", ".mdc", ".markdown"))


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
