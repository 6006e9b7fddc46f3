"""Each test is one editing session, since starting the server is most of its time."""

from lsprotocol import types

from skilllog.rules import PACKS

RULES = """\
use "shared.skl".
param $most = 2.
# Needs nothing. <img src=x>
leaf(S) if skill(S) and not needs(S, _).
busy(S) if team(S) and count(X for needs(S, X)) > $most and S != "chart".
"""


def test_a_rule_file(make_library, in_editor):
    files = {"skilllog.toml": 'rules = ["my rules.skl"]', "my rules.skl": RULES, "shared.skl": '\nteam("report").\n'}
    root, file = make_library({"report": "depends-on: chart", "chart": ""}, files), "my rules.skl"

    async def steps(editor):
        editor.type(file)
        await editor.diagnostics(file, 0)
        hover = await editor.hover(file, "\nle")
        assert "relation leaf(" in hover and r"Needs nothing. \<img" in hover and "chart\n```" in hover
        assert "report  chart" in await editor.hover(file, "not nee")
        assert "$most = 2" in await editor.hover(file, "> $mo")
        assert "Does chart." in await editor.hover(file, '"cha')
        assert await editor.follow(file, "if te") == [("shared.skl", 2)]
        assert await editor.follow(file, "> $mo") == [("my%20rules.skl", 2)]
        assert await editor.follow(file, 'use "sha') == [("shared.skl", 1)]
        assert await editor.follow(file, '"cha') == [("chart/SKILL.md", 1)]
        [(pack, line)] = await editor.follow(file, "if ski")
        assert pack == PACKS["library"].as_uri()
        editor.type(PACKS["library"])
        assert editor.texts[PACKS["library"]].split("\n")[line - 1].startswith("input skill(")
        await editor.diagnostics(PACKS["library"], 0)

        # Neither an emoji, nor CRLF, nor a character that Python takes for a line break moves a place.
        broken = (RULES + '# \u2028\x0c\nodd(S) if S != "😀😀" and skil(S).\n').replace("\n", "\r\n")
        editor.type(file, broken)
        [error] = await editor.diagnostics(file, 1)
        assert editor.covered(file, error.range) == "skil" and "did you mean `skill`?" in error.message
        assert (await editor.complete(file, '😀" and ski'))["skill("] == "ski"

        editor.type(file, f'half(Some) if lea and needs("re\n{RULES}')
        assert "leaf(" in await editor.complete(file, "if lea")
        assert await editor.complete(file, '("re') == {'report"': "re"}
        assert await editor.follow(file, "\nle") == [("my%20rules.skl", 5)]
        assert await editor.format(file) == []

        editor.type(file, '\ufeffp( "😀" ) .\r\nq(X)   if p(X).')
        [edit] = await editor.format(file)
        assert edit.new_text == '\ufeffp("😀").\r\nq(X) if p(X).\r\n'
        assert edit.range == types.Range(types.Position(0, 0), types.Position(1, 15))

        editor.type(file, RULES + 'test "a" { expect lef("a"). }\ntest "b" {\n    expect leaf("b").\n}\n')
        misspelt, failed = await editor.diagnostics(file, 2)
        assert editor.covered(file, misspelt.range) == "lef"
        assert editor.covered(file, failed.range) == 'expect leaf("b").' and "the test fails" in failed.message

        editor.type(file, RULES)
        await editor.diagnostics(file, 0)
        editor.type("shared.skl", 'crew("report").')
        [error] = await editor.diagnostics(file, 1)
        assert editor.covered(file, error.range) == "team"

    in_editor(root, steps)


def test_lists_and_declared_types(make_library, in_editor):
    rules = """\
type Tier = ["free", "paid"].
param $open = ["free"].
relation tier(skill: Skill, tier: Tier) from [
    ("chart", "free"),
].
open(S) if tier(S, T) and T in $open and not tier(S, "paid").
"""

    async def steps(editor):
        editor.type("team.skl", rules)
        await editor.diagnostics("team.skl", 0)
        assert 'type Tier = ["free", "paid"]' in await editor.hover("team.skl", ": Ti")
        assert '$open = ["free"]' in await editor.hover("team.skl", "in $op")
        assert await editor.follow("team.skl", ": Ti") == [("team.skl", 1)]
        assert list(await editor.complete("team.skl", 'tier(S, "')) == ['free"', 'paid"']
        assert await editor.format("team.skl") == []
        editor.type("team.skl", rules.replace('S, "paid"', 'S, "payd"'))
        [fault] = await editor.diagnostics("team.skl", 1)
        assert "did you mean `paid`?" in fault.message

    in_editor(make_library({"chart": ""}), steps)


def test_a_skill(make_library, in_editor):
    front = "---\nname: report\ndescription: Writes reports.\ndepends-on: chrt\n---\n"
    body = "😀 Use `chart`, ask @clerk, and read [the notes](notes%20one.md#top) or docs/more.md.\n"
    files = {
        "report/SKILL.md": (front + body).replace("\n", "\r\n"),
        "report/notes one.md": "Notes",
        "report/docs/more.md": "More",
        ".claude/agents/clerk.md": "---\nname: clerk\ndescription: Files ![things](x).\n---\nUse the `chart` skill.\n",
    }
    root, file = make_library({"chart": "", "bar-chart": ""}, files), "report/SKILL.md"

    async def steps(editor):
        editor.type(file)
        [finding] = await editor.diagnostics(file, 1)
        assert editor.covered(file, finding.range) == "chrt" and finding.severity == types.DiagnosticSeverity.Error
        assert list(await editor.complete(file, "-on: ")) == ["bar-chart", "chart"]
        assert list((await editor.complete(file, "`cha")).items()) == [("chart", "cha"), ("bar-chart", "cha")]
        assert await editor.complete(file, "@cl") == {"clerk": "cl"}
        assert await editor.complete(file, "and ") == await editor.complete(file, "docs/") == {}
        assert await editor.follow(file, "`cha") == [("chart/SKILL.md", 1)]
        assert await editor.follow(file, "@cl") == [(".claude/agents/clerk.md", 1)]
        assert await editor.follow(file, "[the") == [("report/notes%20one.md", 1)]
        assert await editor.follow(file, "docs/mo") == [("report/docs/more.md", 1)]
        assert await editor.follow(file, "Us") == []
        assert r"Files !\[things\](x)." in await editor.hover(file, "@cl")
        assert await editor.format(file) == []

        editor.type(".claude/agents/clerk.md")
        assert await editor.follow(".claude/agents/clerk.md", "`ch") == [("chart/SKILL.md", 1)]

        editor.type(file, editor.texts[file].replace("chrt", "bar-chart"))
        assert await editor.follow(file, "on: ba") == [("bar-chart/SKILL.md", 1)]
        editor.save(file)
        await editor.diagnostics(file, 0)

        (root / "skilllog.toml").write_text("rules = [")  # as another program would
        [fault] = await editor.diagnostics(file, 1)
        assert "skilllog.toml: it is not TOML" in fault.message
        assert await editor.hover(file, "`cha") is None

    in_editor(root, steps)


def test_a_project_with_no_skill_is_left_alone(make_library, in_editor):
    async def steps(editor):
        editor.type("README.md")
        await editor.diagnostics("README.md", 0)
        editor.type("new.skl", 'p("a").\nq(X) if p(X) and\nr(X) if p(X).\n')  # never saved, and broken from the start
        await editor.diagnostics("new.skl", 1)
        assert await editor.follow("new.skl", "q(X) if p") == [("new.skl", 1)]

    in_editor(make_library({}, {"README.md": "Hello"}), steps)
