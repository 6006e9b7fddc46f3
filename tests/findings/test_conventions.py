"""What a repository does on purpose, or took from elsewhere, is no warning. Each case has a twin that is one."""

import json

import pytest

from skilllog import Library

DEAD_LINK = "See [the forms](references/forms.md)."
PLUGIN = {".claude-plugin/plugin.json": '{"name": "tea"}'}


@pytest.fixture
def warned(found, skill_text):
    """The files that a rule warns of, among skills that are given by their bodies."""

    def warned(rule, bodies, files=None):
        skills = {f"{folder}/SKILL.md": skill_text(folder.split("/")[-1], body) for folder, body in bodies.items()}
        findings = found({}, skills | (files or {}), only=[rule])
        return sorted({each.path for each in findings if each.severity != "note"})

    return warned


@pytest.mark.parametrize(
    "sign",
    [
        {"skills/pdf/LICENSE.txt": "Theirs."},
        {"skills-lock.json": json.dumps({"skills": {"pdf": {"sourceType": "github"}, "own": {"sourceType": "local"}}})},
    ],
    ids=["licence", "lock file"],
)
def test_a_vendored_skill_is_for_its_own_project_to_mend(warned, sign):
    bodies = {"skills/pdf": DEAD_LINK, "skills/own": DEAD_LINK, "skills/third": ""}
    assert warned("broken_link", bodies, sign) == ["skills/own/SKILL.md"]


def test_a_licence_in_every_skill_shows_nothing(warned):
    assert warned("broken_link", {"skills/pdf": DEAD_LINK}, {"skills/pdf/LICENSE": "Ours."}) == ["skills/pdf/SKILL.md"]


def test_a_folder_of_vendored_or_archived_skills_is_spared_and_a_skill_of_that_name_is_not(warned):
    bodies = dict.fromkeys(["vendor/pdf", ".archive/old", "skills/archive", "skills/vendor"], DEAD_LINK)
    assert warned("broken_link", bodies) == ["skills/archive/SKILL.md", "skills/vendor/SKILL.md"]


def test_pages_that_all_have_strange_links_were_pasted(warned):
    pages = {f"skills/cli/references/{name}.md": "See [the index](index.md)." for name in ("a", "b", "c")}
    pages["skills/own/references/a.md"] = "See [the index](index.md)."
    assert warned("broken_link", {"skills/cli": "", "skills/own": ""}, pages) == ["skills/own/references/a.md"]


def test_a_page_that_is_built_from_a_skill_keeps_its_links(warned):
    rule = "---\ndescription: Brews.\n---\n"
    files = {"skills/pdf/references/forms.md": "", ".cursor/rules/pdf.mdc": rule + DEAD_LINK}
    files[".cursor/rules/own.mdc"] = rule + "See [the plan](plan.md)."
    assert warned("broken_link", {"skills/pdf": DEAD_LINK}, files) == [".cursor/rules/own.mdc"]


def test_only_a_guide_that_the_readme_leads_to_answers_for_its_fragments(warned):
    guides = dict.fromkeys(["docs/guide.md", "docs/old-talk.md"], "See [below](#gone).\n")
    files = guides | {"README.md": "See [the guide](./docs/guide.md)."}
    assert warned("broken_anchor", {"skills/brew": ""}, files) == ["docs/guide.md"]


def test_a_heading_in_a_block_of_code_still_guides_an_agent(warned):
    bodies = {"skills/fenced": "[Output](#output)\n\n```\n## Output\n```", "skills/gone": "[Output](#output)"}
    assert warned("broken_anchor", bodies) == ["skills/gone/SKILL.md"]


@pytest.mark.parametrize(("skills", "warnings"), [(2, 2), (5, 0)])
def test_paths_that_all_leave_out_the_category_are_written_as_installed(warned, skills, warnings):
    names = [f"brew{number}" for number in range(skills)]
    bodies = {f"skills/hot/{name}": f"Run `python skills/{name}/scripts/go.py`." for name in names}
    assert len(warned("missing_file", bodies, {f"{folder}/scripts/go.py": "" for folder in bodies})) == warnings


@pytest.mark.parametrize(("skills", "warnings"), [(2, 2), (3, 0)])
def test_many_links_out_of_a_plugin_are_for_browsing(warned, skills, warnings):
    bodies = {f"tea/skills/brew{number}": f"See [why](../../../why.md#L{number})." for number in range(skills)}
    files = {"tea/.claude-plugin/plugin.json": '{"name": "tea"}', "why.md": "Because."}
    assert len(warned("leaves_plugin", bodies, files)) == warnings


