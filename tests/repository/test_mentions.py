import pytest

from skilllog.engine.references import scan
from skilllog.engine.references.markdown import marked_lines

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
        return list({(each.target, each.line): None for each in scanner.of(resolver.skill("sail")).skills})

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
        "See [this][ends].\n\n[ends]: ../knot/SKILL.md",
        "For details see knot.",
        "<instructions>\nUse `knot`.",
        "<step n='1'>\n    Use `knot`.",
        "先に`knot`を使う。",
        "```\nSkill('knot')",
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
        "```markdown\n```sh\nls\n```\nUse `knot`.\n```",
        "```markdown\nRun:\n\n```\nls\n```\n\nUse `knot`.\n```",
        ">" * 10_000 + "[" * 10_000,
    ],
    ids=lambda body: body[:30],
)
def test_no_mention(mentions, body):
    assert mentions(body) == []


def test_mentions_are_kept_as_written_with_their_places():
    text = "Café: boat:row.\r\n> Then `` ship:row ``\r\n> and the `gone` skill, or [it](a/b.md), in docs/[slug]/x.md."
    found = [(each.line, each.column, each.written, each.form) for each in scan(text, 4).mentions]
    assert found == [
        (4, 6, "boat:row", "plugin"),
        (5, 10, "ship:row", "plugin"),
        (6, 11, "gone", "phrase"),
        (6, 32, "a/b.md", "link"),
        (6, 44, "docs/[slug]/x.md", "path"),
    ]


def test_a_mention_has_what_stands_around_it():
    text = "# Title\n## Ropes\n<notes>\n\nPick one:\n\n"
    text += "| Need | Skill |\n|-|-|\n| ends | `tie-off` |\n| ties | `lash` |\n\n</notes>\n"
    first, second, last = (e for e in scan(text + "Rest. Then run\n`stow`, too. Go.").mentions if e.markup == "code")
    assert (first.heading, first.lead, first.column_title, first.tag) == ("Ropes", "Pick one:", "Skill", "notes")
    assert (first.layout, first.sentence, first.group) == ("row", "ends | `tie-off`", second.group)
    assert (last.layout, last.sentence, last.group, last.tag) == ("paragraph", "Then run `stow`, too.", None, "")


def test_headings_and_blocks_come_from_the_same_walk():
    found = scan("# A `b` & c\n\n## Ends\n## Ends\n\n```sh\n# no heading\n```\n\n手順\n---\n<a id='Own'></a>")
    assert [(each.anchor, each.line, each.is_empty) for each in found.headings] == [
        ("a-b--c", 1, False),
        ("ends", 3, True),
        ("ends-1", 4, False),
        ("手順", 10, False),
    ]
    assert found.blocks == [("sh", "# no heading\n", 7)]
    assert "own" in found.anchors


def test_a_footnote_is_no_link():
    assert scan("Tides follow the moon.[^1]\n\n[^1]: Almanac\n").links == []


def test_a_fence_that_is_never_closed_nests_nothing():
    assert [each.written for each in scan("```sh\nls\n```py\nx\n```\n[it](a.md)").links] == ["a.md"]


def test_a_known_name_is_found_wherever_it_is_a_whole_word():
    found = scan("Tie a knot, run `/knot`, read sea/knot/ends.md or knot-ends.\n\n    knot\n").find(["knot"])
    assert [(each.form, each.markup) for each in found] == [
        ("word", ""),
        ("slash", "code"),
        ("word", ""),
        ("word", "block"),
    ]


def test_a_plugin_skill_that_says_its_own_name_does_not_mention_its_namesake(scanner_of):
    announcing = "---\nname: row\n---\nI am using the `row` skill, with `knot`.\n"
    files = {"boat/skills/row/SKILL.md": announcing, "sea/row/SKILL.md": "---\nname: row\n---\n"}
    scanner, resolver = scanner_of(LIBRARY | files)
    source = resolver.skill("boat:row")
    assert [each.target for each in scanner.of(source).skills] == ["knot"]
    assert resolver.resolve("row", source) == ("row",)


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("**.site/plan.md for short jobs** comes first.", ".site/plan.md"),
        ("Save it (*./site/plan.md*) now.", "./site/plan.md"),
        ("Read **/plan.md now.", "**/plan.md"),
        ("Read site/*.d/plan.md now.", "site/*.d/plan.md"),
    ],
)
def test_the_stars_of_emphasis_are_no_part_of_a_path(text, path):
    assert [each.written for each in scan(text).paths] == [path]


def test_a_bold_name_may_end_its_sentence():
    assert [(each.written, each.markup) for each in scan("It goes to **tie-knot**.").mentions] == [("tie-knot", "bold")]


def test_lines_are_marked_by_their_fences():
    lines = [
        ("Tie it:", "text"),
        ("````md", "fence"),
        ("```", "code"),
        ("````", "fence"),
        ("- then", "text"),
        ("  ~~~", "fence"),
        ("  pull", "code"),
        ("  ~~~", "fence"),
        ("", "text"),
        ("```", "fence"),
        ("never closed", "code"),
    ]
    assert list(marked_lines("\n".join(line for line, _ in lines))) == lines
