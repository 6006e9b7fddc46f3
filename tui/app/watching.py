"""Tells the app when the library's files have changed."""

import threading
from pathlib import Path

from textual.message import Message
from textual.message_pump import MessagePump

from skilllog import BadInput, Library
from skilllog.operations import wait_for_changes

_CLOSING_SECONDS = 2


class FilesChanged(Message):
    def __init__(self, paths: set[Path]) -> None:
        super().__init__()
        self.paths = paths


class WatchFailed(Message):
    def __init__(self, reason: str) -> None:
        super().__init__()
        self.reason = reason


class FileWatch:
    """Posts a message when files change, from a thread of its own: it never ends, so it is no Textual worker."""

    def __init__(self, library: Library, listener: MessagePump) -> None:
        self._library, self._listener = library, listener
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stop.set()
        self._thread.join(_CLOSING_SECONDS)

    def _watch(self) -> None:
        try:
            for paths in wait_for_changes(lambda: self._library.session, self._stop):
                self._listener.post_message(FilesChanged(paths))
        except BadInput as fault:
            self._listener.post_message(WatchFailed(str(fault)))
