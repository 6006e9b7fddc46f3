"""Reads the files that make a client run programs: hooks, and the configs of MCP servers."""

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from ..model import Entry, Report
from .json_file import JsonFile, text_entries, text_entry, without_comments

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
    content = JsonFile(text, report, "invalid_config").as_object() or {}
    return Launches(tuple(scripts_in(content.get("hooks", {}))))


def read_commented_hooks(text: str, report: Report) -> Launches:
    return read_hooks(without_comments(text), report)


def read_servers(text: str, report: Report) -> Launches:
    content = JsonFile(text, report, "invalid_config").as_object() or {}
    return servers_in(content.get("mcpServers", content.get("servers", content)))


def servers_in(table: object) -> Launches:
    servers = {name: each for name, each in table.items() if isinstance(each, dict)} if isinstance(table, dict) else {}
    lines = {name: text_entry(each.get("command") or each.get("url")) for name, each in servers.items()}
    return Launches(tuple(scripts_in(servers)), tuple(Entry(name, at.line if at else 1) for name, at in lines.items()))


def scripts_in(value: object) -> Iterator[Script]:
    """The files that each `command` below a value runs."""
    if isinstance(value, dict):
        if command := text_entry(value.get("command", value.get("bash"))):
            # With `args` no shell splits the command.
            words = [command, *text_entries(value["args"])] if "args" in value else None
            folder = text_entry(value.get("cwd"))
            for script in _scripts(words) if words else scripts_of(command):
                yield script._replace(folder=folder.text) if folder else script
        value = list(value.values())
    for each in value if isinstance(value, list) else ():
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
