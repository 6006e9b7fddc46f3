import json
import re
import shlex
import sys
import threading
from pathlib import Path

import pytest

from skilllog import Library
from skilllog.tui.app.external_editor import editor_command
from skilllog.tui.work import report_progress

CHAIN = {"a": "depends-on: b", "b": "depends-on: c", "c": ""}
RULE = 'invariant leaf(S) error if skill(S) and not needs(S, _) message "{S} needs nothing".'


async def test_findings_by_severity_and_rule_open_in_the_editor(use_app, library, tmp_path, monkeypatch):
    record = f"import json, sys; open({str(tmp_path / 'called')!r}, 'w').write(json.dumps(sys.argv[1:]))"
    monkeypatch.setenv("EDITOR", shlex.join([sys.executable, "-c", record]))
    async with use_app(library, (120, 50)) as user:
        await user.press("3")
        groups = re.findall(r"[▼▶] . (error|warning|note) +(\w+)", user.screen)
        assert groups[0] == ("error", "acyclic") and ("warning", "unowned") in groups
        assert groups == sorted(groups, key=lambda group: ("ewn".index(group[0][0]), group[1]))

        await user.press("down", "o")
        assert "Remove one depends-on" in user.pane("#detail")
        assert json.loads((tmp_path / "called").read_text()) == ["+6", str(library / "editing/review-draft/SKILL.md")]
        await user.press("w")
        assert '✓ acyclic("review-draft", "revise-draft")' in user.screen
        await user.press("escape", "left")
        assert "part of a cycle" not in user.screen
        await user.press("enter", "down", "enter")
        assert "> review-draft" in user.lines[1]

        monkeypatch.setenv("EDITOR", "no-such-editor")
        await user.press("o")
        assert "no-such-editor" in user.screen


@pytest.mark.parametrize(
    ("editor", "words"),
    [("vim", ["vim", "+3", "{}"]), ("code -w", ["code", "-w", "--goto", "{}:3"]), ("hx", ["hx", "{}:3"])],
)
def test_each_editor_is_told_the_line_in_its_own_way(editor, words):
    assert editor_command(editor, Path("-a.md"), 3) == [word.format(Path.cwd() / "-a.md") for word in words]


async def test_the_workbench_follows_typing_and_saves(use_app, make_library):
    root = make_library(CHAIN)
    async with use_app(root, (120, 30)) as user:
        await user.press("4")
        assert "3 violations" in user.screen
        user.app.focused.select_all()
        await user.press("backspace")
        await user.paste(RULE)
        assert "1 violation " in user.screen and "c needs nothing" in user.screen

        user.app.focused.move_cursor((0, RULE.index(" needs(")))
        await user.press("backspace")
        assert "error:" in user.pane("#faults") and "c needs nothing" in user.screen
        await user.press("ctrl+s", "enter")
        assert not (root / "team.skl").exists()
        await user.press("backspace", "backspace")
        assert "2 violations  +2  -1" in user.screen and "b needs nothing" in user.screen
        await user.press("escape", "w")
        assert '✓ leaf("a")' in user.screen

        await user.press("escape", "ctrl+s", "enter")
        assert (root / "team.skl").read_text() == RULE.replace("not ", " ")
        assert [each.rule for each in Library.open(root).check().findings] == ["leaf", "leaf"]
        assert "not saved" not in user.screen
        await user.press("f3")
        assert re.search(r"error +leaf +2", user.screen)


async def test_a_new_rule_is_added_to_the_file_that_the_config_loads(use_app, make_library):
    root = make_library(CHAIN, {"ours.skl": f"{RULE}\n", "skilllog.toml": 'rules = ["ours.skl"]'})
    async with use_app(root, (120, 30), view="4") as user:
        await user.press("ctrl+s", "enter")
        assert "invariant leaf" in user.pane("Editor") and "not saved" not in user.screen
    assert (root / "ours.skl").read_text().startswith(f"{RULE}\n\n")
    assert {each.rule for each in Library.open(root).check().findings} == {"leaf", "brief_description"}


async def test_with_no_editor_a_finding_opens_in_the_app(use_app, make_library, monkeypatch):
    for name in ("EDITOR", "VISUAL"):
        monkeypatch.delenv(name, raising=False)
    body = "Plain.\n\n" * 40 + "Read [the guide](guide.md) \x1b[2J first.\n\nThe line after it.\n"
    async with use_app(make_library({}, {"a/SKILL.md": f"---\nname: a\ndescription: Does a.\n---\n{body}"})) as user:
        await user.press("3", "down")
        assert "a:85 │ Read [the guide](guide.md)" in user.screen and "^^^^^^^^" in user.pane("#detail")
        await user.press("o")
        assert re.search(r"85 +Read .* ␛\[2J first", user.screen) and "The line after it." in user.screen
        await user.press("escape")
        assert "The line after it." not in user.screen


