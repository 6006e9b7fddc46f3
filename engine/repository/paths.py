"""Paths inside a root, written with `/`. The root itself is `.`."""

import os
import posixpath
from collections.abc import Container, Iterator


def real_path(path: str | os.PathLike[str]) -> str:
    """Where a path leads on disk, written with `/` on every system."""
    return os.path.realpath(path).replace(os.sep, "/")


def lineage(path: str) -> Iterator[str]:
    """The path, then each folder above it, ending with the root."""
    while path not in ("", "."):
        yield path
        path = path.rpartition("/")[0]
    yield "."


def join(folder: str, path: str) -> str:
    return posixpath.normpath(f"{folder.rstrip('/')}/{path}" if folder and not path.startswith("/") else path)


def folder_of(path: str) -> str:
    return path.rpartition("/")[0] or "."


def nearest(path: str, folders: Container[str]) -> str | None:
    """The nearest of these folders that is the path or holds it."""
    while path and path not in folders:
        path = path.rpartition("/")[0]
    return path or ("." if "." in folders else None)


def below(path: str, folder: str) -> str | None:
    """The rest of a path that lies in a folder. It is empty for the folder itself."""
    if path == folder:
        return ""
    return path if folder == "." else path[len(folder) + 1 :] if path.startswith(f"{folder}/") else None
