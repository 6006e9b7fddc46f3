"""Opens a file at a line in the user's editor."""

import os
import shlex
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported

from skilllog.engine.printing import printable

_TAKE_GOTO = {"code", "code-insiders", "codium", "cursor", "windsurf"}
_TAKE_COLON = {"subl", "zed", "hx", "helix"}


def editor_command(editor: str, file: Path, line: int) -> list[str]:
    """The command that opens a file at a line. The path is made absolute, so that it never reads as an option."""
    words, path = shlex.split(editor, posix=os.name != "nt"), file.absolute()
    name = Path(words[0]).stem.lower()
    if name in _TAKE_GOTO:
        return [*words, "--goto", f"{path}:{line}"]
    return [*words, f"{path}:{line}"] if name in _TAKE_COLON else [*words, f"+{line}", str(path)]


def open_in_editor(app: App[Any], file: Path, line: int) -> None:
    editor = os.environ.get("EDITOR", "").strip() or os.environ.get("VISUAL", "").strip()
    problem = "" if editor else f"Set $EDITOR to open {file}:{line}"
    with ExitStack() as stack:
        if editor:
            with suppress(SuspendNotSupported):
                stack.enter_context(app.suspend())
            try:  # inside the block, since Textual does not resume after an exception
                subprocess.run(editor_command(editor, file, line), check=False)
            except (OSError, ValueError) as fault:
                problem = f"$EDITOR is `{editor}`, which cannot be run: {getattr(fault, 'strerror', fault)}"
    if problem:
        app.notify(printable(problem), severity="warning", markup=False)
