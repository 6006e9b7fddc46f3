import subprocess
import sys
import threading

import pytest

from skilllog import BadInput, Library
from skilllog.engine.search import ModelUnavailable, matching


@pytest.fixture
def go_on(toy, monkeypatch):
    """The default model is a toy that embeds nothing until this event is set."""
    event, embed = threading.Event(), toy.embed
    toy.embed = lambda texts: event.wait(60) and embed(texts)
    monkeypatch.setattr(matching, "_embedders", {"all-MiniLM-L6-v2": toy})
    monkeypatch.setattr(matching, "PATIENCE_SECONDS", 0)
    monkeypatch.delenv("SKILLLOG_MODEL")
    yield event
    event.set()


def test_words_answer_until_the_vectors_are_made(make_library, go_on):
    library = Library.open(make_library({"car": "", "mail": ""}))
    early = library.search("car", wait=False)
    assert [each.id for each in early.bundle] == ["car"] and "by words alone until" in early.notice
    assert library.search("automobile", wait=False).matches == []
    go_on.set()
    waited = library.search("automobile")
    assert (waited.matches[0].id, waited.notice) == ("car", None)
    assert library.search("automobile", wait=False) == waited


def test_a_skill_that_comes_meanwhile_is_found_by_both(make_library, go_on):
    root = make_library({"mail": "", "chart": ""})
    library = Library.open(root)
    library.search("mail", wait=False)
    (root / "car").mkdir()
    (root / "car" / "SKILL.md").write_text("---\nname: car\ndescription: Does car.\n---\n")
    library.session = library.session.patched([root.resolve() / "car"])
    assert library.search("car", wait=False).matches[0].id == "car"
    go_on.set()
    assert library.search("automobile").matches[0].id == "car"


def test_a_model_that_fails_in_the_background_is_reported(make_library, monkeypatch):
    def unavailable(model, progress):
        raise ModelUnavailable("it is not here")

    monkeypatch.setattr("skilllog.engine.search.open_embedder", unavailable)
    library = Library.open(make_library({"car": ""}), model="mine")
    library.session.matching.prepare()
    with pytest.raises(BadInput, match="it is not here"):
        library.search("car")


def test_a_process_ends_without_waiting_for_the_vectors():
    code = """
from skilllog.engine.search.matching import BackgroundIndex
def endless(progress):
    while True:
        progress("Embedding skills", 1, 2)
BackgroundIndex(endless)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=120, check=True)
    assert done.stderr == b""
