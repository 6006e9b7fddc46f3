from collections.abc import Callable, Mapping
from pathlib import Path

import pytest

from skilllog.engine.references import ReferenceScanner, Resolver
from skilllog.engine.repository import Inventory, Layout, ParsedLibrary, Repository, discover


@pytest.fixture
def write(tmp_path: Path) -> Callable[..., Path]:
    """Writes files and links under a fresh folder, and returns that folder."""

    def write(files: Mapping[str, str | bytes], links: Mapping[str, str | Path] | None = None) -> Path:
        for name, content in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        for name, target in (links or {}).items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.symlink_to(target)
        return tmp_path

    return write


@pytest.fixture
def read(write: Callable[..., Path]) -> Callable[..., ParsedLibrary]:
    def read(files, links=None, roots=(".",)) -> ParsedLibrary:
        folder = write(files, links)
        paths = [folder / root for root in roots]
        return Repository(paths, Inventory(discover(paths))).reading

    return read


@pytest.fixture
def scanner_of(read):
    """A scanner over these files, and its resolver."""

    def scanner_of(files):
        reading = read(files)
        resolver = Resolver(reading.skills)
        layout = Layout([reading.skills[0].root], reading.skills, reading, lambda root, path: path)
        return ReferenceScanner(layout, resolver), resolver

    return scanner_of
