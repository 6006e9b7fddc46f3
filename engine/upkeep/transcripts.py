"""Reads which skills were invoked from agents' transcripts. Each use comes with what the user last typed.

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
_SLASH_ARGUMENTS = re.compile(r"<command-args>(.*)</command-args>", re.DOTALL)
# What Claude Code itself writes in the user's turn.
_NOT_TYPED = re.compile(r"\s*(?:<[a-z]+(?:[-_][a-z]+)+>|\[Request interrupted)")
_NOT_PROMPTS = ("isMeta", "isCompactSummary")
_CLAUDE_MARKS = frozenset({"parentUuid", "leafUuid", "messageId", "sessionId", "session_id"})
_MAX_ID_LENGTH = 200


def is_gemini(record: Record) -> bool:
    return "projectHash" in record or record.get("type") == "gemini"


def is_claude(record: Record) -> bool:
    return "type" in record and (not _CLAUDE_MARKS.isdisjoint(record) or isinstance(record.get("message"), dict))


def claude_uses(records: Iterable[Record]) -> Iterator[Use]:
    """The uses in a Claude Code transcript, keyed by id alone, since a resumed conversation repeats earlier lines."""
    uses: dict[str, Use] = {}
    request = turn = None
    for record in records:
        turn = identifier(record.get("promptId")) or turn
        task, time = identifier(record.get("sessionId") or record.get("session_id")), utc_time(record.get("timestamp"))
        content = member(record, "message").get("content")
        if record.get("type") == "user" and not any(map(record.get, _NOT_PROMPTS)):
            request = _prompt(content) or request
        for block in objects([{"type": "text", "text": content}] if isinstance(content, str) else content):
            kind = record.get("type"), block.get("type")
            if kind == ("assistant", "tool_use") and block.get("name") == "Skill":
                # Early versions called the argument `command`.
                given = member(block, "input")
                if name := identifier(given.get("skill") or given.get("command")):
                    call = identifier(block.get("id")) or key_of(task, time, name)
                    uses[call] = _claude_use(name.removeprefix("/"), call, task, time, request)._replace(turn=turn)
            elif kind == ("user", "tool_result") and block.get("is_error"):
                uses.pop(str(block.get("tool_use_id")), None)
            elif kind == ("user", "text") and (typed := _SLASH_COMMAND.match(str(block.get("text")))):
                call = identifier(record.get("uuid")) or key_of(task, time, typed[1])
                arguments = _SLASH_ARGUMENTS.search(typed.string)
                request = arguments[1] if arguments else None
                uses[call] = _claude_use(typed[1], call, task, time, request)._replace(is_guess=True, turn=turn)
    return iter(uses.values())


def _claude_use(name: str, call: str, task: str | None, time: str | None, request: str | None) -> Use:
    return Use(name, "invoked", key_of("claude-code", call), task, time, request=request, is_folder_name=True)


def _prompt(content: object) -> str:
    texts = [content] if isinstance(content, str) else [text_in([block]) for block in objects(content)]
    return " ".join(text for text in texts if not _NOT_TYPED.match(text)).strip()


def gemini_uses(records: Iterable[Record]) -> Iterator[Use]:
    """The uses in a Gemini CLI transcript. A call's last record counts, and a rewind undoes no use."""
    uses: dict[str, Use | None] = {}
    task = request = None
    for record in records:
        header = member(record, "$set") or record
        task = task or identifier(header.get("sessionId"))
        for message in (record, *objects(header.get("messages"))):
            if message.get("type") == "user":
                request = text_in(message.get("displayContent") or message.get("content")) or request
            for call in objects(message.get("toolCalls")):
                if call.get("name") == "activate_skill" and (name := identifier(member(call, "args").get("name"))):
                    time = utc_time(call.get("timestamp") or message.get("timestamp"))
                    key = key_of("gemini-cli", message.get("id"), call.get("id"), name)
                    use = Use(name, "invoked", key, task, time, request=request)
                    uses[key] = use if call.get("status") == "success" else None
    return filter(None, uses.values())


def text_in(content: object) -> str:
    """A message's text, which is written as it is or as a list of parts."""
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in objects(content) if isinstance(part.get("text"), str))


def member(record: Record, key: str) -> Record:
    return value if isinstance(value := record.get(key), dict) else {}


def objects(value: object) -> list[Record]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def identifier(value: object) -> str | None:
    """The value if it is an identifier, else None: long text or text with spaces could be what somebody typed."""
    is_id = isinstance(value, str) and len(value) <= _MAX_ID_LENGTH and len(value.split()) == 1
    return str(value).strip() if is_id else None
