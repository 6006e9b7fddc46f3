"""Each small case is a skill of one library, which is checked once."""

import subprocess

import pytest

from skilllog import Library

OTHERS = {
    "sea/tie-knot/SKILL.md": "---\nname: tie-knot\n---\n",
    "sea/crew-scrub-deck/SKILL.md": "---\nname: crew-scrub-deck\n---\n",
    "sea/tie-knot/references/ends.md": "",
    "pond/.claude-plugin/plugin.json": '{"name": "pond"}',
    "pond/agents/net-keeper.md": "",
    "pond/skills/inspect/SKILL.md": "---\nname: inspect\n---\n",
    "hive/.claude-plugin/plugin.json": '{"name": "hive"}',
    "hive/skills/inspect/SKILL.md": "---\nname: inspect\n---\n",
    "hive/skills/take-honey/SKILL.md": "---\nname: take-honey\n---\n",
}
BUNDLED = ("references/Guide.md", "scripts/run.py", "forms.md", "assets/a b.png")

LISTED = "".join(f"- `{name}`\n" for name in ("tie-knot", "take-honey", "crew-scrub-deck", "crew-0", "crew-1"))

FAULTS = [
    ("Use the `long-gone` skill.", "dangling_reference", "no skill `long-gone`"),
    ("Use the long-gone skill.", "doubtful_reference", "`long-gone`"),
    ("Load the skill `long-gone`.", "dangling_reference", "`long-gone`"),
    ("次に `long-gone` スキルを実行する。", "dangling_reference", "`long-gone`"),
    ('Then `Skill("gone")`.', "dangling_reference", "`gone`"),
    (f"## Verwandtes\n\n{LISTED}- `long-gone`", "dangling_reference", "`long-gone`, though the 5 others"),
    ("## Related Skills\n\n- scrub-deck", "dangling_reference", "did you mean `crew-scrub-deck`?"),
    ("Use `tie-knto` first.", "dangling_reference", "did you mean `tie-knot`?"),
    ("Run /tie-knott now.", "dangling_reference", "did you mean `/tie-knot`?"),
    ("Use $tie-knott now.", "dangling_reference", "did you mean `$tie-knot`?"),
    ("Then use pond:take-honey.", "dangling_reference", "did you mean `hive:take-honey`?"),
    ("Then use apiary:take-honey.", "doubtful_reference", "did you mean `hive:take-honey`?"),
    ("Use the `apiary:inspect` skill.", "dangling_reference", "`apiary:inspect`"),
    ("Use the `inspect` skill.", "ambiguous_reference", "any of 2"),
    ("Use the `gone` skill.", "doubtful_reference", "`gone`"),
    ("Run /far-gone now.", "doubtful_reference", "`/far-gone`"),
    ("## Related Skills\n\n- **gone**: why", "doubtful_reference", "`gone`"),
    ("Install and use the `far-away` skill.", "doubtful_reference", "`far-away`"),
    ("See [it](../gone/SKILL.md).", "broken_link", "`../gone/SKILL.md`"),
    ("See [it](../tie-knot/references/gone.md).", "broken_link", "gone.md`"),
    ("![a picture](assets/gone.png)", "broken_link", "`assets/gone.png`"),
    ("<steps>\nSee [it](gone.md).", "broken_link", "`gone.md`"),
    ("See [it](references/guide.md#top).", "broken_link", "on disk is `references/Guide.md#top`"),
    ("See [it](reference/Guide.md).", "broken_link", "did you mean `references/Guide.md`?"),
    ("## Slow warming up\n\nSee [it](#slow-warming).", "broken_anchor", "did you mean `#slow-warming-up`?"),
    ("## 🔥 Firing\n\nSee [it](#firing).", "doubtful_anchor", "did you mean `#-firing`?"),
    ("Read FORMS.md and `FORMS.md`.", "missing_file", "on disk is `forms.md`"),
    ("| File | Has |\n|-|-|\n| **Forms.md** | all |", "missing_file", "on disk is `forms.md`"),
    ("Open `references/Giude.md`.", "missing_file", "did you mean `references/Guide.md`?"),
    ("Run `bash ${CLAUDE_SKILL_DIR}/bin/gone.sh`.", "missing_file", "`bin/gone.sh`"),
    ("Open `references/gone.md`.", "doubtful_file", "`references/gone.md`"),
    ("把图表保存到 `assets/monthly.svg`。", "doubtful_file", "`assets/monthly.svg`"),
    ("```sh\ncd x\npython scripts/gone.py", "doubtful_file", "`scripts/gone.py`"),
]
NO_FAULTS = [
    "Use `tie-knot`, sea/tie-knot, hive:take-honey and [it](../tie-knot/SKILL.md#top).",
    "```md\nUse the `long-gone` skill, [it](gone.md) and `references/gone.md`.\n```",
    "Write `[it](gone.md)` for a link.",
    "<!-- [it](gone.md) -->",
    "Tides follow the moon.[^1]\n\n[^1]: Almanac",
    "See [it]({url}), [it](path/to/file.md), `references/<topic>.md` and `scripts/*.py`.",
    "When building a `pdf-editor` skill, ask what it should do.",
    "Turn on the `auto-load` skill option, and check the skill `argument-hint` field.",
    "Mind the sea/land border and input/output.",
    "Read the whole skill, then run `/skill-name` and see [it](your-notes.md).",
    "Use `left-pad`, @some-person, `pond:max_depth` and chr1:100-200.",
    "Hand it to `pond:net-keeper`.",
    "Then edit `src/main.py`.",
    "The `tie-knot` skill has `references/ends.md`.",
    "## Übung `1` & mehr\n\n<a id='own'></a>See [it](#%C3%BCbung-1--mehr), [it](#own) and [it](forms.md#L3).",
    "See [it](assets/a%20b.png), [it](<assets/a b.png>), [it](references/), [it](#top) and [it](https://example.org/a.md).",
]
BODIES = [body for body, _, _ in FAULTS] + NO_FAULTS


