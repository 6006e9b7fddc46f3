import io
import json
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from skilllog.cli import main

REPOSITORY = Path(__file__).parent.parent


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """No test touches the user's folders or loads a model, unless it asks to."""
    home = tmp_path_factory.mktemp("home")
    for kind in ("CACHE", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    for name in ("STORE", "ACTOR", "LLM_URL", "LLM_MODEL", "LLM_KEY"):
        monkeypatch.delenv(f"SKILLLOG_{name}", raising=False)
    monkeypatch.setenv("SKILLLOG_MODEL", "none")


@pytest.fixture
def example():
    return REPOSITORY / "examples" / "library"


@pytest.fixture
def shared():
    """The public benchmark data and its tools, where they lie beside the checkout."""
    folder = REPOSITORY.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the benchmark data is not beside the checkout")
    return folder


@pytest.fixture
def make_library(tmp_path):
    """Takes each skill's folder with its extra front matter, then other files by path. Gives the root."""

    def make_library(skills, files=None, root="library"):
        texts = {
            f"{folder}/SKILL.md": f"---\nname: {Path(folder).name}\ndescription: Does {folder}.\n{extra}\n---\n"
            for folder, extra in skills.items()
        }
        (tmp_path / root).mkdir(exist_ok=True)
        for name, content in (texts | (files or {})).items():
            path = tmp_path / root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / root

    return make_library


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the `skilllog` command in this process."""

    def cli(*arguments, stdin=""):
        given = stdin if isinstance(stdin, bytes) else stdin.encode()
        monkeypatch.setattr(sys, "argv", ["skilllog", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given), encoding="utf-8"))
        with pytest.raises(SystemExit) as exit_:
            main()
        return Outcome(exit_.value.code or 0, *capsys.readouterr())

    return cli
