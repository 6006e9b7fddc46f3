"""Each case is a skill of one library, which is checked once."""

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

FAULTS = [
    ("Use the `gone` skill.", "dangling_reference", "no skill `gone`"),
    ("Use the long-gone skill.", "dangling_reference", "`long-gone`"),
    ("Load the skill `long-gone`.", "dangling_reference", "`long-gone`"),
    ("## Related Skills\n\n- **gone**: why", "dangling_reference", "`gone`"),
    ("## Related\n\n- tie-knot\n- long-gone", "dangling_reference", "`long-gone`"),
    ("## Related Skills\n\nWorks well with: `tie-knot`, `gone`", "dangling_reference", "`gone`"),
    ("## Related Skills\n\n- `@long-gone`", "dangling_reference", "`@long-gone`"),
    ("## Related Skills\n\n- scrub-deck", "dangling_reference", "did you mean `crew-scrub-deck`?"),
    ("See `sea/gone`.", "dangling_reference", "`sea/gone`"),
    ("For that, see sea/long-gone.", "dangling_reference", "`sea/long-gone`"),
    ("It lives in `land/tie-knot`.", "dangling_reference", "did you mean `sea/tie-knot`?"),
    ("Use `tie-knto` first.", "dangling_reference", "did you mean `tie-knot`?"),
    ("Ask @tie-knott.", "dangling_reference", "did you mean `@tie-knot`?"),
    ("Run /tie-knott now.", "dangling_reference", "did you mean `/tie-knot`?"),
    ("Then pond:gone does it.", "dangling_reference", "`pond:gone`"),
    ("Then apiary:take-honey does it.", "dangling_reference", "did you mean `hive:take-honey`?"),
    ("Use the `apiary:inspect` skill.", "dangling_reference", "`apiary:inspect`"),
    ("Use the `inspect` skill.", "ambiguous_reference", "any of 2"),
    ("Run /long-gone now.", "doubtful_reference", "`/long-gone`"),
    ("## See also\n\n- some_thing\n- left-pad", "doubtful_reference", "`left-pad`"),
    ("## Related skills (optional)\n\n- `far-away`", "doubtful_reference", "`far-away`"),
    ("See [it](../gone/SKILL.md).", "broken_link", "`../gone/SKILL.md`"),
    ("See [it](../tie-knot/references/gone.md).", "broken_link", "gone.md`"),
    ("![a picture](assets/gone.png)", "broken_link", "`assets/gone.png`"),
    ("See [it](references/guide.md#top).", "broken_link", "on disk is `references/Guide.md#top`"),
    ("See [it](reference/Guide.md).", "broken_link", "did you mean `references/Guide.md`?"),
    ("Open `references/gone.md`.", "missing_file", "`references/gone.md`"),
    ("- **assets/gone.csv**: the data", "missing_file", "`assets/gone.csv`"),
    ("Read FORMS.md and `FORMS.md`.", "missing_file", "on disk is `forms.md`"),
    ("Run `python scripts/gone.py --all`.", "missing_file", "`scripts/gone.py`"),
    ("Run `bash ${CLAUDE_SKILL_DIR}/bin/gone.sh`.", "missing_file", "`bin/gone.sh`"),
    ("```sh\ncd x\npython scripts/gone.py", "doubtful_file", "`scripts/gone.py`"),
]
NO_FAULTS = [
    "Use `tie-knot`, sea/tie-knot, hive:take-honey and [it](../tie-knot/SKILL.md#top).",
    "```\nUse the `gone` skill, [it](gone.md) and `references/gone.md`.\n```",
    "Write `[it](gone.md)` for a link.",
    "<!-- [it](gone.md) -->",
    "See [it]({url}), [it](path/to/file.md), `references/<topic>.md` and `scripts/*.py`.",
    "### [Persona Name]\n\n[What they do]\n\n- [Next page](./next.md)",
    "When building a `pdf-editor` skill, ask what the pdf-editor skill should do.",
    "**Example**: `scripts/rotate.py` turns pages.\n\nKeep `scripts/rotate.py` short.",
    "Mind the sea/land border, input/output, and sea/fresh-water fish.",
    "Read the whole skill, and use the domain-specific skill.",
    "Use `left-pad`, @some-person and chr1:100-200.",
    "Hand it to `pond:net-keeper`.",
    "## Related agents\n\n- `tie-knot`\n- `project-planner`",
    "Save the result to `assets/out.png`, then edit `src/main.py`.",
    "Match the pipeline's `assets/schema.json`.",
    "The `tie-knot` skill has `references/ends.md`.",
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
    assert finding.severity == ("note" if rule.startswith("doubtful") else "warning")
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