@pytest.fixture(scope="module")
def findings_of(tmp_path_factory):
    root = tmp_path_factory.mktemp("library")
    files = dict(OTHERS)
    for number, body in enumerate(BODIES):
        files[f"sea/crew-{number}/SKILL.md"] = f"---\nname: crew-{number}\ndescription: Case.\n---\n{body}\n"
        files |= {f"sea/crew-{number}/{name}": "" for name in BUNDLED}
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SKILLLOG_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        with Library.open(root) as library:
            findings = library.check().findings
    return lambda body: [each for each in findings if each.path == f"sea/crew-{BODIES.index(body)}/SKILL.md"]


@pytest.mark.parametrize(("body", "rule", "words"), FAULTS)
def test_a_fault_is_one_finding_on_its_line(findings_of, body, rule, words):
    [finding] = findings_of(body)
    assert (finding.rule, finding.line) == (rule, 5 + body.count("\n"))
    assert finding.severity == ("note" if rule.startswith(("doubtful", "ambiguous")) else "warning")
    assert words in finding.message
    assert finding.help


@pytest.mark.parametrize("body", NO_FAULTS)
def test_a_look_alike_is_left_alone(findings_of, body):
    assert findings_of(body) == []


def test_a_dangling_edge_is_an_error_with_a_guess(found):
    [finding] = found({"write-report": "", "publish": "depends-on: write-reprot"})
    assert (finding.rule, finding.severity, finding.line) == ("dangling_reference", "error", 4)
    assert finding.message.endswith("did you mean `write-report`?")


def test_windows_files_give_the_same_lines(found, skill_text):
    text = skill_text("a", "Café.\n\nSee [it](gone.md).")
    [finding] = found({}, {"a/SKILL.md": ("\ufeff" + text).replace("\n", "\r\n")}, only="broken_link")
    assert finding.line == 7


def git(root, *words):
    command = ["git", "-C", root, "-c", "user.name=t", "-c", "user.email=t@example.org", *words]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def commit(root):
    git(root, "add", "-A")
    git(root, "commit", "-m", "next")
    return git(root, "rev-parse", "HEAD")[:7]


def warnings_in(root, rule):
    return [each for each in Library.open(root).check().findings if each.rule == rule]


def test_history_is_evidence_until_the_words_tell_of_the_removal(make_library, skill_text):
    files = {
        "brew/SKILL.md": skill_text("brew", "For details see warm-pot.\n\nPuis `notes/eau.md`."),
        "brew/notes/eau.md": "",
    }
    root = make_library({"warm-pot": ""}, files)
    git(root, "init")
    commit(root)
    assert Library.open(root).query("mentions(A, B)") == [{"A": "brew", "B": "warm-pot"}]
    git(root, "rm", "-r", "warm-pot", "brew/notes")
    assert "removed since the last commit" in warnings_in(root, "dangling_reference")[0].message
    removal = commit(root)
    assert f"warm-pot/SKILL.md was removed in {removal}" in warnings_in(root, "dangling_reference")[0].message
    assert f"brew/notes was removed in {removal}" in warnings_in(root, "missing_file")[0].message
    body = "Do not look to use warm-pot.\n\nUse the `never-here` skill."
    make_library({}, {"brew/SKILL.md": skill_text("brew", body)})
    assert len(warnings_in(root, "doubtful_reference")) == 1
    assert warnings_in(root, "dangling_reference") == []


