"""A command's streams: data goes to standard output, all else to standard error, and `--batch` reads the input."""

import json
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from skilllog import BadInput, to_json
from skilllog.engine.printing import printable
from skilllog.render import ProgressLine

if TYPE_CHECKING:
    from skilllog.render import Lines


PROGRESS = ProgressLine()


MAX_REQUEST_BYTES = 1_000_000
TOO_LARGE = f"the request is over the size limit of {MAX_REQUEST_BYTES:,} bytes"


def show(lines: "Lines") -> None:
    PROGRESS.clear()
    if sys.stdout.isatty():
        from rich.console import Console

        console = Console(soft_wrap=True)
        for line in lines:
            console.print(line)
    else:
        sys.stdout.writelines(f"{line.plain}\n" for line in lines)
    sys.stdout.flush()


def write(text: str) -> None:
    """Writes to standard output as is, so the text must be safe for a terminal already."""
    PROGRESS.clear()
    sys.stdout.write(text)
    sys.stdout.flush()


def tell(message: str | None) -> None:
    """Writes a message, if there is one, to standard error."""
    if message is not None:
        PROGRESS.clear()
        print(printable(message, keep="\n"), file=sys.stderr)


def terminal_width() -> int | None:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def answer_batch(answer: Callable[[dict[str, Any]], object], empty: Mapping[str, object]) -> None:
    """Answers each request on standard input. A failed one gets `empty` and an `error`, so answers stay in step."""
    for line in _lines():
        try:
            result = answer(_request(line))
        except BadInput as fault:
            result = {**empty, "error": str(fault)}
        write(to_json(result) + "\n")


def _lines() -> Iterator[bytes]:
    """The lines of standard input that are not empty. Of one over the limit, only the start is kept."""
    while line := sys.stdin.buffer.readline(MAX_REQUEST_BYTES + 1):
        rest = line
        while len(rest) > MAX_REQUEST_BYTES and not rest.endswith(b"\n"):
            rest = sys.stdin.buffer.readline(MAX_REQUEST_BYTES + 1)
        if line.strip():
            yield line


def _request(line: bytes) -> dict[str, Any]:
    if len(line) > MAX_REQUEST_BYTES:
        raise BadInput(TOO_LARGE)
    try:
        request = json.loads(line.decode("utf-8-sig"))
    except RecursionError:
        raise BadInput("the request is over the reader's nesting limit") from None
    except ValueError as fault:
        raise BadInput(f"the request is not JSON in UTF-8: {fault}") from None
    if not isinstance(request, dict):
        raise BadInput("a request is a JSON object")
    return request
