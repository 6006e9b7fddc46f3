import json
from pathlib import Path

import pytest

from skilllog import Library

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(autouse=True)
def one_cache(isolated, tmp_path_factory, monkeypatch):
    """So that the packs are compiled once."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "planning-cache"))


@pytest.fixture
def write_skills(make_library):
    """Takes each skill's contract, or None. Its keys `about` and `front` go to SKILL.md. Gives the root."""

    def write_skills(contracts, files=None, root="library"):
        texts = dict(files or {})
        for name, written in contracts.items():
            contract = dict(written or {})
            about, front = contract.pop("about", name.replace("-", " ")), contract.pop("front", "")
            texts[f"{name}/SKILL.md"] = f"---\nname: {name}\ndescription: {json.dumps(about)}\n{front}\n---\n{name}\n"
            if contract:
                texts[f"{name}/contract.yaml"] = json.dumps(contract)
        return make_library({}, texts, root)

    return write_skills


@pytest.fixture
def library_of(write_skills):
    def library_of(contracts, rules=None, **options):
        root = write_skills(contracts, {"team.skl": rules} if rules else None)
        return Library.open(root, rules=[root / "team.skl"] if rules else (), **options)

    return library_of


@pytest.fixture
def examples():
    return EXAMPLES


@pytest.fixture
def pipeline(tmp_path):
    return Library.open(EXAMPLES / "pipeline" / "skills", store=tmp_path / "log.sqlite")


@pytest.fixture
def household(tmp_path):
    return Library.open(EXAMPLES / "household" / "skills", store=tmp_path / "log.sqlite")
