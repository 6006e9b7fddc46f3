"""Reads which skills were invoked from Codex's rollouts.

Codex has no tool for skills. One that the user names is put into the conversation as a `<skill>` block, and one that
the model picks is read by a shell command.
"""

import json
import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator

from .transcripts import Record, identifier, member, objects, text_in
from .uses import Use, key_of, utc_time

_LINE_TYPES = frozenset({"session_meta", "response_item", "event_msg", "turn_context"})
_SKILL_BLOCK = re.compile(r"\s*<skill>\s*<name>([^<]+)</name>(?:\s*<path>([^<]+)</path>)?")
_SHELL_TOOLS = frozenset({"shell", "shell_command", "exec_command", "container.exec"})
_READERS = frozenset({"cat", "sed", "head", "tail", "less", "more", "bat", "awk", "nl", "type", "get-content"})
_SEPARATORS = frozenset({"&&", "||", ";", "|", "&", "(", ")"})
_EDITS_IN_PLACE = re.compile(r"-[a-zA-Z]?i|--in-place")
_EXIT_CODE = re.compile(r'^(?:Exit code:|Process exited with code) (-?\d+)|(?<!\\)"exit_code": ?(-?\d+)', re.MULTILINE)
# An editor's extension puts its open tabs and selection before what was typed.
_TYPED_FROM = "## My request for Codex:"
_LONGEST_COMMAND = 10_000


def is_codex(record: Record) -> bool:
    return str(record.get("type")) in _LINE_TYPES and isinstance(record.get("payload"), dict)


def codex_uses(records: Iterable[Record]) -> Iterator[Use]:
    """The uses in a rollout. A skill counts once a turn, since a long one is read in several pieces."""
    found: list[tuple[int, str | None, Use]] = []
    failed: set[str] = set()
    task, request, folder, turn = None, None, "", 0
    for record in records:
        payload, time = member(record, "payload"), utc_time(record.get("timestamp"))
        kind, call = (record.get("type"), payload.get("type")), identifier(payload.get("call_id"))
        if kind[0] in ("session_meta", "turn_context"):
            task, folder = task or identifier(payload.get("id")), str(payload.get("cwd") or folder)
        elif kind == ("event_msg", "user_message"):
            request, turn = text_in(payload.get("message")).rpartition(_TYPED_FROM)[2], turn + 1
        elif kind == ("response_item", "function_call_output"):
            failed |= {call} if call and _has_failed(payload.get("output")) else set()
        elif kind[0] == "response_item":
            for name, file in (*_named(payload), *_read(payload, folder)):
                key = key_of("codex", call or (task, time), name)
                use = Use(name, "invoked", key, task, time, request=request, folder=posixpath.dirname(file))
                found.append((turn, call, use._replace(is_guess=call is not None)))
    uses: dict[tuple[int, str], Use] = {}
    for turn, call, use in found:
        if call not in failed:
            uses.setdefault((turn, use.folder or use.skill), use)
    return iter(uses.values())


def _named(payload: Record) -> Iterator[tuple[str, str]]:
    """The name and the file of each skill that Codex put into a user's message."""
    for block in objects(payload.get("content")) if payload.get("role") == "user" else ():
        if (match := _SKILL_BLOCK.match(str(block.get("text")))) and (name := identifier(match[1])):
            yield name, (match[2] or "").strip().replace("\\", "/")


def _read(payload: Record, folder: str) -> Iterator[tuple[str, str]]:
    """The folder's name and the file of each skill that a shell command prints."""
    arguments = _arguments(payload)
    folder = str(arguments.get("workdir") or folder).replace("\\", "/")
    for program, *words in _commands(arguments.get("cmd") or arguments.get("command")):
        program = posixpath.basename(program).lower()
        if program == "cd" and words:
            folder = _joined(folder, words[-1])
        elif program in _READERS and not any(">" in word or _EDITS_IN_PLACE.match(word) for word in words):
            for file in (_joined(folder, word) for word in words if posixpath.basename(word).lower() == "skill.md"):
                if name := identifier(posixpath.basename(posixpath.dirname(file))):
                    yield name, file


def _arguments(payload: Record) -> Record:
    if payload.get("type") == "local_shell_call":
        return member(payload, "action")
    try:
        is_shell = payload.get("type") == "function_call" and str(payload.get("name")) in _SHELL_TOOLS
        return member({"": json.loads(payload["arguments"])}, "") if is_shell else {}
    except (KeyError, TypeError, ValueError, RecursionError):
        return {}


def _commands(command: object) -> Iterator[list[str]]:
    """The simple commands of a script, or of a list such as `["bash", "-lc", script]`."""
    if isinstance(command, list):
        words = list(map(str, command))
        is_script = len(words) > 2 and words[-2].lower() in ("-c", "-lc", "-command")
        command = words[-1] if is_script else shlex.join(words)
    if not isinstance(command, str) or "skill.md" not in command.lower():
        return
    # What follows `<<` is a file's text, and no command.
    script = command[:_LONGEST_COMMAND].partition("<<")[0].replace("2>/dev/null", "").replace("2>&1", "")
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


def _has_failed(output: object) -> bool:
    code = _EXIT_CODE.search(text_in(output))
    return bool(code and (code[1] or code[2]) != "0")
