"""Tells which skills an agent's shell command reads, and where a hook leaves the uses that it has seen.

A hook runs after every tool call, so this imports next to nothing.
"""

import os
import posixpath
import re
import shlex
from collections.abc import Iterator

# Uses wait here, a file for each, until skilllog next opens the library and can tell which skills they are.
PENDING_USES = ".skilllog/uses"
GITIGNORE = "# The log can hold requests and traces. To share it, see `skilllog export`.\n*\n"

_READERS = frozenset({"cat", "sed", "head", "tail", "less", "more", "bat", "awk", "nl", "type", "get-content"})
_SEPARATORS = frozenset({"&&", "||", ";", "|", "&", "(", ")"})
_EDITS_IN_PLACE = r"-[a-zA-Z]?i|--in-place"
_MAX_COMMAND_LENGTH = 10_000


def library_folder(start: str) -> str:
    """The top of the repository that holds a folder, or the nearer one with a config or a log. Else the folder."""
    folder = start = os.path.realpath(start)
    # A repository of dotfiles is no library.
    while folder not in (os.path.realpath(os.path.expanduser("~")), os.path.dirname(folder)):
        if any(os.path.lexists(f"{folder}/{name}") for name in (".git", ".skilllog", "skilllog.toml")):
            return folder
        folder = os.path.dirname(folder)
    return start


def skills_read(command: object, folder: str) -> Iterator[str]:
    """The file of each skill that a shell command prints, when it is run in a folder."""
    folder = folder.replace("\\", "/")
    for program, *words in _commands(command):
        program = posixpath.basename(program).lower()
        if program == "cd" and words:
            folder = _joined(folder, words[-1])
        elif program in _READERS and not any(">" in word or re.match(_EDITS_IN_PLACE, word) for word in words):
            yield from (_joined(folder, word) for word in words if posixpath.basename(word).lower() == "skill.md")


def _commands(command: object) -> Iterator[list[str]]:
    """The simple commands of a script, or of a list such as `["bash", "-lc", script]`."""
    if isinstance(command, list):
        words = list(map(str, command))
        is_script = len(words) > 2 and words[-2].lower() in ("-c", "-lc", "-command")
        command = words[-1] if is_script else shlex.join(words)
    if not isinstance(command, str) or "skill.md" not in command.lower():
        return
    # What follows `<<` is a file's text, and no command.
    script = command[:_MAX_COMMAND_LENGTH].partition("<<")[0].replace("2>/dev/null", "").replace("2>&1", "")
    lexer = shlex.shlex(script.replace("\\", "/").replace("\n", " ; "), posix=True, punctuation_chars=True)
    lexer.whitespace_split, words = True, []
    try:
        for word in (*lexer, ";"):
            if word not in _SEPARATORS:
                words.append(word)
            elif words:
                yield words
                words = []
    except ValueError:  # a quote that is never closed
        return


def _joined(folder: str, path: str) -> str:
    return posixpath.normpath(path if re.match(r"[A-Za-z]:/|[~$]", path) else posixpath.join(folder, path))
