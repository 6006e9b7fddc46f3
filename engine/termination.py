"""Makes SIGTERM, which is how CI ends a job, leave no temporary files."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def cleaning_up_on_sigterm() -> Iterator[None]:
    """Lets `finally` blocks run before SIGTERM ends the process. A program's own handler is left in place."""
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    received = []

    def stop(number: int, frame: object) -> None:
        received.append(number)
        raise SystemExit(128 + number)

    signal.signal(signal.SIGTERM, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if received:
            signal.raise_signal(signal.SIGTERM)
