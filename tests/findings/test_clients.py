def places(outcome, rule):
    return [(each["path"], each["message"]) for each in outcome.json["findings"] if each["rule"] == rule]


def test_the_limits_of_the_specification(found, skill_text):
    files = {
        "long/SKILL.md": skill_text("long", description="é" * 1025),
        "full/SKILL.md": skill_text("full", description="è" * 1024),
        "Upper/SKILL.md": skill_text("Upper"),
        "mute/SKILL.md": "---\nname: mute\n---\n",
        "cut/SKILL.md": skill_text("cut", description="Number boxes from #1 up."),
    }
    assert [(each.skills[0], each.rule, each.line) for each in found({}, files)] == [
        ("Upper", "invalid_name", 2),
        ("cut", "truncated_description", 3),
        ("long", "too_long", 3),
        ("mute", "missing_field", 1),
    ]


def test_only_a_named_client_is_checked(cli, make_library):
    root = make_library({".agents/skills/a": "", ".agents/skills/group/b": "", ".claude/skills/c": ""})
    assert cli("check", "-L", root, "--format", "json").json["findings"] == []
    outcome = cli("check", "-L", root, "--client", "gemini-cli", "--format", "json")
    assert [path for path, _ in places(outcome, "client_skips")] == [
        ".agents/skills/group/b/SKILL.md",
        ".claude/skills/c/SKILL.md",
    ]


def test_the_home_skill_hides_the_projects(cli, make_library, monkeypatch):
    project, home = (make_library({".claude/skills/pack": ""}, root=name) for name in ("project", "home"))
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(home))
    outcome = cli("check", "-L", project, "-L", home / ".claude/skills", "--client", "claude-code", "--format", "json")
    [(path, message)] = places(outcome, "client_shadows")
    assert path == ".claude/skills/pack/SKILL.md"
    assert "the home skill wins" in message


def test_a_catalogue_over_the_budget_of_a_configured_client(cli, make_library):
    config = 'clients = ["codex", "claude-code"]\n[params]\ncontext_tokens = 400'
    outcome = cli("check", "-L", make_library({"a": "", "bbbb": ""}, {"skilllog.toml": config}), "--format", "json")
    [(path, message)] = places(outcome, "catalogue_over_budget")
    assert path == "bbbb/SKILL.md"
    assert "takes 22 characters and claude-code allows 16" in message


def test_an_unknown_client_fails_with_the_known_ones(cli, make_library):
    outcome = cli("check", "-L", make_library({"a": ""}), "--client", "gemni")
    assert outcome.status == 1
    assert "gemini-cli" in outcome.out


def test_claude_code_knows_a_skill_by_its_folder(cli, make_library, skill_text, monkeypatch):
    ours = {".claude/skills/pack/SKILL.md": skill_text("one"), ".claude/skills/wrap/SKILL.md": skill_text("two")}
    project = make_library({}, ours, root="project")
    home = make_library({}, {".claude/skills/pack/SKILL.md": skill_text("two")}, root="home")
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(home))
    outcome = cli("check", "-L", project, "-L", home / ".claude/skills", "--client", "claude-code", "--format", "json")
    assert [path for path, _ in places(outcome, "client_shadows")] == [".claude/skills/pack/SKILL.md"]


def test_what_claude_codes_catalogue_counts(cli, make_library):
    config = 'clients = ["claude-code"]\n[params]\ncontext_tokens = 100'
    skills = {"a": "when_to_use: Often.", "bbbb": "disable-model-invocation: ON"}
    outcome = cli("check", "-L", make_library(skills, {"skilllog.toml": config}), "--format", "json")
    [(_, message)] = places(outcome, "catalogue_over_budget")
    assert f"takes {len('a' + 'Does a.' + 'Often.')} characters" in message
