import os
import zlib
from pathlib import Path

import numpy as np
import pytest

from skilllog.engine.repository import Skill
from skilllog.engine.search import open_embedder
from skilllog.engine.search.download import downloaded_model


class Toy:
    """Gives each word a random direction, which synonyms share, and remembers what it was asked."""

    key = "toy"

    def __init__(self):
        self.seen = []
        self.synonyms = {"automobile": "car", "mend": "repair"}

    def embed(self, texts):
        self.seen += texts
        sums = np.array([sum(map(self._direction, text.lower().split())) for text in texts], np.float32)
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    def _direction(self, word):
        word = word.strip(".,:")
        seed = zlib.crc32(self.synonyms.get(word, word).encode(errors="replace"))
        return np.random.default_rng(seed).normal(size=128)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SKILLLOG_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def toy():
    return Toy()


@pytest.fixture(params=["hybrid", "words alone"])
def embedder(request, toy):
    return toy if request.param == "hybrid" else None


@pytest.fixture
def skill():
    def skill(name, description, body="", contract=None):
        return Skill(
            name, name, Path(), f"at/{name}", f"at/{name}/SKILL.md", None, description, (), (), contract, body, 1
        )

    return skill


@pytest.fixture
def skills(skill):
    return [
        skill("pdf", "Extract tables from PDF files", "Uses pdfplumber."),
        skill("ocr", "Extract text from scanned PDF files"),
        skill("garage", "Repair a car"),
        skill("chart", "Plot a bar chart"),
        skill("mail", "Send an email", "## Prerequisites\n\nPlot a bar chart first.\n"),
        skill("fanyi", "翻译中文文档"),
    ]


@pytest.fixture(scope="session")
def models_required():
    """Set in CI, where a missing model must fail a test and not skip it."""
    return os.environ.get("SKILLLOG_TEST_MODELS") == "1"


@pytest.fixture(scope="session")
def default_model(models_required):
    if not models_required and downloaded_model() is None:
        pytest.skip("the default model is not on disk; SKILLLOG_TEST_MODELS=1 downloads it")
    return open_embedder()


@pytest.fixture(scope="session")
def model_folder(default_model):
    """Found before a test's own cache folders hide it."""
    return downloaded_model()
