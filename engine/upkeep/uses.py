"""One use of a skill, as any record of usage tells it."""

from datetime import UTC, datetime
from hashlib import blake2b
from typing import NamedTuple


class Use(NamedTuple):
    """One use of a skill. `key` is the same wherever it is read again. With `is_guess`, the name may be no skill's."""

    skill: str
    outcome: str
    key: str
    task: str | None = None
    time: str | None = None
    trace: str | None = None
    is_guess: bool = False


def key_of(*parts: object) -> str:
    return blake2b(ascii(parts).encode(), digest_size=10).hexdigest()


def utc_time(written: object) -> str | None:
    """Converts an ISO 8601 time to UTC, which is assumed where it names no zone. None if it is no time."""
    try:
        moment = datetime.fromisoformat(written.strip()) if isinstance(written, str) else None
        return f"{moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" if moment else None
    except (ValueError, OverflowError):
        return None
