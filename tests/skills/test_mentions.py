import pytest

from skilllog.engine.skills import Resolver, find_mentions, find_references

LIBRARY = {
    "sea/knot/SKILL.md": "---\nname: knot\n---\n",
    "land/setup/SKILL.md": "---\nname: camp-setup\n---\n",
    "boat/skills/row/SKILL.md": "---\nname: row\n---\n",
    "boat/.claude-plugin/plugin.json": '{"name": "boat"}',
}


@pytest.fixture
def load(read):
    def load(body):
        resolver = Resolver(read(LIBRARY | {"sea/sail/SKILL.md": f"---\nname: sail\n---\n{body}\n"}).skills)
        return resolver.skill("sail"), resolver

    return load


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
    ],
)
def test_a_mention(load, body):
    assert find_mentions(*load(body)) == [("knot", 4 + body.count("\n"))]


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
def test_no_mention(load, body):
    assert find_mentions(*load(body)) == []


def test_references_are_kept_as_written_whether_or_not_they_resolve(load):
    skill, resolver = load("Use boat:row.\nThen `ship:row`\nand the `gone` skill.")
    assert find_references(skill) == [("boat:row", "plugin", 4), ("ship:row", "plugin", 5), ("gone", "phrase", 6)]
    assert find_mentions(skill, resolver) == [("boat:row", 4)]
