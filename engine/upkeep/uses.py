"""One use of a skill, as any record of usage tells it."""

from datetime import UTC, datetime
from hashlib import blake2b
from typing import NamedTuple


class Use(NamedTuple):
    """`key` is the same wherever this use is read again. With `is_guess`, the name may well be no skill's."""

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
    """From ISO 8601, taken for UTC where it names no zone."""
    try:
        moment = datetime.fromisoformat(written.strip()) if isinstance(written, str) else None
        return f"{moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" if moment else None
    except (ValueError, OverflowError):
        return None
