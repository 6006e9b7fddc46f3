import pytest

from skilllog.engine.references import find_references
from skilllog.engine.repository import Prose

LIBRARY = {
    "sea/knot/SKILL.md": "---\nname: knot\n---\n",
    "land/setup/SKILL.md": "---\nname: camp-setup\n---\n",
    "boat/skills/row/SKILL.md": "---\nname: row\n---\n",
    "boat/.claude-plugin/plugin.json": '{"name": "boat"}',
}


@pytest.fixture
def mentions(scanner_of):
    def mentions(body):
        scanner, resolver = scanner_of(LIBRARY | {"sea/sail/SKILL.md": f"---\nname: sail\n---\n{body}\n"})
        return list(scanner.of(resolver.skill("sail")).mentions)

    return mentions


@pytest.mark.parametrize(
    "body",
    [
        "See sea/knot.",
        "Use `knot` first, and `knot` again.",
        "Use the **knot** skill.",
        "Café ☕ é é é é é é é é é é é é, use the\nknot skill.",
        "See [this](../knot/SKILL.md#ends).",
        "See [this](../knot/references/ends.md).",
        "Read `../knot/SKILL.md`.",
        "Ask @knot.",
        "Run /knot now.",
        "Run `/knot --tight`.",
        "## Related skills\n\n- knot - for ropes",
        "## See also\n\n### Ropes\n\n1. **knot**: for ropes",
        "## Related\n\n| Skill | Use |\n|-|-|\n| knot | ropes |",
        "**Related skills:**\n\n- knot",
        "Related skills: other, knot.",
        "Works well with: other, knot",
        "## Integration with other skills\n\n* **knot** \u2192 ropes",
        "## Related skills\n\n| Need | Skill |\n|-|-|\n| ropes | `@[sea/knot]` |",
        "[ends]: ../knot/SKILL.md\n\nSee [this][ends].",
    ],
)
def test_a_mention(mentions, body):
    assert mentions(body) == [("knot", 4 + body.count("\n"))]


@pytest.mark.parametrize(
    "body",
    [
        "Tie a knot in a row.",
        "```\nUse `knot` and sea/knot\n```",
        "    sea/knot",
        "<!-- `knot` -->",
        "Write to me@knot or see https://example.org/knot and [this](https://example.org/sea/knot).",
        "Use `sail`, `ship:row`, `knot()` and `tie knot`.",
        "Run `setup`.",
        "## Related\n\n- knot the ends together",
        "## Related\n\n## Steps\n\n- knot",
        ">" * 10_000 + "[" * 10_000,
    ],
    ids=lambda body: body[:30],
)
def test_no_mention(mentions, body):
    assert mentions(body) == []


def test_references_are_kept_as_written_with_their_places():
    prose = Prose("Café: boat:row.\n> Then `` ship:row ``\n> and the `gone` skill, or [it](a/b.md).", 4)
    found = sorted((*each.position(prose), each.written, each.form) for each in find_references(prose))
    assert found == [
        (4, 6, "boat:row", "plugin"),
        (5, 10, "ship:row", "plugin"),
        (6, 11, "gone", "phrase"),
        (6, 32, "a/b.md", "link"),
    ]


def test_a_plugin_skill_that_says_its_own_name_does_not_mention_its_namesake(scanner_of):
    announcing = "---\nname: row\n---\nI am using the `row` skill, with `knot`.\n"
    files = {"boat/skills/row/SKILL.md": announcing, "sea/row/SKILL.md": "---\nname: row\n---\n"}
    scanner, resolver = scanner_of(LIBRARY | files)
    source = resolver.skill("boat:row")
    assert [each.target for each in scanner.of(source).mentions] == ["knot"]
    assert resolver.resolve("row", source) == ("row",)