@pytest.mark.parametrize(
    ("view", "words"),
    [("1", "depends-on"), ("3", "A broken link"), ("5", "skilllog record"), ("7", "contract.yaml"), ("8", "agents/")],
)
async def test_an_empty_view_says_what_would_fill_it(use_app, make_library, view, words):
    async with use_app(make_library({"a": ""}), view=view) as user:
        assert words in " ".join(user.screen.replace("│", " ").split())


async def test_the_workbench_edits_a_file_in_place_of_itself(use_app, make_library):
    root = make_library(CHAIN, {"team.skl": RULE, "skilllog.toml": 'rules = ["team.skl"]'})
    async with use_app(root, (120, 30)) as user:
        await user.press("4", "ctrl+o")
        await user.press("enter")
        assert "c needs nothing" in user.screen
        await user.paste("# Ours.\n")
        await user.press("ctrl+s")
        assert (root / "team.skl").read_text() == f"# Ours.\n{RULE}"

        await user.paste("# More.\n")
        (root / "team.skl").write_text("# theirs\n")
        await user.press("ctrl+s")
        assert (root / "team.skl").read_text() == "# theirs\n" and "nothing was" in user.screen.replace("\n", " ")


async def test_an_edit_is_previewed_logged_and_rolled_back(use_app, make_library):
    root = make_library(CHAIN | {"d": ""})
    async with use_app(root) as user:
        await user.press("a")
        await user.enter("a")
        assert "would be refused: add b depends_on a" in user.screen and "[acyclic]" in user.screen
        await user.enter("worth a try")
        assert "│ refused: add b depends_on a" in user.screen and Library.open(root).log() == []

        await user.press("shift+tab", "backspace", "d", "enter")
        assert "would be accepted: add b depends_on d" in user.screen
        await user.press("enter")
        assert re.search(r"depends_on─┬▶ c.*\n.*└▶ d", user.pane("Neighbourhood"))

        await user.press("right", "e")
        assert "would be accepted: remove b depends_on c" in user.screen
        await user.press(*["shift+tab"] * 4, "enter", "down", "enter")
        assert "would be accepted: retype b depends_on c to specializes" in user.screen
        await user.click("why, for")
        await user.enter("it is a kind of c")
        assert "specializes─▶ c" in user.pane("Neighbourhood")

        await user.press("5", "down", "r")
        assert "would be accepted: rollback of entry 1" in user.screen
        await user.enter("a mistake")
        assert "add b depends_on d (rolled back)" in user.screen
        await user.press("1")
        assert "▶ d" not in user.pane("Neighbourhood")
        assert [entry.reason for entry in Library.open(root).log()] == ["worth a try", "it is a kind of c", "a mistake"]


async def test_changed_files_reload_and_a_broken_one_is_reported(use_app, make_library):
    root = make_library(CHAIN, {"skilllog.toml": ""})
    async with use_app(root, watch_files=True) as user:
        make_library({"fresh": "depends-on: b"})
        await user.until(lambda: "fresh ──depends_on─" in user.screen)
        (root / "skilllog.toml").write_text("rules = [")
        await user.until(lambda: "Not reloaded" in user.screen)
        assert "skilllog.toml" in user.screen and "fresh ──depends_on─" in user.screen
        (root / "skilllog.toml").write_text("")
        await user.until(lambda: "Not reloaded" not in user.screen)

        Library.open(root).edit_edge("add", "b", "similar_to", "a", reason="by an agent")
        await user.until(lambda: "similar_to" in user.screen)


async def test_help_palette_and_themes(use_app, make_library):
    async with use_app(make_library(CHAIN | {"zebra": ""})) as user:
        await user.press("question_mark")
        assert "p  Find the path to another skill" in user.screen
        await user.press("escape", "ctrl+p", *"zebra")
        await user.until(lambda: "Skill zebra" in user.screen)
        await user.press("enter")
        await user.until(lambda: "b > zebra" in user.screen)

        assert user.app.current_theme.dark
        await user.press("ctrl+p", *"light and dark")
        await user.until(lambda: "Switch between light and dark" in user.screen)
        await user.press("enter")
        await user.until(lambda: not user.app.current_theme.dark)
        assert user.app.screen.styles.background.brightness > 0.7


async def test_enter_acts_on_its_own_row_though_the_cursor_has_moved_on(use_app, library):
    async with use_app(library, (120, 50)) as user:
        await user.press("3")
        rows = user.app.focused
        rows.action_choose()
        rows.action_step(3)
        await user.settle()
        assert "▶" in user.line_with("acyclic") and user.screen.count("▶") == 1


async def test_progress_stays_in_view_on_a_narrow_screen(use_app, library):
    over = threading.Event()

    def work():
        report_progress("Embedding the descriptions", 1, 4)
        over.wait()

    async with use_app(library) as user:
        user.app.state.jobs.start("Searching", work, lambda _: None)
        try:
            await user.until(lambda: "Embed" in user.lines[0])
            assert "25%" in user.lines[0]
        finally:
            over.set()


async def test_health_says_that_there_is_no_action_to_take(use_app, make_library):
    async with use_app(make_library({"report": "depends-on: gone"}), view="6") as user:
        assert "report" in user.pane("HealthView Rows") and "`maintain` has no skill to merge" in user.screen
