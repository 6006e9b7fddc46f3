import re

ENDLESS = "n(0). n(Y) if n(X) and Y = X + 1."


async def test_a_query_from_completion_to_proof_to_skill(use_app, example):
    async with use_app(example) as user:
        await user.click("Query")
        assert 'needs("send-campaign", X)' in user.screen
        await user.press(*"nee")
        assert "The closure of depends_on." in user.screen
        await user.press("tab", *'"wr', "tab")
        await user.enter(", X)")
        assert 'needs("write-report", X)' in user.screen
        assert re.search(r"4 rows in \d", user.screen)

        await user.press("down", "down", "w")
        assert '✓ needs("write-report", "fetch-page")' in user.lines[1]
        assert re.search(r'[├└] ▼ ✓ depends_on\("write-report", "extract-tables"\)', user.screen)
        await user.press("escape", "enter")
        assert "> fetch-page" in user.lines[1]


async def test_definitions_commands_and_mistakes(use_app, make_library):
    async with use_app(make_library({"a": "depends-on: b", "b": ""})) as user:
        await user.press("f2")
        await user.enter("invariant lonely(S)")
        await user.enter('error if skill(S) and not needs(S, _) message "{S} needs nothing".')
        assert "defined lonely" in user.screen
        await user.enter("lonly(S)")
        assert "did you mean `lonely`?" in user.screen
        await user.press("up")
        assert "invariant lonely(S)" in user.pane("Editor")
        await user.press("f3")
        assert "b needs nothing" in user.screen
        await user.press("q")
        assert "lose the definitions that you typed?" in user.screen
        await user.press("n")
        assert user.app.is_running and "b needs nothing" in user.screen


async def test_a_long_table_grows_as_it_is_read(use_app, make_library):
    async with use_app(make_library({"a": ""})) as user:
        await user.press("2")
        await user.enter("".join(f"d({n}). " for n in range(21)) + "d(A) and d(B) and N = 21 * A + B")
        assert "441 rows" in user.screen
        await user.press(*["ctrl+end"] * 3)
        assert re.search(r"20 +20 +440", user.screen)


async def test_endless_work_shows_progress_and_can_be_stopped(use_app, make_library):
    async with use_app(make_library({"a": "depends-on: b", "b": ""})) as user:
        await user.press("2")
        await user.enter(ENDLESS)
        await user.paste("n(X)")
        await user.pilot.press("enter")
        await user.until(lambda: "Running" in user.lines[0])
        await user.pilot.press("f1", "right", "enter")
        await user.until(lambda: "a > b" in user.lines[1])
        await user.press("f2", "ctrl+c")
        assert "cancelled" in user.screen
        await user.press("ctrl+u")
        await user.enter("defined")
        assert "n(Y) if n(X)" in user.screen


async def test_a_mistyped_name_gets_a_hint(use_app, make_library):
    async with use_app(make_library({"a": ""}, {".claude-plugin/plugin.json": '{"name": "kit"}'})) as user:
        await user.press("f2")
        await user.enter('why mentions("kit:aa", X)')
        assert "Why it does not hold" in user.screen and "did you mean `kit:a`?" in user.screen
        await user.press("escape")
        await user.enter('mentions("kit:aa", X)')
        assert "Nothing matches" in user.screen and "did you mean `kit:a`?" in user.screen
