import re

AGENTS = {
    "agents/lead.md": "---\nname: lead\ndescription: Leads.\nskills: weigh\n---\nAsk the `clerk` agent.\n",
    "agents/clerk.md": "---\nname: clerk\ndescription: Keeps [b]books.\nskills: lost\n---\nCount twice.\n",
}


async def test_a_repository_with_only_agents_has_them_on_the_map(use_app, make_library):
    async with use_app(make_library({}, AGENTS), view="0") as user:
        assert "● clerk" in user.screen and "● lead" in user.screen
        await user.press("enter")
        await user.until(lambda: "Count twice." in user.screen)
        assert "2 parts" in user.screen and "8Parts" in user.lines[0] and "Keeps [b]books." in user.screen
        await user.press("c")
        assert "`lost`" in user.pane("PartsView #facts")
        await user.press("c", "left")
        assert "agents/lead.md:6" in user.pane("#edge") and "Ask the `clerk` agent." in user.pane("#edge")
        await user.press("enter")
        assert "Leads." in user.screen
        for key in "1345672":
            await user.press(f"f{key}")
        await user.enter('part(X, "agent")')
        await user.press("enter")
        assert "Keeps [b]books." in user.screen


async def test_parts_are_filtered_and_lead_to_skills_and_back(use_app, make_library):
    async with use_app(make_library({"skills/weigh": ""}, AGENTS), (140, 40)) as user:
        assert re.search(r"agents/lead.md:4[\s│]+skills: weigh", user.pane("#facts"))
        await user.press("8", "slash", *"lea", "enter")
        assert "lead ─" in user.lines[1] and "agents/lead.md" in user.screen and "Leads." in user.screen
        await user.press("right", "down", "enter")
        assert "Does skills/weigh." in user.screen
        await user.press("3")
        await user.click("`lost`")
        await user.press("enter")
        assert "─ agents/clerk.md ─" in user.screen and "Keeps [b]books." in user.screen


async def test_the_palette_opens_an_original_before_its_copy(use_app, make_library):
    files = {**AGENTS, ".cursor/agents/clerk.md": AGENTS["agents/clerk.md"]}
    async with use_app(make_library({"skills/clerk-help": ""}, files), (140, 40)) as user:
        await user.press("ctrl+p", *"clerk")
        await user.until(lambda: "Agent .cursor/agents/clerk.md" in user.screen)
        await user.press("enter")
        await user.until(lambda: "─ agents/clerk.md ─" in user.screen)
        listed = user.pane("PartsView PartList")
        assert listed.index("agent lead") < listed.index(".cursor")


async def test_a_plugin_leads_to_what_it_ships(use_app, make_library):
    root = make_library({"skills/weigh": ""}, {".claude-plugin/plugin.json": '{"name": "kit"}'})
    async with use_app(root, view="8") as user:
        assert re.search("ships─+▶ weigh", user.screen)
        await user.press("right", "enter")
        assert "plugin/kit > weigh" in user.lines[1] and "Does skills/weigh." in user.screen
        await user.press("b")
        assert "─ plugin/kit ─" in user.lines[1]
