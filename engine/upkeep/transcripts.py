"""Reads which skills were invoked from agents' transcripts. Only a name, an id and a time are ever taken.

A transcript shows that a skill was loaded, never that its task went well. A load that failed or was denied is no use.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from .uses import Use, key_of, utc_time

Record = dict[str, Any]

_SLASH_COMMAND = re.compile(
    r"\s*(?:<command-message>[^<]*</command-message>\s*)?<command-name>/?([^<\s]+)</command-name>"
)
_CLAUDE_MARKS = frozenset({"parentUuid", "leafUuid", "messageId", "sessionId", "session_id"})
_LONGEST_ID = 200


def is_gemini(record: Record) -> bool:
    return "projectHash" in record or record.get("type") == "gemini"


def is_claude(record: Record) -> bool:
    return "type" in record and (not _CLAUDE_MARKS.isdisjoint(record) or isinstance(record.get("message"), dict))


def claude_uses(records: Iterable[Record]) -> Iterator[Use]:
    """The uses in a Claude Code transcript, keyed by id alone, since a resumed conversation repeats earlier lines."""
    uses: dict[str, Use] = {}
    for record in records:
        task, time = _id(record.get("sessionId") or record.get("session_id")), utc_time(record.get("timestamp"))
        content = _member(record, "message").get("content")
        for block in _objects([{"type": "text", "text": content}] if isinstance(content, str) else content):
            kind = record.get("type"), block.get("type")
            if kind == ("assistant", "tool_use") and block.get("name") == "Skill":
                # Early versions called the argument `command`.
                given = _member(block, "input")
                if name := _id(given.get("skill") or given.get("command")):
                    call = _id(block.get("id")) or key_of(task, time, name)
                    uses[call] = Use(name.removeprefix("/"), "invoked", key_of("claude-code", call), task, time)
            elif kind == ("user", "tool_result") and block.get("is_error"):
                uses.pop(str(block.get("tool_use_id")), None)
            elif kind == ("user", "text") and (typed := _SLASH_COMMAND.match(str(block.get("text")))):
                call = _id(record.get("uuid")) or key_of(task, time, typed[1])
                uses[call] = Use(typed[1], "invoked", key_of("claude-code", call), task, time, is_guess=True)
    return iter(uses.values())


def gemini_uses(records: Iterable[Record]) -> Iterator[Use]:
    """The uses in a Gemini CLI transcript. A call's last record counts, and a rewind undoes no use."""
    uses: dict[str, Use | None] = {}
    task = None
    for record in records:
        header = _member(record, "$set") or record
        task = task or _id(header.get("sessionId"))
        for message in (record, *_objects(header.get("messages"))):
            for call in _objects(message.get("toolCalls")):
                if call.get("name") == "activate_skill" and (name := _id(_member(call, "args").get("name"))):
                    time = utc_time(call.get("timestamp") or message.get("timestamp"))
                    key = key_of("gemini-cli", message.get("id"), call.get("id"), name)
                    uses[key] = Use(name, "invoked", key, task, time) if call.get("status") == "success" else None
    return filter(None, uses.values())


def _member(record: Record, key: str) -> Record:
    return value if isinstance(value := record.get(key), dict) else {}


def _objects(value: object) -> list[Record]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _id(value: object) -> str | None:
    """The value if it is an identifier, else None: long text or text with spaces could be what somebody typed."""
    is_id = isinstance(value, str) and len(value) <= _LONGEST_ID and len(value.split()) == 1
    return str(value).strip() if is_id else None
