from skilllog import Library

SKILL = "---\nname: {0}\ndescription: Does {0}.\n---\nKeep `references/{0}.md` in mind.\n"


async def test_a_key_answers_a_question_and_the_next_one_comes(use_app, make_library):
    root = make_library({}, {f"{name}/SKILL.md": SKILL.format(name) for name in ("frame", "glass")})
    async with use_app(root, view="9") as user:
        await user.until(lambda: "Questions: 2" in user.screen)
        assert "Keep `references/frame.md` in mind." in user.screen
        await user.press("a", "y")
        await user.until(lambda: "No reading is in doubt" in user.screen)
        await user.until(lambda: not Library.open(root).review())
    lines = (root / "skilllog-answers.tsv").read_text().splitlines()[1:]
    assert [line.split("\t")[-1] for line in lines] == ["missing", "external"]


async def test_the_keys_reach_evidence_that_does_not_fit(use_app, make_library):
    said = "".join(f"\nKeep `references/frame.md` in mind {'at length, ' * 16}part{n}.\n" for n in range(3))
    root = make_library({}, {"frame/SKILL.md": SKILL.format("frame") + said})
    async with use_app(root, view="9") as user:
        await user.until(lambda: "Questions: 1" in user.screen)
        assert "part2" not in user.screen
        await user.press("tab", "end")
        await user.until(lambda: "part2" in user.screen)  # the scroll is animated
        await user.press("b")
        await user.until(lambda: not Library.open(root).review())


async def test_the_keys_are_shown_and_a_wrong_one_can_be_taken_back(use_app, make_library):
    files = {f"skills/{name}/SKILL.md": SKILL.format(name) for name in ("frame", "glass")}
    root = make_library({}, files | {".claude-plugin/plugin.json": '{"name": "window"}'})
    async with use_app(root, view="9") as user:
        await user.until(lambda: "Questions: 2" in user.screen)
        assert "What does frame mean by references/frame.md?" in user.screen
        assert "a-d Choose" in user.screen and "b external (y)" in user.screen
        await user.press("c")
        await user.until(lambda: len(Library.open(root).review()) == 1)
        assert "1 answered in skilllog-answers.tsv" in user.screen
        await user.press("u")
        assert "Questions: 2" in user.screen and "Keep `references/frame.md` in mind." in user.screen
        await user.press("b", "y")
        await user.until(lambda: not Library.open(root).review())
    lines = (root / "skilllog-answers.tsv").read_text().splitlines()[1:]
    assert [line.split("\t")[-1] for line in lines] == ["external", "external"]
