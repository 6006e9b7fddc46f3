import pytest

TEMPLATE = """{mark}---
name: gtm-a
description: {description}
depends-on: {prefix}go-live, gtm-go-liev
---
See [it](references/{guide}.md#top), [that]({folder}/more.md) and [the lost](gone.md).

## Related skills

- **{prefix}go-live**: to go-live
- {plugin}:inspect
"""
BROKEN = {"mark": "\ufeff", "description": 'Sell. Use when: "asked"', "prefix": ""}
BROKEN |= {"guide": "guide", "folder": "reference", "plugin": "pond"}
MENDED = {"mark": "", "description": r'"Sell. Use when: \"asked\""', "prefix": "gtm-"}
MENDED |= {"guide": "Guide", "folder": "references", "plugin": "hive"}


def text(parts):
    return TEMPLATE.format(**parts).replace("\n", "\r\n").encode()


@pytest.fixture
def root(make_library):
    files = {f"{name}/.claude-plugin/plugin.json": f'{{"name": "{name}"}}' for name in ("pond", "hive")}
    files |= {"gtm-a/SKILL.md": text(BROKEN), "gtm-a/references/Guide.md": "", "gtm-a/references/more.md": ""}
    return make_library({"gtm-go-live": "", "hive/skills/inspect": "", "pond/skills/fish": ""}, files)


def test_only_certain_fixes_are_made_and_only_with_write(cli, root, snapshot):
    before = snapshot(root)
    assert "+depends-on: gtm-go-live, gtm-go-liev\n" in cli("check", "--fix", "-L", root).out
    assert snapshot(root) == before
    outcome = cli("check", "--fix", "--write", "-L", root, "--format", "json")
    assert snapshot(root) == before | {"gtm-a/SKILL.md": text(MENDED)}
    assert outcome.status == 1
    assert [each["rule"] for each in outcome.json["findings"]] == ["dangling_reference", "broken_link"]
    assert "nothing to change" in cli("check", "--fix", "--write", "-L", root).err


def test_an_ignored_finding_is_not_fixed(cli, root):
    (root / "skilllog.toml").write_text('[[ignore]]\nrule = "broken_link"')
    cli("check", "--fix", "--write", "-L", root)
    assert (root / "gtm-a/SKILL.md").read_bytes() == text(MENDED | {"guide": "guide", "folder": "reference"})


@pytest.mark.parametrize(
    ("rule", "fix", "left"),
    [("invalid_front_matter", "quote_description", "mark"), ("byte_order_mark", "remove_bom", "description")],
)
def test_the_rules_say_which_file_fixes_are_made(cli, root, rule, fix, left):
    (root / "team.skl").write_text(f'replace certain_file_fix("{rule}", S, "{fix}") if skill(S).')
    cli("check", "--fix", "--write", "-L", root, "--rules", root / "team.skl")
    assert (root / "gtm-a/SKILL.md").read_bytes() == text(MENDED | {left: BROKEN[left]})


def test_an_unknown_file_fix_is_refused_by_name(cli, root):
    (root / "team.skl").write_text('extend certain_file_fix("byte_order_mark", "gtm-a", "strip").')
    outcome = cli("check", "--fix", "-L", root, "--rules", root / "team.skl")
    assert outcome.status == 2 and "no fix `strip`" in outcome.err


def test_nothing_is_written_through_a_link_that_leaves_the_library(cli, root, make_library, snapshot):
    other, before = make_library({"own": ""}, root="other"), snapshot(root)
    (other / "gtm-a").symlink_to(root / "gtm-a")
    assert "leaves the library" in cli("check", "--fix", "--write", "-L", other).err
    assert snapshot(root) == before


def test_write_alone_is_bad_usage(cli, root):
    assert cli("check", "--write", "-L", root).status == 2


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"references\api.md#top", "references/api.md#top"),
        (r".\references\API.md", "./references/api.md"),
        (r"..\b\SKILL.md", "../b/SKILL.md"),
        ("references/Style%20Guide.md?raw=1#top", "references/style%20guide.md?raw=1#top"),
        ("<references/Style Guide.md>", "<references/style guide.md>"),
    ],
)
def test_links_as_written_on_windows(cli, make_library, written, meant):
    text = "---\nname: a\ndescription: Links.\n---\nSee [it]({}).\n"
    files = {"a/SKILL.md": text.format(written), "a/references/api.md": "", "a/references/style guide.md": ""}
    root = make_library({"b": ""}, files)
    assert cli("check", "--fix", "--write", "--fail-on", "note", "-L", root).status == 0
    assert (root / "a/SKILL.md").read_text() == text.format(meant)


