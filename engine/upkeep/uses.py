"""One use of a skill, and the plain record of them: JSON Lines of `{"task", "skill", "ok"}`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from hashlib import blake2b
from typing import Any, NamedTuple

from skilllog.dsl import BadInput, did_you_mean

from ..edits import Evidence, request_text

_OUTCOMES = {"true": "ok", "1": "ok", "false": "failed", "0": "failed", "none": "invoked"}
_MISTAKEN_FOR_OK = ("success", "succeeded", "outcome", "status", "result", "passed", "failed")
_KEYS = frozenset({"skill", "ok", "task", "time", "timestamp", "trace", "id", "request"})
_MAX_KEYS_NAMED = 5


class Use(NamedTuple):
    """One use of a skill. `key` is the same wherever it is read again. With `is_guess`, the name may be no skill's.

    `folder` is where the client read the skill. With `is_folder_name`, the name is that of the skill's folder.
    `bare_key` is the key without the request, under which the log may have the use already. `client` is set for a
    use that its hook saw, and `turn` is the task under which a hook would have logged a transcript's use.
    """

    skill: str
    outcome: str
    key: str
    task: str | None = None
    time: str | None = None
    trace: str | None = None
    is_guess: bool = False
    request: str | None = None
    folder: str | None = None
    is_folder_name: bool = False
    bare_key: str | None = None
    client: str | None = None
    turn: str | None = None


def key_of(*parts: object) -> str:
    return blake2b(ascii(parts).encode(), digest_size=10).hexdigest()


def utc_time(written: object) -> str | None:
    """Converts an ISO 8601 time to UTC, which is assumed where it names no zone. None if it is no time."""
    try:
        moment = datetime.fromisoformat(written.strip()) if isinstance(written, str) else None
        return f"{moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" if moment else None
    except (ValueError, OverflowError):
        return None


def is_jsonl_run(record: dict[str, Any]) -> bool:
    return "skill" in _by_key(record)


def jsonl_uses(records: Iterable[tuple[int, dict[str, Any]]], file: str, notes: list[str]) -> Iterator[Use]:
    """Reads one use from each line. Equal lines are told apart by order, so a grown file gives only its new lines."""
    seen: Counter[str] = Counter()
    unread: set[str] = set()
    for line, written in records:
        record = _by_key(written)
        try:
            use = _use(record)
        except BadInput as fault:
            raise BadInput(f"{file}:{line}: {fault}; nothing was imported") from None
        unread |= record.keys() - _KEYS
        has_id = record.get("id") not in (None, "")
        keys = [use.key, key_of(use.key, use.request)] if use.request and not has_id else [use.key]
        seen.update(keys)
        keys = keys if has_id else [key_of(key, seen[key]) for key in keys]
        yield use._replace(key=keys[-1], bare_key=keys[0])
    if unread:  # one of them may be the outcome or the time, by another name
        named = ", ".join(f"`{key}`" for key in sorted(unread)[:_MAX_KEYS_NAMED])
        more = " and more" * (len(unread) > _MAX_KEYS_NAMED)
        known = "`skill`, `ok`, `request`, `task`, `time`, `trace` and `id`"
        notes.append(f"{file}: passed over {named}{more}; a run has {known}")


def hook_use(record: dict[str, Any]) -> Use:
    """A use as a hook has left it: a plain record, with the client and the folder where that read the skill."""
    client, folder = str(record.get("client")), str(record.get("folder") or "")
    return _use(record)._replace(client=client, folder=folder, is_folder_name=bool(record.get("is_folder_name")))


def _use(record: dict[str, Any]) -> Use:
    skill, task, trace = record.get("skill"), record.get("task"), record.get("trace")
    if not isinstance(skill, str) or not skill.strip():
        hint = did_you_mean("skill", record.keys() - {"skill"})
        raise BadInput("`skill` must be a skill's name" + (f"; {hint}" if hint else ""))
    if "ok" not in record and (other := next((key for key in _MISTAKEN_FOR_OK if key in record), None)):
        raise BadInput(f"the outcome goes under `ok`, as true or false, and not under `{other}`")
    if not (outcome := _OUTCOMES.get(str(record.get("ok")).strip().lower())):
        raise BadInput("`ok` must be true, false, or null where nobody saw how the run ended")
    written = record.get("timestamp") if record.get("time") in (None, "") else record["time"]
    if not (time := utc_time(written)) and written not in (None, ""):
        raise BadInput("`time` must be in ISO 8601, as in 2026-01-31T09:30:00Z")
    task = str(task) if isinstance(task, int) else task
    Evidence(task=task, trace=trace)  # raises where either is not text, or too long
    skill = skill.strip()
    key = key_of(record.get("id"), skill, outcome, task, time, trace)
    return Use(skill, outcome, key, task, time, trace, request=request_text(record.get("request")))


def _by_key(record: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in record.items()}
