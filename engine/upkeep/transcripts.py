"""Reads which skills were invoked from agents' transcripts. Each use comes with what the user last typed.

A transcript shows that a skill was loaded, never that its task went well. A load that failed or was denied is no use.
"""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import unquote

from ..tool_calls import skills_read
from .uses import Use, key_of, utc_time

Record = dict[str, Any]

_SLASH_COMMAND = re.compile(
    r"\s*(?:<command-message>[^<]*</command-message>\s*)?<command-name>/?([^<\s]+)</command-name>"
)
_SLASH_ARGUMENTS = re.compile(r"<command-args>(.*)</command-args>", re.DOTALL)
# What Claude Code itself writes in the user's turn.
_NOT_TYPED = re.compile(r"\s*(?:<[a-z]+(?:[-_][a-z]+)+>|\[Request interrupted)")
_NOT_PROMPTS = ("isMeta", "isCompactSummary")
_CLAUDE_MARKS = frozenset({"parentUuid", "leafUuid", "messageId", "sessionId", "session_id"})
_MAX_ID_LENGTH = 200

_CODEX_MARKS = frozenset({"session_meta", "response_item", "event_msg", "turn_context"})
_SKILL_BLOCK = re.compile(r"\s*<skill>\s*<name>([^<]+)</name>(?:\s*<path>([^<]+)</path>)?")
_SHELL_TOOLS = frozenset({"shell", "shell_command", "exec_command", "container.exec"})
_EXIT_CODE = re.compile(r'^(?:Exit code:|Process exited with code) (-?\d+)|(?<!\\)"exit_code": ?(-?\d+)', re.MULTILINE)
# An editor's extension puts its open tabs and selection before what was typed.
_TYPED_FROM = "## My request for Codex:"


def client_of(record: Record) -> str | None:
    """The client whose transcripts have such a record."""
    if "projectHash" in record or record.get("type") == "gemini":
        return "gemini-cli"
    if str(record.get("type")) in _CODEX_MARKS and isinstance(record.get("payload"), dict):
        return "codex"
    is_claude = not _CLAUDE_MARKS.isdisjoint(record) or isinstance(record.get("message"), dict)
    return "claude-code" if "type" in record and is_claude else None


def transcript_uses(client: str, records: Iterable[Record]) -> Iterator[Use]:
    return {"gemini-cli": _gemini_uses, "codex": _codex_uses, "claude-code": _claude_uses}[client](records)


def _claude_uses(records: Iterable[Record]) -> Iterator[Use]:
    """The uses in a Claude Code transcript, keyed by id alone, since a resumed conversation repeats earlier lines."""
    uses: dict[str, Use] = {}
    request = turn = None
    for record in records:
        turn = _identifier(record.get("promptId")) or turn
        task = _identifier(record.get("sessionId") or record.get("session_id"))
        time = utc_time(record.get("timestamp"))
        content = _member(record, "message").get("content")
        if record.get("type") == "user" and not any(map(record.get, _NOT_PROMPTS)):
            request = _prompt(content) or request
        for block in _objects([{"type": "text", "text": content}] if isinstance(content, str) else content):
            kind = record.get("type"), block.get("type")
            if kind == ("assistant", "tool_use") and block.get("name") == "Skill":
                # Early versions called the argument `command`.
                given = _member(block, "input")
                if name := _identifier(given.get("skill") or given.get("command")):
                    call = _identifier(block.get("id")) or key_of(task, time, name)
                    uses[call] = _claude_use(name.removeprefix("/"), call, task, time, request)._replace(turn=turn)
            elif kind == ("user", "tool_result") and block.get("is_error"):
                uses.pop(str(block.get("tool_use_id")), None)
            elif kind == ("user", "text") and (typed := _SLASH_COMMAND.match(str(block.get("text")))):
                call = _identifier(record.get("uuid")) or key_of(task, time, typed[1])
                arguments = _SLASH_ARGUMENTS.search(typed.string)
                request = arguments[1] if arguments else None
                uses[call] = _claude_use(typed[1], call, task, time, request)._replace(is_guess=True, turn=turn)
    return iter(uses.values())


def _claude_use(name: str, call: str, task: str | None, time: str | None, request: str | None) -> Use:
    return Use(name, "invoked", key_of("claude-code", call), task, time, request=request, is_folder_name=True)


