"""Search learns from the requests that runs are logged with."""

import json

import pytest

from skilllog import BadInput, Library
from skilllog.engine.search import Index, PastRequest, UsageHistory

ASK = "quarterly invoices arrived as photographs"
SKILLS = {
    "ocr": "Extract text from scanned files",
    "billing": "Send invoices to customers",
    "chart": "Plot a bar chart",
    "graph": "Plot a bar chart or a line",
    "mail": "Write an email",
}


@pytest.fixture
def root(make_library):
    files = {f"{name}/SKILL.md": f"---\nname: {name}\ndescription: {about}\n---\n" for name, about in SKILLS.items()}
    return make_library({}, files)


def first(library, text=ASK):
    return library.search(text).matches[0].id


def test_a_skill_is_found_by_a_like_request_and_takes_no_other(skills, embedder):
    index = Index(skills, embedder)
    history = UsageHistory((PastRequest("garage", "my engine sends out smoke and rattles", 1),))
    assert [each.id for each in index.search("the engine rattles and sends smoke", 1)] != ["garage"]
    assert index.search("the engine rattles and sends smoke", 1, history=history)[0].id == "garage"
    assert index.search("send my email", 5, history=history) == index.search("send my email", 5)


def test_one_request_among_many_unlike_it_still_counts(skills, embedder):
    others = [PastRequest("garage", f"alpha{n} beta{n} gamma{n}", 1) for n in range(19)]
    history = UsageHistory((*others, PastRequest("garage", "the dashboard chart light blinks", 1)))
    assert Index(skills, embedder).search("the dashboard chart light blinks", 1, history=history)[0].id == "garage"


def test_the_index_follows_a_change_of_skills(skills, embedder):
    index, history = Index(skills, embedder), UsageHistory((PastRequest("mail", "ping the landlord", 1),))
    index.search("ping the landlord", 1, history=history)
    index.update(skills[1:])
    assert index.search("ping the landlord", 1, history=history)[0].id == "mail"
    index.update(skills[:2])
    assert index.search("tables", 1, history=history)[0].id == "pdf"


def test_a_recorded_request_counts_at_once_and_until_it_is_rolled_back(root):
    library = Library.open(root)
    assert first(library) == "billing"
    entry = Library.open(root).record("ocr", ok=True, request=ASK)
    assert first(library) == "ocr" and library.search(ASK).fit > 0.9
    assert first(Library.open(root, params={"learning_weight": 0})) == "billing"
    library.rollback(entry=entry.number, reason="by mistake")
    assert first(library) == "billing"


def test_a_like_past_request_makes_a_request_fit(root):
    library, like = Library.open(root), "quarterly receipts arrived as blurry photographs"
    assert not library.search(like).fits
    library.record("ocr", ok=True, request=ASK)
    assert library.search(like).fits and not library.search("the quarterly tide tables for Leith").fits


def test_a_failure_counts_for_like_requests_until_the_skill_is_mended(root):
    library = Library.open(root)
    library.record("chart", ok=False, request="write an email")
    assert first(library, "plot a bar chart") == "chart"
    library.record("chart", ok=False, request="plot a bar chart")
    assert first(library, "plot a bar chart") == "graph"
    with (root / "chart/SKILL.md").open("a") as file:
        file.write("Label the axes.\n")
    assert first(Library.open(root), "plot a bar chart") == "chart"


def test_a_failure_cancels_a_success(root):
    library = Library.open(root)
    library.record("ocr", ok=True, request=ASK)
    library.record("ocr", ok=False, request=ASK)
    assert first(library) == "billing"


def test_only_the_newest_requests_count(root):
    library = Library.open(root, params={"most_requests": 1})
    library.record("ocr", ok=True, request=ASK)
    library.record("ocr", ok=True, request="read a receipt")
    assert (first(library), first(library, "read a receipt")) == ("billing", "ocr")


def test_a_rule_can_add_requests(root, tmp_path):
    (rules := tmp_path / "more.skl").write_text(f'use learning.\nextend used_for("ocr", "{ASK}", 1, 0).\n')
    assert first(Library.open(root, rules=rules)) == "ocr"


def test_the_request_follows_a_rename(root):
    Library.open(root).record("ocr", ok=True, request=ASK)
    Library.open(root).rename("ocr", "reader", write=True)
    assert first(Library.open(root)) == "reader"


@pytest.mark.parametrize("way", ["text", "merge", "copy", "maintain"])
def test_the_request_travels_with_the_log(root, tmp_path, way):
    library, store = Library.open(root), tmp_path / "other.sqlite"
    library.record("ocr", ok=True, request=ASK)
    other = Library.open(root, store=store)
    if way == "text":
        library.export("log", tmp_path / "log.jsonl")
        other.import_file(tmp_path / "log.jsonl")
    elif way == "merge":
        other.record("mail", ok=True)
        other.import_file(root / ".skilllog/log.sqlite")
    elif way == "copy":
        library.copy_log(str(store))
    else:
        other = Library.open(library.maintain(out=tmp_path / "out").out)
    assert first(other) == "ocr"


@pytest.mark.parametrize("switch", ["environment", "config"])
def test_the_switch_keeps_requests_out_of_the_log(root, cli, tmp_path, monkeypatch, switch):
    if switch == "config":
        (root / "skilllog.toml").write_text("[params]\nkeep_requests = 0\n")
    else:
        monkeypatch.setenv("SKILLLOG_KEEP_REQUESTS", "Off")
    (runs := tmp_path / "runs.jsonl").write_text(json.dumps({"skill": "ocr", "ok": True, "request": ASK}))
    assert cli("record", "ocr", "--ok", "--request", ASK, "-L", root).status == 0
    assert "not kept" in cli("import", runs, "-L", root).err
    assert len(Library.open(root).log()) == 2
    assert b"photographs" not in (root / ".skilllog/log.sqlite").read_bytes()


def test_a_misspelt_switch_logs_nothing(root, monkeypatch):
    monkeypatch.setenv("SKILLLOG_KEEP_REQUESTS", "nope")
    with pytest.raises(BadInput, match="0 or 1"):
        Library.open(root).record("ocr", ok=True, request=ASK)
    assert Library.open(root).log() == []


@pytest.mark.parametrize("engine", ["memory", "duckdb"])
def test_any_text_is_a_request(root, cli, engine):
    library = Library.open(root, engine=engine)
    assert "request" not in library.record("ocr", ok=True, request=" \n").details
    kept = library.record("ocr", ok=True, request="it's\0 \ud800\r\n\x1b[2J " + "long " * 1000).details["request"]
    assert kept.startswith("it's ? \x1b[2J long") and len(kept) <= 2000
    assert library.query("used_for(_, Request, _, _)") == [{"Request": kept}]
    assert "long" in (shown := cli("log", "-L", root).out) and "\x1b" not in shown
    with pytest.raises(BadInput, match="must be text"):
        library.record("ocr", ok=True, request=3)
