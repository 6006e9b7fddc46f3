"""Text that stands for a path, a date or a version. Paths have `/` between their parts, and `""` is the top."""

import posixpath
import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

_DATE = r"([0-9]{4}-[0-9]{2}-[0-9]{2})([T ][0-9].*)?"
_VERSION = r"v?([0-9]{1,20}(?:\.[0-9]{1,20}){0,2})(?:-([0-9A-Za-z.-]{1,200}))?(?:\+[0-9A-Za-z.-]+)?"


def join_path(*parts: str) -> str:
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def dirname(path: str) -> str:
    return posixpath.dirname(path.rstrip("/") or path)


def basename(path: str) -> str:
    return posixpath.basename(path.rstrip("/"))


def stem(path: str) -> str:
    return posixpath.splitext(basename(path))[0]


def extension(path: str) -> str:
    return posixpath.splitext(basename(path))[1]


def relative_path(path: str, folder: str) -> str | None:
    """The way from a folder to a path. There is none where it would have to name a folder above the top."""
    if path.startswith("/") != folder.startswith("/"):
        return None
    down, up = ([part for part in join_path(each).split("/") if part] for each in (path, folder))
    while down and up and down[0] == up[0]:
        del down[0], up[0]
    return None if ".." in up else "/".join([".."] * len(up) + down)


def inside(path: str, folder: str) -> bool:
    return (relative_path(path, folder) or "").partition("/")[0] not in ("", "..")


def today() -> str:
    return datetime.now(UTC).date().isoformat()


def days_between(start: str, end: str) -> float | None:
    first, last = _date(start), _date(end)
    return float((last - first).days) if first and last else None


def add_days(start: str, days: float) -> str | None:
    with suppress(OverflowError):
        if (first := _date(start)) and days == int(days):
            return (first + timedelta(days)).isoformat()
    return None


def _date(text: str) -> date | None:
    with suppress(ValueError):
        if found := re.fullmatch(_DATE, text.strip()):
            return date.fromisoformat(found[1])
    return None


def semver(version: str) -> str | None:
    """A text that sorts as Semantic Versioning 2.0.0 orders versions."""
    if not (found := re.fullmatch(_VERSION, version.strip())):
        return None
    release = ".".join(map(_sortable, [*found[1].split("."), "0", "0"][:3]))
    if not found[2]:
        return f"{release}~"
    # By code point, a space comes before `#`, and that before all that a name may hold.
    names = (f"#{_sortable(name)}" if name.isdigit() else name for name in found[2].split("."))
    return f"{release}-{' '.join(names)}"


def _sortable(digits: str) -> str:
    """A number after a letter for its length, so that 9 comes before 10."""
    digits = digits.lstrip("0") or "0"
    return chr(ord("a") + len(digits) - 1) + digits
