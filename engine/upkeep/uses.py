"""One use of a skill, as any record of usage tells it."""

from datetime import UTC, datetime
from hashlib import blake2b
from typing import NamedTuple


class Use(NamedTuple):
    """One use of a skill. `key` is the same wherever it is read again. With `is_guess`, the name may be no skill's.

    `folder` is where the client read the skill. With `is_folder_name`, the name is that of the skill's folder.
    `bare_key` is the key without the request, under which the log may have the use already.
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


def key_of(*parts: object) -> str:
    return blake2b(ascii(parts).encode(), digest_size=10).hexdigest()


def utc_time(written: object) -> str | None:
    """Converts an ISO 8601 time to UTC, which is assumed where it names no zone. None if it is no time."""
    try:
        moment = datetime.fromisoformat(written.strip()) if isinstance(written, str) else None
        return f"{moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" if moment else None
    except (ValueError, OverflowError):
        return None