def test_a_fixed_dependency_keeps_its_version(cli, make_library):
    keys = 'metadata: {"openclaw":{"requires":{"bins":["Knot"],"skills":["%"]}}}\nrequires:\n- skill: %@^1.2'
    root = make_library({"knot": "", "user": keys.replace("%", "Knot")})
    assert cli("check", "--fix", "--write", "-L", root).status == 0
    assert keys.replace("%", "knot") in (root / "user/SKILL.md").read_text()


@pytest.mark.parametrize("written", ["@acme/sdk", "acme:sdk", "acme/sdk", "acme:Acme-SDK", "readme.md"])
def test_what_may_be_a_package_a_metric_or_the_users_file_stays(cli, make_library, snapshot, written):
    text = f"---\nname: acme-cli\ndescription: Builds.\n---\nThis feeds `{written}` with data.\n"
    files = {"acme/.claude-plugin/plugin.json": '{"name": "acme"}', "acme/skills/acme-cli/SKILL.md": text}
    root = make_library({"acme/skills/acme-sdk": ""}, files | {"acme/skills/acme-cli/README.md": "Hello."})
    before = snapshot(root)
    cli("check", "--fix", "--write", "-L", root)
    assert snapshot(root) == before


def test_links_with_one_sure_target_are_mended_in_every_kind_of_file(cli, make_library):
    texts = {
        "README.md": "See [it](%) and [it again](%#top). Then [this](skills/a/gone.md).\n",
        "agents/helper.md": "---\nname: helper\ndescription: Helps.\n---\nRead [it](../%).\n",
        "skills/b/notes/more.md": "Read [it](../../../%).\n\nRead [it](../../../%) again.\n",
    }
    files = {path: text.replace("%", "skills/a/guide.md") for path, text in texts.items()}
    root = make_library({"skills/a": "", "skills/b": ""}, files | {"skills/a/Guide.md": "# Top\n"})
    (root / "latin.md").write_bytes("É [it](skills/a/guide.md)".encode("latin-1"))
    cli("check", "--fix", "--write", "-L", root)
    assert all((root / path).read_text() == text.replace("%", "skills/a/Guide.md") for path, text in texts.items())
    assert (root / "latin.md").read_bytes() == "É [it](skills/a/guide.md)".encode("latin-1")


def test_only_a_path_that_surely_means_the_skills_own_file_is_mended(make_library, cli):
    left = [
        "Run `script/build.sh` in the target repository.",
        "Im Zielprojekt:\n\n```sh\nbash script/build.sh\n```",
        "Read `reference/api.md`.",
        "Write the output to `${CLAUDE_SKILL_DIR}/reference/api.md`.",
        "A link such as [api](reference/api.md) fails on Linux.",
        "Schlecht: [api](references/API.md)",
        "[api](references/API.md) fails on Linux.",
        "Vorher:\n\n- [api](references/API.md)\n\nNachher:\n\n- [api](references/api.md)",
        "## Bad\n\n- [api](references/API.md)",
        "See [api](references/API.md) for how not to link.",
    ]
    mended = [
        "Run `${CLAUDE_SKILL_DIR}/script/build.sh`.",
        "- [api](reference/api.md): calls",
        "[api](reference/api.md)",
    ]
    texts = {f"s{n}": f"---\nname: s{n}\ndescription: A.\n---\n{body}\n" for n, body in enumerate(left + mended)}
    files = {f"{name}/SKILL.md": text for name, text in texts.items()}
    files |= {f"{name}/{file}": "" for name in texts for file in ("references/api.md", "scripts/build.sh")}
    root = make_library({}, files)
    cli("check", "--fix", "--write", "-L", root)
    bodies = [(root / name / "SKILL.md").read_text().split("---\n")[2].strip() for name in texts]
    assert bodies == left + [
        each.replace("script/", "scripts/").replace("reference/", "references/") for each in mended
    ]


def test_a_link_to_a_bundled_folder_is_not_pointed_out_of_its_skill(cli, make_library):
    front = "---\nname: weld\ndescription: Welds.\n---\n"
    files = {"skills/weld/SKILL.md": front + "See [gas](references/gas.md).\n\nSee [the index](notes/index.md).\n"}
    root = make_library({}, files | {"references/gas.md": "Argon.", "notes/index.md": "All."})
    outcome = cli("check", "--fix", "--write", "-L", root, "--format", "json")
    mended = front + "See [gas](references/gas.md).\n\nSee [the index](../../notes/index.md).\n"
    assert (root / "skills/weld/SKILL.md").read_text() == mended
    assert [each["line"] for each in outcome.json["findings"] if each["rule"] == "broken_link"] == [5]
