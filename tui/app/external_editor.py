"""Opens a file at a line: in the user's editor or, where none is set, in a dialog."""

import os
import shlex
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported
from textual.widgets import TextArea

from skilllog import BadInput
from skilllog.engine.files import read_text
from skilllog.engine.printing import printable

from .dialogs.dialog import Dialog

_TAKE_GOTO = {"code", "code-insiders", "codium", "cursor", "windsurf"}
_TAKE_COLON = {"subl", "zed", "hx", "helix"}
_MAX_SHOWN_MEBIBYTES = 2


def editor_command(editor: str, file: Path, line: int) -> list[str]:
    """The command that opens a file at a line. The path is made absolute, so that it never reads as an option."""
    words, path = shlex.split(editor, posix=os.name != "nt"), file.absolute()
    name = Path(words[0]).stem.lower()
    if name in _TAKE_GOTO:
        return [*words, "--goto", f"{path}:{line}"]
    return [*words, f"{path}:{line}"] if name in _TAKE_COLON else [*words, f"+{line}", str(path)]


def open_file(app: App[Any], file: Path, line: int) -> None:
    editor, problem = os.environ.get("EDITOR", "").strip() or os.environ.get("VISUAL", "").strip(), ""
    with ExitStack() as stack:
        try:  # inside the block, since Textual does not resume after an exception
            if editor:
                with suppress(SuspendNotSupported):
                    stack.enter_context(app.suspend())
                subprocess.run(editor_command(editor, file, line), check=False)
            else:
                _show_file(app, file, line)
        except BadInput as fault:
            problem = str(fault)
        except (OSError, ValueError) as fault:
            problem = f"$EDITOR is `{editor}`, which cannot be run: {getattr(fault, 'strerror', fault)}"
    if problem:
        app.notify(printable(problem), severity="warning", markup=False)


def _show_file(app: App[Any], file: Path, line: int) -> None:
    text = printable(read_text(file, file.name, _MAX_SHOWN_MEBIBYTES).replace("\r\n", "\n"), keep="\n\t")
    area = TextArea(text, read_only=True, show_line_numbers=True, compact=True)
    app.push_screen(Dialog(f"{file.parent.name}/{file.name}:{line}", "set $EDITOR to edit it", area))
    area.call_after_refresh(area.move_cursor, (line - 1, 0), center=True)
