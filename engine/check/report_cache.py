"""Keeps a check's report in the user's cache, under a key made of all that it depends on."""

from __future__ import annotations

import os
import pickle
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from skilllog import dsl

from .. import repository
from ..files.cache import Cache, code_version, content_key
from ..files.forking import side_by_side, usable_cores
from ..repository import ListingCache, Listings
from ..repository.contents import Contents, stamp_of
from ..workspace import Session, Snapshot
from .findings import Report, check, file_policies_above
from .prefetching import warm_up

_CACHE_BYTES = 128 * 2**20
# The coarsest times that a disk keeps. A file that is written twice within this may keep its stamp.
_TIMESTAMP_NANOSECONDS = 2 * 10**9


def cached_check(session: Session, only: Sequence[dsl.Invariant] | None = None) -> Report:
    """Checks the library, or gives the last report where nothing that it depends on has changed.

    A library that is already in memory is checked as it was read, whatever the disk holds now.
    """
    if not _can_cache(session):
        with session.current():
            return check(session, only)
    cache, context = Cache("checks", _CACHE_BYTES), _context_key(session)
    # One entry for each question, so that a library under edit does not fill the cache.
    key = content_key(code_version(), *_request_parts(session, only))
    snapshot, started = session.snapshot, time.time_ns()
    if (saved := cache.get(key)) and (report := _restored(saved, context, snapshot)):
        snapshot.forget()
        return report
    state = context + snapshot.digest()
    warm_up(session)
    with session.current():
        report = check(session, only, may_fork=True)
        if context == _context_key(session):
            cache.put(key, _saved(report, state, session.graph.layout, started))
    return report


def _can_cache(session: Session) -> bool:
    if session.rules.unsaved or session.snapshot.is_parsed or "://" in (session.options.store or ""):
        return False
    if session.rules.are_bundled:
        return True
    program = session.program
    if file_policies_above(session, program.invariants):  # the key knows nothing of the files that they read
        return False
    by_model = program.downstream([program.bundled("similarity").id])
    return not any(invariant.relation.id in by_model for invariant in program.invariants)


def _request_parts(session: Session, only: Sequence[dsl.Invariant] | None) -> Iterator[str]:
    options = session.options
    yield repr([(root.as_posix(), os.path.realpath(root)) for root in options.roots])
    yield repr((Path.cwd(), os.path.expanduser("~"), options.rules, options.params, options.store, options.at))  # noqa: PTH111
    yield repr((options.engine, options.limits, only if only is None else [each.relation.id for each in only]))


def _context_key(session: Session) -> str:
    """A key for all that a check depends on but the skills' own files."""
    own = None if session.rules.are_bundled else session.rules.compiled  # the packs are part of the code's version
    tables = [session.rules.files.table(each) for each in (own.program.relations.values() if own else ()) if each.table]
    return content_key(
        repr((session.config, [(table.name, table.rows.lines) for table in tables])),
        *(part for source in (own.sources if own else ()) for part in (source.name, source.fingerprint)),
        *(entry.to_json() for entry in session.log.entries_from(1)),
        code_version(),
    )


def _listing(listed: Listings) -> str:
    return content_key(repr(listed))


def _saved(report: Report, state: str, layout: repository.Layout, started: int) -> bytes:
    listed, before = layout.folders.listed, started - _TIMESTAMP_NANOSECONDS
    seen = [
        (question, path, answer, stamp_of(path, before) if question == "hash" else None)
        for (question, path), answer in layout.contents.seen.items()
    ]
    return pickle.dumps((state, list(listed), _listing(listed), seen, report))


def _restored(saved: bytes, context: str, snapshot: Snapshot) -> Report | None:
    state, folders, listing, seen, report = pickle.loads(saved)

    def has_same_folders() -> bool:
        disk = ListingCache(snapshot.inventory.found.listings)
        return bool(
            state == context + snapshot.digest() and listing == _listing({e: disk.names_in(e) for e in folders})
        )

    def has_same_files() -> bool:
        probe = Contents().probe
        return all(
            (stamp and stamp == stamp_of(path)) or probe(asked, path) == answer for asked, path, answer, stamp in seen
        )

    # On one core, a change that the walk finds spares reading the files again.
    tests = has_same_folders, has_same_files
    is_unchanged = all(side_by_side(*tests) if usable_cores() > 1 else (test() for test in tests))
    return report if is_unchanged else None
