import pytest


@pytest.fixture
def snapshot():
    """Every file's bytes, by its path."""

    def snapshot(root):
        return {file.relative_to(root).as_posix(): file.read_bytes() for file in root.rglob("*") if file.is_file()}

    return snapshot