def test_links_are_checked_in_guides_and_at_any_depth(make_library, skill_text):
    files = {
        "README.md": "[a](grow/SKILL.md), [b](gone/SKILL.md) and [c](grow/references/soil.md#clay).",
        "grow/SKILL.md": skill_text("grow", "See [soil](references/soil.md)."),
        "grow/references/soil.md": "# Soil\n\nSee [water](references/water.md) and [more](deep/more.md).",
        "grow/references/water.md": "",
        "grow/references/deep/more.md": "See [rain](rain.md).",
        "tests/fixtures/README.md": "[a](gone.md)",
    }
    root = make_library({}, files)
    links = {each.path: each.message for each in warnings_in(root, "broken_link")}
    assert links.keys() == {"README.md", "grow/references/soil.md", "grow/references/deep/more.md"}
    assert links["grow/references/soil.md"].endswith("did you mean `water.md`?")
    assert [each.path for each in warnings_in(root, "broken_anchor")] == ["README.md"]


def test_links_that_one_move_broke_share_a_cause_and_have_sure_targets(make_library, skill_text):
    body = "See [a](../old/b/notes/a.md) and [b](../old/b/notes/b.md)."
    files = {"a/SKILL.md": skill_text("a", body), "new/old/b/notes/a.md": "", "new/old/b/notes/b.md": ""}
    library = Library.open(make_library({}, files))
    assert library.query('cause("broken_link", _, _, Cause)') == [{"Cause": "what these look for in . is in new"}]
    targets = [row["Meant"] for row in library.query("sure_target(_, _, _, Meant)")]
    assert sorted(targets) == ["../new/old/b/notes/a.md", "../new/old/b/notes/b.md"]


def test_a_link_follows_the_move_that_git_records_and_not_a_namesake(make_library, skill_text):
    files = {"a/SKILL.md": skill_text("a", "See [it](notes/deep/x.md) and [it](notes/y.md)."), "a/notes/y.md": "Why."}
    root = make_library({"b": ""}, files | {"a/notes/deep/x.md": "One.", "b/notes/deep/x.md": "Other."})
    git(root, "init")
    commit(root)
    git(root, "mv", "a/notes", "a/docs")
    (root / "a/docs/deep/x.md").write_text("Changed on the way.")
    commit(root)
    library = Library.open(root)
    assert {row["Meant"] for row in library.query("sure_target(_, _, _, Meant)")} == {"docs/deep/x.md", "docs/y.md"}
    assert library.query('cause("broken_link", _, _, C)') == [{"C": "what these look for in a/notes is in a/docs"}]


def test_a_fault_is_reported_in_the_source_of_a_generated_tree(make_library, skill_text):
    body = "See [it](gone.md)."
    files = {".claude/skills/a/SKILL.md": body, "src/skills/a/SKILL.md": f"<!-- Generated. Do not edit. -->\n\n{body}"}
    root = make_library({}, {path: skill_text("a", text) for path, text in files.items()})
    assert [each.path for each in warnings_in(root, "broken_link")] == [".claude/skills/a/SKILL.md"]


def test_a_file_that_a_skill_names_is_not_taken_for_its_sample(make_library):
    page = "---\nname: {}\n---\n\n{}\n".format
    files = {"skills/price/SKILL.md": page("price", "Read `site/survey.md`."), "jobs/barn/site/survey.md": ""}
    assert Library.open(make_library({}, files)).query("doubtful_file(S, _)") == [{"S": "price"}]
    files["examples/barn/site/survey.md"] = files.pop("jobs/barn/site/survey.md")
    assert Library.open(make_library({}, files, root="other")).query("doubtful_file(S, _)") == []


def test_lost_headings_of_one_page_are_told_once(cli, make_library):
    root = make_library({}, {"a/SKILL.md": "---\nname: a\n---\n\n# Top\n\n[x](#gutters)\n\n[y](#chimney)\n"})
    assert "1 more like it, since a/SKILL.md has no heading like any of these" in cli("check", "-L", root).out
