"""Keeping one log for many hosts."""

from __future__ import annotations

import os

from skilllog.dsl import BadInput
from skilllog.engine import log as logs, workspace as ws

from .base import LibraryBase, PathLike


class Sharing(LibraryBase):
    def sync(self) -> None:
        """Makes these skills and rules the ones that a PostgreSQL store takes edits from."""
        self.require_skills()
        if not isinstance(log := self._workspace.log, logs.PostgresLog):
            raise BadInput("only a PostgreSQL store is synced; name one with --store")
        with self._workspace.current():
            log.sync()

    def why_out_of_sync(self) -> str | None:
        """Why the store would refuse edits from here, or None if it would take them."""
        with self._workspace.current():
            return ws.why_out_of_sync(self._workspace.log)

    def why_no_log(self) -> str | None:
        """Says so where `store` names a file that is not there, which reads as an empty log until a write makes it."""
        store = self._workspace.options.store
        if store and "://" not in store and not os.path.lexists(os.path.expanduser(store)):  # noqa: PTH111
            return f"there is no log {store}"
        return None

    def copy_log(self, to: PathLike) -> int:
        """Copies the whole log to another file or PostgreSQL URL, and gives how many entries were new there."""
        workspace = self._workspace
        self.require_skills()
        with workspace.current():
            return ws.copy_log(workspace.rebased_log, workspace.open_log(os.fspath(to)))
