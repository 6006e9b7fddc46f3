"""The user's cache folder: bytes kept under a key made from the content that they were computed from.

Nothing here raises because of the disk. What is lost, corrupt, locked or cannot be written is simply not there.
"""

import hashlib
import os
import sqlite3
import sys
import time
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from .forking import map_forked, partition_work

DEFAULT_MAX_BYTES = 256 * 2**20

_CODE = ("skilllog.engine", "skilllog.dsl", "skilllog.rules")
_LIBRARIES = ("yaml", "pyromark", "duckdb", "igraph", "re2", "pathspec")
_CHARACTERS_PER_PROCESS = 200_000
_LOCK_WAIT_SECONDS = 2.0
# Noting every use would turn each read into a write.
_USE_RESOLUTION_SECONDS = 3600
_KEYS_PER_STATEMENT = 500
_ROW_OVERHEAD_BYTES = 384
# A full cache is cut to this share, or each later write would have to cut it again.
_SHARE_KEPT = 0.8
_LOCKED_OR_UNWRITABLE = ("BUSY", "LOCKED", "READONLY", "CANTOPEN", "FULL", "IOERR", "PERM", "TOOBIG")

# `used` lies apart from the value, since SQLite rewrites a whole row to change one column.
_SCHEMA = """
PRAGMA synchronous = OFF;
PRAGMA foreign_keys = ON;
CREATE TABLE IF NOT EXISTS uses (key TEXT PRIMARY KEY, used REAL NOT NULL, size INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY REFERENCES uses ON DELETE CASCADE, checksum, value BLOB);
"""
_FILE_SIZE = (
    "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
)
_TOTAL_SIZE = "SELECT sum(size) FROM uses"
_EVICT = """
DELETE FROM uses WHERE key IN (
    SELECT key FROM (SELECT key, sum(size) OVER (ORDER BY used DESC, key) AS total FROM uses) WHERE total > ?
)
"""


def cache_folder() -> Path:
    """Where caches live. It may not exist yet."""
    override = os.environ.get("SKILLLOG_CACHE_DIR")
    if override:
        return Path(override).expanduser()
    import platformdirs

    return platformdirs.user_cache_path("skilllog", appauthor=False)


def content_key(*parts: str | bytes) -> str:
    """Hashes the parts to a key. Pass all that the value depends on, the version of the code included."""
    digest = hashlib.sha256()
    for part in parts:
        data = part.encode("utf-8", "surrogatepass") if isinstance(part, str) else part
        digest.update(len(data).to_bytes(8, "little"))
        digest.update(data)
    return digest.hexdigest()[:32]


@cache
def code_version() -> str:
    """A key for the code that reads and checks a library. An upgrade or an edit gives its files new times."""
    files = [spec.origin for name in _LIBRARIES if (spec := find_spec(name)) and spec.origin]
    for top in (top for name in _CODE for top in import_module(name).__path__):
        for folder, inner, names in os.walk(top):
            inner[:] = [name for name in inner if name != "__pycache__"]
            files += [f"{folder}/{name}" for name in names if name.endswith((".py", ".skl", ".json"))]
    statuses = ((file, os.stat(file)) for file in sorted(files))  # noqa: PTH116 - pathlib would triple the cost
    return content_key(sys.version, repr([(file, each.st_size, each.st_mtime_ns) for file, each in statuses]))


def cached_map(name: str, compute: Callable[[str], bytes], texts: Collection[str]) -> dict[str, bytes]:
    """What a pure function gives for each text: from the cache where it can, and on several cores where that pays."""

    def compute_all(share: list[str]) -> dict[str, bytes]:
        return {keys[text]: compute(text) for text in share}

    if not texts:
        return {}
    store, version = Cache("documents"), code_version()
    keys = {text: content_key(version, name, text) for text in texts}
    saved = store.get_many(keys.values())
    # By length, so that the shares are even.
    unread = sorted((text for text, key in keys.items() if key not in saved), key=len)
    shares = partition_work(unread, sum(map(len, unread)) // _CHARACTERS_PER_PROCESS)
    fresh = {key: value for found in map_forked(compute_all, shares) for key, value in found.items()}
    store.put_many(fresh)
    saved |= fresh
    return {text: saved[key] for text, key in keys.items()}


class Cache:
    """One named SQLite file, which threads and processes may share. Past `max_bytes`, the longest unused entries go."""

    def __init__(self, name: str, max_bytes: int = DEFAULT_MAX_BYTES) -> None:
        self.path = cache_folder() / f"{name}.sqlite"
        self._max_bytes = max_bytes

    def get(self, key: str) -> bytes | None:
        return self.get_many([key]).get(key)

    def put(self, key: str, value: bytes) -> None:
        self.put_many({key: value})

    def get_many(self, keys: Iterable[str]) -> dict[str, bytes]:
        """The entries that are there and whole."""
        wanted, now = list(keys), time.time()
        found: dict[str, bytes] = {}
        with self._ignoring_disk_errors(), closing(self._connect()) as database, database:
            stale = []
            for start in range(0, len(wanted), _KEYS_PER_STATEMENT):
                some = wanted[start : start + _KEYS_PER_STATEMENT]
                marks = ",".join("?" * len(some))
                query = f"SELECT key, checksum, value, used FROM entries JOIN uses USING (key) WHERE key IN ({marks})"
                for key, checksum, value, used in database.execute(query, some):
                    if isinstance(value, bytes) and checksum == _checksum(key, value):
                        found[key] = value
                        if not isinstance(used, float) or now - used > _USE_RESOLUTION_SECONDS:
                            stale.append((now, key))
            if stale:
                database.executemany("UPDATE uses SET used = ? WHERE key = ?", stale)
        return found

    def put_many(self, entries: Mapping[str, bytes]) -> None:
        """Writes all of the entries or none. One that is larger than the whole cache is left out."""
        sizes = {key: len(value) + _ROW_OVERHEAD_BYTES for key, value in entries.items()}
        keys, now = [key for key, size in sizes.items() if size <= self._max_bytes], time.time()
        if not keys:
            return
        with self._ignoring_disk_errors(), closing(self._connect()) as database, database:
            database.executemany("REPLACE INTO uses VALUES (?, ?, ?)", [(key, now, sizes[key]) for key in keys])
            rows = [(key, _checksum(key, entries[key]), entries[key]) for key in keys]
            database.executemany("REPLACE INTO entries VALUES (?, ?, ?)", rows)
            # Adding the sizes up reads every row, which a write of one entry must not cost while there is room.
            if all(database.execute(size).fetchone()[0] > self._max_bytes for size in (_FILE_SIZE, _TOTAL_SIZE)):
                database.execute(_EVICT, [max(_SHARE_KEPT * self._max_bytes, *(sizes[key] for key in keys))])

    def _connect(self) -> sqlite3.Connection:
        # The cache holds the text of private skills.
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        database = sqlite3.connect(self.path, timeout=_LOCK_WAIT_SECONDS)
        try:
            database.executescript(_SCHEMA)
        except BaseException:
            database.close()
            raise
        return database

    @contextmanager
    def _ignoring_disk_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError:
            pass
        except (sqlite3.Error, UnicodeDecodeError) as error:
            reason = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")
            if not reason.startswith(_LOCKED_OR_UNWRITABLE):
                with suppress(OSError):
                    self.path.unlink()


def _checksum(key: str, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key.encode()))