@pytest.mark.parametrize(("start", "is_warned"), [("", True), ("$(command -v python3 || command -v python) ", False)])
def test_a_substitution_may_be_the_interpreter(warned, start, is_warned):
    hooks = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": start + '"${CLAUDE_PLUGIN_ROOT}/go.py"'}]}]}}
    files = PLUGIN | {"hooks/hooks.json": json.dumps(hooks), "go.py": ""}
    assert bool(warned("not_executable", {"skills/brew": ""}, files)) == is_warned


@pytest.mark.parametrize(
    ("said", "is_warned"), [("3 skills", True), ("3 brewing skills", False), ("v1.2 had 3 skills", False)]
)
def test_a_count_of_some_skills_or_of_a_past_release_is_not_wrong(warned, said, is_warned):
    bodies = {f"skills/{name}": "" for name in ("brew", "pour", "rinse", "route")}
    assert bool(warned("wrong_count", bodies, {"README.md": f"# Tea\n\n{said}.\n"})) == is_warned


def test_a_plugin_need_not_list_all_of_another(warned):
    bodies = {f"core/skills/{name}": "" for name in ("brew", "pour", "rinse", "serve")}
    files = {f"{name}/README.md": "- `brew`: a\n- `pour`: b\n- `rinse`: c\n" for name in ("core", "extra")}
    files |= {f"{name}/.claude-plugin/plugin.json": json.dumps({"name": name}) for name in ("core", "extra")}
    assert warned("incomplete_catalogue", bodies, files) == ["core/README.md"]


@pytest.mark.parametrize(("line", "is_warned"), [("Use the Task tool.", True), ("You start via Task tool.", False)])
def test_an_agent_that_is_started_by_a_tool_does_not_need_it(warned, line, is_warned):
    agent = f"---\nname: taster\ndescription: Tastes.\ntools: Read\n---\n{line}\n"
    assert bool(warned("missing_tool", {"skills/brew": ""}, {".claude/agents/taster.md": agent})) == is_warned


def test_a_manifest_may_list_its_skills_by_name(found):
    files = {"plugin.json": json.dumps({"name": "tea", "skills": ["brew", "gone"]})}
    assert [each.message for each in found({"skills/brew": ""}, files, ["missing_file"])] == ["there is no `gone`"]


def test_a_page_that_is_named_like_a_skill_is_no_warning(warned, skill_text):
    files = {"docs/skill.md": "A skill is a folder.", "skills/brew/entry/skill.md": skill_text("entry")}
    files["skills/pour/skill.md"] = skill_text("pour")
    assert warned("file_name_case", {"skills/brew": ""}, files) == ["skills/pour/skill.md"]
    assert warned("invalid_front_matter", {"skills/brew": ""}, files) == []


@pytest.mark.parametrize(("pages", "warnings"), [(2, 2), (3, 0)])
def test_pages_none_of_whose_fragments_fit_were_cut_from_a_site(warned, pages, warnings):
    files = {f"skills/ui/references/{number}.md": "See [slots](#slots)." for number in range(pages)}
    assert len(warned("broken_anchor", {"skills/ui": ""}, files)) == warnings


def test_another_skills_page_of_that_name_is_no_guess(found, skill_text):
    files = {"skills/pdf/SKILL.md": skill_text("pdf", DEAD_LINK), "skills/tax/references/forms.md": ""}
    [finding] = found({"skills/tax": ""}, files, ["broken_link"])
    assert finding.message == "the link to `references/forms.md` leads nowhere"


def test_a_command_may_be_named_as_a_page_for_people_is(make_library):
    names = ["install", "license-check", "readme-writer", "INSTALL-NOTES", "README", "readme.ja"]
    root = make_library({"skills/brew": ""}, PLUGIN | {f"commands/{name}.md": "Do it." for name in names})
    commands = Library.open(root).query('part(Id, "command")')
    assert sorted(row["Id"] for row in commands) == [f"commands/{name}.md" for name in names[:3]]


def test_a_korean_particle_is_no_part_of_a_command(found, skill_text):
    files = {"skills/serve/SKILL.md": skill_text("serve", "```\n/warm-pot를 실행하세요\n```")}
    assert found({"skills/warm-pot": ""}, files, ["dangling_reference", "doubtful_reference"]) == ()


@pytest.mark.parametrize(("installer", "is_warned"), [({}, True), ({"install.sh": ""}, False)])
def test_an_installer_may_put_skills_in_the_home_folder(warned, installer, is_warned):
    bodies = {"skills/brew": "Run `sh ~/.claude/skills/brew/boil.sh`."}
    assert bool(warned("installed_path", bodies, PLUGIN | installer | {"skills/brew/boil.sh": ""})) == is_warned
