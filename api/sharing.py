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
        if not isinstance(log := self._session.log, logs.PostgresLog):
            raise BadInput("only a PostgreSQL store is synced; name one with --store")
        with self._session.current():
            log.sync()

    def why_out_of_sync(self) -> str | None:
        """Why the store would refuse edits from here, or None if it would take them."""
        with self._session.current():
            return ws.why_out_of_sync(self._session.log)

    def why_no_log(self) -> str | None:
        """Says so where `store` names a file that is not there, which reads as an empty log until a write makes it."""
        store = self._session.options.store
        if store and "://" not in store and not os.path.lexists(os.path.expanduser(store)):  # noqa: PTH111
            return f"there is no log {store}"
        return None

    def copy_log(self, to: PathLike) -> int:
        """Copies the whole log to another file or PostgreSQL URL, and gives how many entries were new there."""
        session = self._session
        self.require_skills()
        with session.current():
            return ws.copy_log(session.rebased_log, session.open_log(os.fspath(to)))
