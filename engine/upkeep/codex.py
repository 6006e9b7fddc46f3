"""Reads which skills were invoked from Codex's rollouts.

Codex has no tool for skills. One that the user names is put into the conversation as a `<skill>` block, and one that
the model picks is read by a shell command.
"""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from ..tool_calls import skills_read
from .transcripts import Record, identifier, member, objects, text_in
from .uses import Use, key_of, utc_time

_LINE_TYPES = frozenset({"session_meta", "response_item", "event_msg", "turn_context"})
_SKILL_BLOCK = re.compile(r"\s*<skill>\s*<name>([^<]+)</name>(?:\s*<path>([^<]+)</path>)?")
_SHELL_TOOLS = frozenset({"shell", "shell_command", "exec_command", "container.exec"})
_EXIT_CODE = re.compile(r'^(?:Exit code:|Process exited with code) (-?\d+)|(?<!\\)"exit_code": ?(-?\d+)', re.MULTILINE)
# An editor's extension puts its open tabs and selection before what was typed.
_TYPED_FROM = "## My request for Codex:"


def is_codex(record: Record) -> bool:
    return str(record.get("type")) in _LINE_TYPES and isinstance(record.get("payload"), dict)


def codex_uses(records: Iterable[Record]) -> Iterator[Use]:
    """The uses in a rollout. A skill counts once a turn, since a long one is read in several pieces."""
    found: list[tuple[int, str | None, Use]] = []
    failed: set[str] = set()
    task, request, folder, turn, turn_id = None, None, "", 0, None
    for record in records:
        payload, time = member(record, "payload"), utc_time(record.get("timestamp"))
        kind, call = (record.get("type"), payload.get("type")), identifier(payload.get("call_id"))
        # Newer versions write what was typed and what was run as items.
        if kind == ("event_msg", "item_completed"):
            payload = member(payload, "item")
            kind, call = ("item", payload.get("type")), identifier(payload.get("id"))
        if kind[0] in ("session_meta", "turn_context"):
            task, folder = task or identifier(payload.get("id")), str(payload.get("cwd") or folder)
            turn_id = identifier(payload.get("turn_id"))
        elif kind in (("event_msg", "user_message"), ("item", "UserMessage")):
            typed = text_in(payload.get("message") or payload.get("content"))
            request, turn = typed.rpartition(_TYPED_FROM)[2], turn + 1
        elif kind == ("response_item", "function_call_output"):
            failed |= {call} if call and _has_failed(payload.get("output")) else set()
        elif kind[0] == "response_item" or (kind == ("item", "CommandExecution") and payload.get("exit_code") == 0):
            for name, file in (*_named(payload), *_read(payload, folder)):
                key = key_of("codex", call or (task, time), name)
                use = Use(name, "invoked", key, task, time, request=request, folder=posixpath.dirname(file))
                found.append((turn, call, use._replace(is_guess=call is not None, turn=turn_id)))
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
    folder = str(arguments.get("workdir") or arguments.get("cwd") or folder)
    folder = unquote(folder.removeprefix("file://")) if folder.startswith("file://") else folder
    for file in skills_read(arguments.get("cmd") or arguments.get("command"), folder):
        if name := identifier(posixpath.basename(posixpath.dirname(file))):
            yield name, file


def _arguments(payload: Record) -> Record:
    if payload.get("type") == "CommandExecution":
        return payload
    if payload.get("type") == "local_shell_call":
        return member(payload, "action")
    try:
        is_shell = payload.get("type") == "function_call" and str(payload.get("name")) in _SHELL_TOOLS
        return member({"": json.loads(payload["arguments"])}, "") if is_shell else {}
    except (KeyError, TypeError, ValueError, RecursionError):
        return {}


def _has_failed(output: object) -> bool:
    code = _EXIT_CODE.search(text_in(output))
    return bool(code and (code[1] or code[2]) != "0")
