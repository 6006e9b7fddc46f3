import pytest

from skilllog import Library


@pytest.fixture(autouse=True)
def shared_cache(tmp_path_factory, monkeypatch):
    """The packs are compiled once, not once for each test."""
    monkeypatch.setenv("SKILLLOG_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture
def skill_text():
    def skill_text(name, body="", description=None):
        return f"---\nname: {name}\ndescription: {description or f'Does {name}.'}\n---\n{body}\n"

    return skill_text


@pytest.fixture
def found(make_library):
    """The findings of a library, or those of the rules named."""

    def found(skills, files=None, only=None, **options):
        with Library.open(make_library(skills, files), **options) as library:
            return library.check(only=only).findings

    return found
