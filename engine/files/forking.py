"""Shares work among forked processes, which need no copy of the library, where forking is safe."""

import operator
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from typing import Any, BinaryIO, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_MAX_PROCESSES = 8
_PIPE_BYTES = 4096  # what any pipe holds


def usable_cores() -> int:
    """How many processes to use: 1 where a fork could inherit another thread's lock, or is not supported well."""
    others = [each for each in threading.enumerate() if each is not threading.current_thread()]
    # The thread that draws progress locks only standard error, which no forked process writes to.
    if sys.platform == "linux" and all(each.name == "skilllog-progress" for each in others):
        return min(len(os.sched_getaffinity(0)), _MAX_PROCESSES)
    return 1


def partition_work(items: list[Item], most: int) -> list[list[Item]]:
    """The items, dealt out to as many processes as can be used, but no more than `most`."""
    count = max(1, min(usable_cores(), most))
    return [items[first::count] for first in range(count)]


def map_forked(work: Callable[[Item], Result], shares: Sequence[Item]) -> list[Result]:
    """Maps `work` over the shares, a process for each. The first runs here, and so does any whose process fails."""
    with ExitStack() as children:
        pipes: dict[int, BinaryIO] = {}
        with suppress(OSError):
            for number in range(1, len(shares)):
                pipes[number] = _fork(work, shares[number], children)
        return [_received(pipes.get(number), work, share) for number, share in enumerate(shares)]


@contextmanager
def forked(work: Callable[[], Result]) -> Iterator[Callable[[], Result | None] | None]:
    """Does work in another process, which ends with the block. Gives None where there is no core or fork for it.

    Otherwise it gives a function that waits for the result, which is None if the work failed. Any thread may call it.
    """
    with ExitStack() as child:
        pipe = None
        with suppress(OSError):
            # A copy of its own, since closing a file waits for the thread that is reading it.
            pipe = os.fdopen(os.dup(_fork(operator.call, work, child).fileno()), "rb") if usable_cores() > 1 else None

        def result() -> Result | None:
            with pipe or nullcontext():
                return _received(pipe, lambda _: None, None)

        yield result if pipe else None


def side_by_side(*jobs: Callable[[], Any]) -> list[Any]:
    """Runs the jobs at once where it can, and gives their results. Only the first is sure to run in this process."""
    return map_forked(operator.call, jobs) if usable_cores() > 1 else [job() for job in jobs]


@contextmanager
def tickets(count: int) -> Iterator[Callable[[], bool]]:
    """Gives a function that is true `count` times in all, whichever of the forked processes call it."""
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb", buffering=0) as reader:
        with os.fdopen(writing, "wb") as writer:
            writer.write(bytes(min(count, _PIPE_BYTES)))
        yield lambda: bool(reader.read(1))


def _fork(work: Callable[[Item], Result], share: Item, children: ExitStack) -> BinaryIO:
    """Starts a process, and gives the pipe on which its result comes. multiprocessing costs more to import."""
    reading, writing = os.pipe()
    reader = children.enter_context(os.fdopen(reading, "rb"))
    with os.fdopen(writing, "wb") as writer:
        if not (child := os.fork()):
            try:
                reader.close()  # or it would wait for ever to write, should the parent be killed
                os.environ["OPENBLAS_NUM_THREADS"] = "1"  # or numpy's import starts threads that spin on every core
                pickle.dump(work(share), writer)
                writer.flush()
            finally:
                os._exit(0)  # the parent meets the same fault, and reports it
    children.callback(_end, child)
    return reader


def _end(child: int) -> None:
    with suppress(ChildProcessError, ProcessLookupError):  # a host program may reap its children itself
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)


def _received(pipe: BinaryIO | None, work: Callable[[Item], Result], share: Item) -> Result:
    if pipe:
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            result: Result = pickle.load(pipe)
            return result
    return work(share)
