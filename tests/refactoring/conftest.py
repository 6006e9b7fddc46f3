import pytest


@pytest.fixture(autouse=True)
def shared_cache(tmp_path_factory, monkeypatch):
    """The packs are compiled once, not once for each test."""
    monkeypatch.setenv("SKILLLOG_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture
def snapshot():
    """Every file's bytes, by its path."""

    def snapshot(root):
        return {file.relative_to(root).as_posix(): file.read_bytes() for file in root.rglob("*") if file.is_file()}

    return snapshot
