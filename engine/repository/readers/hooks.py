"""Reads the files that make a client run programs: hooks, and the configs of MCP servers."""

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from ..markdown.yaml_tree import Items, Node, Pairs, value_of
from ..model import Entry, Report
from .json_file import read_object, text_at, text_entries, without_comments

_PATH = re.compile(r"(?:\$\{?\w++\}?/|\.{1,2}/)?+[\w.@-]++(?:/[\w.@ -]++)*+")
_SUBSTITUTION = re.compile(r"\$\([^()]*+\)(?=\"?\s)")
_ASSIGNMENT = re.compile(r"\w++=")
_SHELL = re.compile(r"(?:ba|z)?sh|source|\.")
_INTERPRETER = re.compile(r"node|bun|deno|tsx|python[\d.]*+|ruby|perl|pwsh|uv")
# These also take packages, modules and tasks, which may have a slash too.
_PLAINLY_A_FILE = re.compile(r"(?:\$|\.{1,2}/).*|(?!@).*\.\w++")
_INLINE_CODE = re.compile(r"-[a-z]*c")
# Source code below a client's variable is meant to be there, whichever program is given it.
_ANCHORED_SCRIPT = re.compile(r"\$.*\.(?:[cm]?[jt]s|py|sh|rb|pl|php|ps1|jar)")
# A command that tests for its script, or hides a failure, expects that the script may be absent.
_GUARD = re.compile(r"(?:\[|\btest)\s++(?:!\s++)?-[efx]\s")
_MAX_COMMAND_LENGTH = 10_000


class Script(NamedTuple):
    """A file that a command runs. A direct one is started by its own name, so it needs the run bit.

    `folder` is where the command is run, if its config says so.
    """

    written: str
    line: int
    is_direct: bool
    folder: str = "."


class Launches(NamedTuple):
    scripts: tuple[Script, ...] = ()
    servers: tuple[Entry, ...] = ()


def read_hooks(text: str, report: Report) -> Launches:
    return Launches(tuple(scripts_in(value_of(read_object(text, report, "invalid_config"), "hooks"))))


def read_commented_hooks(text: str, report: Report) -> Launches:
    return read_hooks(without_comments(text), report)


def read_servers(text: str, report: Report) -> Launches:
    content = read_object(text, report, "invalid_config")
    return servers_in(value_of(content, "mcpServers") or value_of(content, "servers") or content)


def servers_in(table: Node | None) -> Launches:
    servers = (
        [each for each in table.pairs.values() if isinstance(each.value, Pairs)] if isinstance(table, Pairs) else []
    )
    names = (Entry(each.key, at.line if (at := text_at(each.value, "command", "url")) else 1) for each in servers)
    return Launches(tuple(script for each in servers for script in scripts_in(each.value)), tuple(names))


def scripts_in(node: Node | None) -> Iterator[Script]:
    """The files that each `command` below a node runs."""
    if command := text_at(node, "command", "bash"):
        arguments, folder = value_of(node, "args"), text_at(node, "cwd")
        # With `args` no shell splits the command.
        for script in _scripts([command, *text_entries(arguments)]) if arguments else scripts_of(command):
            yield script._replace(folder=folder.text) if folder else script
    if isinstance(node, Items | Pairs):
        for each in node.items if isinstance(node, Items) else (pair.value for pair in node.pairs.values()):
            yield from scripts_in(each)


def scripts_of(command: Entry) -> Iterator[Script]:
    """The files that a shell command runs."""
    if len(command.text) > _MAX_COMMAND_LENGTH or _GUARD.search(command.text):
        return
    # What a substitution gives is not known, and it may be the program, as in `$(command -v python3) x.py`.
    lexer = shlex.shlex(_SUBSTITUTION.sub("$_", command.text), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    simple: list[list[Entry]] = [[]]
    try:
        for word in lexer:
            if ">" in word and not word.strip(">&|"):
                lexer.get_token()  # the file that is written
            elif word and not word.strip(";&|()"):
                simple.append([])
            elif simple[-1] or not _ASSIGNMENT.match(word):
                simple[-1].append(Entry(word, command.line))
    except ValueError:  # an unclosed quote, which another shell may read otherwise
        return
    for words in filter(None, simple):
        if words[0].text == "cd":  # what follows is relative to a folder that is not known
            return
        yield from _scripts(words)


def _scripts(words: list[Entry]) -> Iterator[Script]:
    program, *arguments = (each._replace(text=each.text.replace("${/}", "/")) for each in words)  # Gemini's separator
    name = program.text.rpartition("/")[2]
    if _SHELL.fullmatch(name) and arguments[1:] and _INLINE_CODE.fullmatch(arguments[0].text):
        yield from scripts_of(arguments[1])
        return
    found = [each for each in arguments if _ANCHORED_SCRIPT.fullmatch(each.text) and _PATH.fullmatch(each.text)]
    if "/" in program.text and _PATH.fullmatch(program.text):
        yield Script(*program, is_direct=True)
    elif (is_shell := _SHELL.fullmatch(name)) or _INTERPRETER.fullmatch(name):
        script = next((each for each in arguments if not each.text.startswith("-") and each.text != "run"), None)
        is_file = script and (is_shell or _PLAINLY_A_FILE.fullmatch(script.text))
        if script and is_file and "/" in script.text and _PATH.fullmatch(script.text):
            found.insert(0, script)
    yield from (Script(*each, is_direct=False) for each in dict.fromkeys(found))
