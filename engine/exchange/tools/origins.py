"""Remembers where each source's tools came from, so that another API of the same name does not take their place."""

import json
import os
from collections.abc import Collection
from pathlib import Path

from skilllog.dsl import BadInput

from ..data_files import read_data
from .model import Data, ToolSet, mapping, one_line


def origin_of(tools: ToolSet, root: Path) -> Data:
    """The API's title and its file, from the root. A server's address is left out, since it may hold a key."""
    try:
        file = Path(os.path.relpath(tools.file.resolve(), root.resolve())).as_posix() if tools.file else ""
    except ValueError:  # on another drive
        file = tools.file.resolve().as_posix() if tools.file else ""
    return {"file": file, "title": tools.title}


def read_origin(file: Path) -> Data:
    return mapping(read_data(file)) if os.path.lexists(file) else {}


def origin_text(origin: Data) -> bytes:
    return f"{json.dumps(origin)}\n".encode()


def compare_origins(tools: ToolSet, old: Data, new: Data, operations: Collection[str], *, is_named: bool) -> None:
    """Refuses tools that seem to be of another API than the `operations` in the library, and notes a change of file.

    They are of the same one if they come from the same file, or have its title and most of its operations.
    """
    if not operations or (new["file"] and new["file"] == old.get("file")):
        return
    shared = len({tool.operation for tool in tools.tools}.intersection(operations))
    is_alike = 2 * shared > len(operations) and old.get("title", new["title"]) == new["title"]
    was = one_line(old.get("file"))
    if not (is_alike or is_named):
        raise BadInput(
            f"`{tools.source}` already names the tools of {was or 'an earlier import'}, and these seem to be others; "
            f"give them their own --name, or `--name {tools.source}` to update those"
        )
    if was:
        tools.notes.append(f"`{tools.source}` came from {was}, and now follows {new['file'] or 'a server'}")
