import json
import runpy
from pathlib import Path

import pytest

from skilllog import Endpoint, Library

TESTS = Path(__file__).parent.parent

stub = runpy.run_path(str(TESTS / "llm" / "conftest.py"))["stub"]


@pytest.fixture
def endpoint(stub):
    return Endpoint(stub.url, "stub")


class Shelf:
    """A library under construction."""

    def __init__(self, root):
        self.root = root
        root.mkdir()

    @staticmethod
    def text(topic, lines=30):
        return "".join(f"Step {n} of {topic}: check {topic}{n} and write {topic}-{n} down.\n" for n in range(lines))

    def add(self, path, topic=None, *, body=None, description=None, front="", files=None, **contract):
        """Skills with one topic are clones."""
        name = Path(path).name
        topic = topic or name
        head = f"---\nname: {name}\ndescription: {description or f'Handles {topic}.'}\n{front and front + chr(10)}---\n"
        texts = {"SKILL.md": head + (self.text(topic) if body is None else body), **(files or {})}
        if contract:
            texts["contract.yaml"] = "".join(f"{key}: {json.dumps(value)}\n" for key, value in contract.items())
        for file, text in texts.items():
            self.write(f"{path}/{file}", text)
        return self

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(text.encode())

    def ran(self, skill, ok=0, failed=0, trace=None):
        with self.open() as library:
            for worked in [True] * ok + [False] * failed:
                library.record(skill, ok=worked, trace=None if worked else trace)
        return self

    def open(self, **options):
        return Library.open(self.root, **options)

    def files(self):
        files = (each for each in self.root.rglob("*") if each.is_file() and ".skilllog" not in each.parts)
        return {each.relative_to(self.root).as_posix(): each.read_bytes() for each in files}

    def actions(self, **options):
        return [(each.action, *each.skills) for each in self.open(**options).maintain().actions]


@pytest.fixture
def shelf(tmp_path):
    return Shelf(tmp_path / "library")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"
