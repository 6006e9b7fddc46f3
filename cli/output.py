"""Writes a command's output: data to standard output, and all else to standard error."""

import shutil
import sys
from typing import TYPE_CHECKING

from skilllog.engine.printing import printable
from skilllog.render import ProgressLine

if TYPE_CHECKING:
    from skilllog.render import Lines

PROGRESS = ProgressLine()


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
