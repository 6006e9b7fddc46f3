"""Shares work among forked processes, which need no copy of the library, where forking is safe."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Share = TypeVar("Share")
Result = TypeVar("Result")

_MOST_PROCESSES = 8


def usable_cores() -> int:
    """1 where a fork could inherit a lock that another thread holds, or is not supported well."""
    if sys.platform == "linux" and threading.active_count() == 1:
        return min(len(os.sched_getaffinity(0)), _MOST_PROCESSES)
    return 1


def map_forked(work: Callable[[Share], Result], shares: Sequence[Share]) -> list[Result]:
    """The first share is done in this process, and so is any whose process fails."""
    import multiprocessing

    def send(share: Share, pipe: "Connection") -> None:
        with suppress(BaseException):  # the parent meets the same fault, and reports it
            pipe.send(work(share))

    context, children, pipes = multiprocessing.get_context("fork"), [], {}
    try:
        # A daemon may have no children, and says so by an assertion.
        with suppress(OSError, AssertionError):
            for number in range(1, len(shares)):
                pipes[number], writer = context.Pipe(duplex=False)
                with writer:
                    child = context.Process(target=send, args=(shares[number], writer), daemon=True)
                    child.start()
                children.append(child)
        return [_received(pipes.get(number), work, share) for number, share in enumerate(shares)]
    finally:
        for child in children:
            child.kill()
            child.join()
        for pipe in pipes.values():
            pipe.close()


def _received(pipe: "Connection | None", work: Callable[[Share], Result], share: Share) -> Result:
    if pipe:
        with suppress(EOFError, OSError):
            result: Result = pipe.recv()
            return result
    return work(share)
