"""Paths inside a root, written with `/`. The root itself is `.`."""

from collections.abc import Iterator


def lineage(path: str) -> Iterator[str]:
    """The path, then each folder above it, ending with the root."""
    while path not in ("", "."):
        yield path
        path = path.rpartition("/")[0]
    yield "."
