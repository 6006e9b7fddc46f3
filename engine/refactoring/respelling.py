"""Writes a path anew, in the style in which its author wrote the old one."""

import posixpath
import re
from urllib.parse import quote

from ..references import WrittenPath

_VARIABLE = re.compile(r"[^\"/]+")
_NEEDS_NO_QUOTES = re.compile(r"[\w.@%+/-]*")


def relative_path(path: str, folder: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{folder}")


def respelt(written: WrittenPath, text: str, path: str, *, in_skill_file: bool, near: bool) -> str | None:
    """The text for the written path's span, or None where code builds the path.

    `path` starts where the written one did if that is `near`, and else at the file's folder.
    """
    old = text[written.start : written.end]
    path += "/" * old.endswith("/")
    if written.form == "link":
        return re.sub(r"[\s()<>%#?\"']", lambda found: quote(found[0]), path)
    if written.form == "joined" and near and written.path.startswith("../") and _NEEDS_NO_QUOTES.fullmatch(path):
        return (", " if "," in old else " / ").join(f"{old[0]}{step}{old[0]}" for step in path.split("/"))
    if written.form in ("joined", "import") or (written.form == "computed" and not near):
        return None
    if not _NEEDS_NO_QUOTES.fullmatch(path) and " " not in old:
        return None
    if written.form in ("skill", "plugin"):
        variable = old.removesuffix(written.path)
        if written.form == "skill":
            return variable + path
        # Clients fill in the skill's folder only in its own file.
        if in_skill_file:
            return _VARIABLE.sub("${CLAUDE_SKILL_DIR}", variable, count=1) + path
        return path if '"' not in variable else f'."/{path}'
    return f"./{path}" if old.startswith(".") and not path.startswith(".") else path
