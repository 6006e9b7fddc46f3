"""Tells when a library's files have changed, from the system's notifications and without walking them."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from skilllog.dsl import BadInput
from skilllog.engine.log import DEFAULT_LOG
from skilllog.engine.repository import SKIPPED_FOLDERS
from skilllog.engine.workspace import Session

_NOT_READ = SKIPPED_FOLDERS | {".venv", DEFAULT_LOG.parts[0]}
_SCRATCH_ENDINGS = ("~", ".swp", ".swx", ".tmp")
_POLL_MILLISECONDS = 500


def wait_for_changes(current: Callable[[], Session], stop: threading.Event) -> Iterator[set[Path]]:
    """Yields the paths of each change that is worth a reload, which an editor's scratch file is not.

    The few files above the roots are polled, since watching their folder would take in the whole repository.
    """
    told: Mapping[Path, object] = {}
    for batch in _watch(current(), stop_event=stop, rust_timeout=_POLL_MILLISECONDS):
        above = current().rules.files.changed_above()
        is_new, told = bool(above) and above != told, above
        if is_new or not all(path.name in _NOT_READ or path.name.endswith(_SCRATCH_ENDINGS) for path in batch):
            yield batch


class Watcher:
    """Polls for the changes made since it was created, for a server that asks before each request."""

    def __init__(self, session: Session) -> None:
        self._roots = session.options.roots
        self._places = self._places_now()
        self._batches = _watch(session, step=1, rust_timeout=1)
        self.changed()

    def changed(self) -> set[Path]:
        """The paths changed since the last call, or the roots where one was replaced or now links elsewhere."""
        return next(self._batches, set()) if self._places_now() == self._places else set(self._roots)

    def _places_now(self) -> list[tuple[str, int]] | None:
        with suppress(OSError):
            return [(os.path.realpath(root), root.stat().st_ino) for root in self._roots]
        return None


def _watch(session: Session, **options: Any) -> Iterator[set[Path]]:
    import watchfiles

    roots = [root.resolve() for root in session.options.roots]
    # Editors replace a file, so it is its folder that must be watched.
    named = [path if path.is_dir() else path.parent for path in map(Path.resolve, session.options.rules)]
    outer = {folder for folder in named if not any(folder.is_relative_to(root) for root in roots)}
    log = os.path.realpath(session.options.store) if session.options.store else None

    def matters(_: object, name: str) -> bool:
        path = Path(name)
        if log and name in (log, f"{log}-journal"):
            return False
        if root := next((root for root in sorted(roots, reverse=True) if path.is_relative_to(root)), None):
            return _NOT_READ.isdisjoint(path.relative_to(root).parts[:-1])
        return path.suffix.lower() in (".skl", ".csv", ".tsv")

    options |= {"watch_filter": matters, "ignore_permission_denied": True, "yield_on_timeout": True}
    try:
        for batch in watchfiles.watch(*roots, *outer, **options):
            yield {Path(name) for _, name in batch}
    except (OSError, RuntimeError) as fault:
        raise BadInput(f"the files cannot be watched for changes: {fault}") from None