def _prompt(content: object) -> str:
    texts = [content] if isinstance(content, str) else [_text_in([block]) for block in _objects(content)]
    return " ".join(text for text in texts if not _NOT_TYPED.match(text)).strip()


def _gemini_uses(records: Iterable[Record]) -> Iterator[Use]:
    """The uses in a Gemini CLI transcript. A call's last record counts, and a rewind undoes no use."""
    uses: dict[str, Use | None] = {}
    task = request = None
    for record in records:
        header = _member(record, "$set") or record
        task = task or _identifier(header.get("sessionId"))
        for message in (record, *_objects(header.get("messages"))):
            if message.get("type") == "user":
                request = _text_in(message.get("displayContent") or message.get("content")) or request
            for call in _objects(message.get("toolCalls")):
                if call.get("name") == "activate_skill" and (name := _identifier(_member(call, "args").get("name"))):
                    time = utc_time(call.get("timestamp") or message.get("timestamp"))
                    key = key_of("gemini-cli", message.get("id"), call.get("id"), name)
                    use = Use(name, "invoked", key, task, time, request=request)
                    uses[key] = use if call.get("status") == "success" else None
    return filter(None, uses.values())


def _codex_uses(records: Iterable[Record]) -> Iterator[Use]:
    """The uses in a Codex rollout. A skill counts once a turn, since a long one is read in several pieces.

    One that the user names comes as a `<skill>` block, and one that the model picks is read by a shell command.
    """
    found: list[tuple[int, str | None, Use]] = []
    failed: set[str] = set()
    task, request, folder, turn, turn_id = None, None, "", 0, None
    for record in records:
        payload, time = _member(record, "payload"), utc_time(record.get("timestamp"))
        kind, call = (record.get("type"), payload.get("type")), _identifier(payload.get("call_id"))
        # Newer versions write what was typed and what was run as items.
        if kind == ("event_msg", "item_completed"):
            payload = _member(payload, "item")
            kind, call = ("item", payload.get("type")), _identifier(payload.get("id"))
        if kind[0] in ("session_meta", "turn_context"):
            task, folder = task or _identifier(payload.get("id")), str(payload.get("cwd") or folder)
            turn_id = _identifier(payload.get("turn_id"))
        elif kind in (("event_msg", "user_message"), ("item", "UserMessage")):
            typed = _text_in(payload.get("message") or payload.get("content"))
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
    for block in _objects(payload.get("content")) if payload.get("role") == "user" else ():
        if (match := _SKILL_BLOCK.match(str(block.get("text")))) and (name := _identifier(match[1])):
            yield name, (match[2] or "").strip().replace("\\", "/")


def _read(payload: Record, folder: str) -> Iterator[tuple[str, str]]:
    """The folder's name and the file of each skill that a shell command prints."""
    arguments = _arguments(payload)
    folder = str(arguments.get("workdir") or arguments.get("cwd") or folder)
    folder = unquote(folder.removeprefix("file://")) if folder.startswith("file://") else folder
    for file in skills_read(arguments.get("cmd") or arguments.get("command"), folder):
        if name := _identifier(posixpath.basename(posixpath.dirname(file))):
            yield name, file


def _arguments(payload: Record) -> Record:
    if payload.get("type") == "CommandExecution":
        return payload
    if payload.get("type") == "local_shell_call":
        return _member(payload, "action")
    try:
        is_shell = payload.get("type") == "function_call" and str(payload.get("name")) in _SHELL_TOOLS
        return _member({"": json.loads(payload["arguments"])}, "") if is_shell else {}
    except (KeyError, TypeError, ValueError, RecursionError):
        return {}


def _has_failed(output: object) -> bool:
    code = _EXIT_CODE.search(_text_in(output))
    return bool(code and (code[1] or code[2]) != "0")


def _text_in(content: object) -> str:
    """A message's text, which is written as it is or as a list of parts."""
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in _objects(content) if isinstance(part.get("text"), str))


def _member(record: Record, key: str) -> Record:
    return value if isinstance(value := record.get(key), dict) else {}


def _objects(value: object) -> list[Record]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _identifier(value: object) -> str | None:
    """The value if it is an identifier, else None: long text or text with spaces could be what somebody typed."""
    is_id = isinstance(value, str) and len(value) <= _MAX_ID_LENGTH and len(value.split()) == 1
    return str(value).strip() if is_id else None
