"""Which files are read out. Each secret holds the word `hush`."""

import random
import subprocess

import pytest

from skilllog import Library
from skilllog.cli.server import Tokens
from skilllog.cli.server.skill_files import served_files

CONFIG = '{"mcpServers": {"hush": {"command": "./bin/hush.sh", "env": {"A": "hush"}}}}'


@pytest.fixture(autouse=True)
def own_git_config(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))


def git(root, *arguments):
    command = ["git", "-C", root, "-c", "user.name=A", "-c", "user.email=a@example.com", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def read_out(root):
    """All that a caller can get: facts, findings and served files."""
    with Library.open(root) as library:
        queries = ("line(_, _, T)", "setting(_, K, V)", "part_name(_, N)")
        served = [
            file.read_text()
            for skill in library.skills.values()
            for file in served_files(library.session, skill).values()
        ]
        return repr([*map(library.query, queries), [each.message for each in library.check().findings], served])


def files_read(root):
    with Library.open(root) as library:
        return {row["F"] for row in library.query("line(F, 1, _)")}


@pytest.mark.parametrize("way", ["gitignore", "info", "default", "configured", "case", "worktree", "no git", "above"])
def test_each_way_to_ignore_withholds_a_file(make_library, tmp_path, monkeypatch, way):
    root = make_library({"a": ""}, root="top")
    git(root, "init")
    if way == "worktree":
        git(root, "add", ".")
        git(root, "commit", "-m", "Start")
        git(root, "worktree", "add", root := tmp_path / "second")
    write(root / "a/mine.md", "See [hush](hush.md).")
    write(root / ".mcp.json", CONFIG)
    root = root / "a" if way == "above" else root
    assert "hush" in read_out(root)
    places = {"default": "config/git/ignore", "configured": "patterns"}
    places |= dict.fromkeys(("info", "worktree", "no git"), "top/.git/info/exclude")
    write(tmp_path / places.get(way, "top/.gitignore"), "MINE.*\n.MCP.json" if way == "case" else "mine.*\n.mcp.json")
    if way == "configured":
        git(root, "config", "--global", "core.excludesFile", tmp_path / "patterns")
    elif way == "case":
        git(root, "config", "core.ignoreCase", "true")
    elif way == "no git":
        monkeypatch.setenv("PATH", "")
    assert "hush" not in read_out(root)


@pytest.mark.parametrize(
    "name",
    [
        ".env",
        "a/.env.local",
        "a/prod.env",
        "a/id_rsa",
        "a/tls.pem",
        "a/token.json",
        ".aws/config",
        "CLAUDE.local.md",
    ],
)
def test_a_secret_is_known_by_its_name_with_no_git(make_library, name):
    root = make_library({"a": ""}, {name: "hush", ".env.example": "KEY="})
    (root / "a/alias.txt").symlink_to(root / name)
    assert "hush" not in read_out(root)
    assert ".env.example" in files_read(root)


def test_a_key_in_a_config_that_nobody_committed_is_withheld(make_library):
    config = '{"mcpServers": {"hub": {"command": "node", "env": {"HUB_KEY": "%s"}}}}'
    root = make_library({"a": ""}, {".mcp.json": config % "hush", "b/.mcp.json": config % "${HUB_KEY}"})
    assert "hush" not in read_out(root) and "b/.mcp.json" in files_read(root)


def test_what_git_tracks_is_read_unless_it_holds_keys(make_library):
    root = make_library({"a": ""}, {".gitignore": "*.txt", "kept.txt": "x", ".npmrc": "x", ".env": "hush"})
    git(root, "init")
    git(root, "add", "--force", ".")
    assert files_read(root) == {"a/SKILL.md", ".gitignore", "kept.txt", ".npmrc"}


@pytest.mark.parametrize("pattern", [".claude/", ".claude/**", "*"])
def test_an_installed_skill_is_read_but_for_what_a_pattern_names(make_library, pattern):
    files = {".claude/skills/a/guide.md": "x", ".claude/skills/a/cookies.txt": "hush", ".claude/notes.txt": "hush"}
    root = make_library({".claude/skills/a": ""}, files | {".gitignore": f"cookies.txt\n{pattern}"})
    git(root, "init")
    assert "hush" not in read_out(root) + read_out(root / ".claude/skills")
    assert ".claude/skills/a/guide.md" in files_read(root) and "a/guide.md" in files_read(root / ".claude/skills")


@pytest.mark.parametrize("link", ["b/SKILL.md", ".claude/agents/b.md", "a/guide.md"])
def test_a_link_does_not_turn_a_secret_into_a_document(make_library, link):
    root = make_library({"a": ""}, {".gitignore": "mine.txt", "mine.txt": "---\nname: hush\ndescription: hush\n---\n"})
    (root / link).parent.mkdir(parents=True, exist_ok=True)
    (root / link).symlink_to(root / "mine.txt")
    assert "hush" not in read_out(root)


def test_the_servers_own_tokens_are_withheld(make_library, cli):
    root = make_library({"a": ""}, {"a/callers": "builder write hush-hush-hush-hush"})
    assert "hush" in read_out(root)
    Tokens(root / "a/callers")
    assert "hush" not in read_out(root) + cli("why", 'line("a/callers", 1, "x")', "-L", root).out


@pytest.mark.parametrize("seed", range(25))
def test_what_is_ignored_is_what_git_ignores(make_library, seed):
    choose = random.Random(seed)
    paths = [f"{a}{b}{name}" for a in ("", "p/", "q/") for b in ("", "q/", "r/") for name in ("x.txt", "y.log")]
    shapes = [
        "*.txt",
        "*.log",
        "x.txt",
        "/y.log",
        "q",
        "q/",
        "/q/",
        "p/*",
        "p/**",
        "**/q/**",
        "**/r",
        "p/q",
        "*/",
        "p/**/x.*",
        "r/*",
    ]
    ignores = {
        name: "\n".join(choose.choice(["", "", "!"]) + each for each in choose.sample(shapes, 4))
        for name in (".gitignore", "p/.gitignore")
    }
    root = make_library({}, dict.fromkeys(paths, "x") | ignores | {"AGENTS.md": "x"})
    git(root, "init")
    assert files_read(root) == set(git(root, "ls-files", "--others", "--exclude-standard").split())


def test_no_finding_or_proof_quotes_a_line_that_holds_a_key(make_library, cli):
    config = '{"mcpServers":\n{"hub": {"command": "./bin/gone.sh", "env": {"HUB_KEY": "hush"}}}}'
    rules = 'invariant seen() warning if on_disk(".env") message "there is one" at ".env", 2.'
    root = make_library({"a": ""}, {".mcp.json": config, ".env": "\nKEY=hush", "team.skl": rules})
    options = "-L", root, "--rules", root / "team.skl"
    findings = cli("check", "--format", "json", *options).json["findings"]
    assert {each["path"] for each in findings} == {".mcp.json", ".env"}
    outcomes = [cli("check", "--format", form, *options) for form in ("text", "json", "sarif")]
    outcomes += [cli("why", each["fact"], *options) for each in findings] + [cli("show", ".mcp.json", *options)]
    assert "hush" not in repr(outcomes)


LONG = "hush0123456789abcdef"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".cursor/mcp.json", '{"args": ["--api-key", "hush"]}'),
        (".mcp.json", '{"args": ["-e", "HUB_TOKEN=hush"]}'),
        (".mcp.json", '{"args": ["--header", "Authorization: Bearer hush"]}'),
        (".vscode/mcp.json", '{"url": "https://example.com/mcp?api_key=hush"}'),
        (".gemini/settings.json", '{"args": ["postgresql://me:hush@db.example/a"]}'),
        (".codex/config.toml", "HUB_PAT = 'hush'"),
        (".claude.json", '{"primaryApiKey": "hush"}'),
        (".mcp.json.bak", '{"HUB_KEY": "hush"}'),
        ("a/token.json~", "hush"),
        ("a/config.yaml", f"api_key: {LONG}"),
        (".docker/config.json", f'{{"auth": "{LONG}"}}'),
        ("a/deploy", f"-----BEGIN OPENSSH PRIVATE KEY-----\n{LONG}"),
        (".claude/history.jsonl", "hush"),
        (".claude/projects/a/1.jsonl", "hush"),
    ],
)
def test_a_key_is_withheld_however_it_is_written(make_library, name, text):
    assert "hush" not in read_out(make_library({"a": ""}, {name: text}))


def test_settings_that_only_name_a_key_are_read(make_library):
    files = {
        ".mcp.json": '{"args": ["--api-key", "${KEY}", "TOKEN=$TOKEN", "Bearer ${T}", "db://me:${PASS}@db.example"]}',
        "a/config.yaml": "api_key: YOUR_API_KEY_GOES_HERE\nkey: column_0123456789_name\nmax_token: 4096",
    }
    assert files_read(make_library({"a": ""}, files)) >= set(files)


@pytest.mark.parametrize(("table", "ignored"), [("pay.csv", "*.csv"), ("credentials.csv", ""), ("own/a.csv", "own/")])
def test_a_librarys_rule_cannot_read_a_withheld_table(make_library, cli, table, ignored):
    name = table.rpartition("/")[2]
    rules = table.replace(name, "team.skl")
    files = {rules: f'input pay(name: Text) from "{name}".', "skilllog.toml": f'rules = ["{rules}"]'}
    root = make_library({"a": ""}, files | {table: "name\nhush\n", ".gitignore": ignored})
    git(root, "init")
    git(root, "add", "--force", rules)
    outcome = cli("query", "pay(N)", "-L", root)
    assert "hush" not in repr(outcome) and f"{name} is not read, since" in outcome.err
    git(root, "add", "--force", table)
    assert "hush" in cli("query", "pay(N)", "-L", root).out


def test_a_table_that_is_ignored_along_with_its_rule_file_is_read(make_library, cli):
    files = {"own/a.skl": 'input pay(name: Text) from "a.csv".', "own/a.csv": "name\nAda\n", ".gitignore": "own/"}
    root = make_library({"a": ""}, files)
    git(root, "init")
    assert "Ada" in cli("query", "pay(N)", "-L", root, "--rules", root / "own/a.skl").out


CONTRACT = "inputs:\n  host: {type: text, default: hush}\n"


@pytest.mark.parametrize("way", ["name", "link", "key"])
def test_a_withheld_contract_is_not_read_and_the_user_is_told(make_library, cli, way):
    root = make_library({"a": ""}, {".gitignore": {"name": "contract.yaml", "link": "mine.yaml", "key": ""}[way]})
    text = CONTRACT + "# api_key: hush0123456789abcdef\n" * (way == "key")
    write(root / ("mine.yaml" if way == "link" else "a/contract.yaml"), text)
    if way == "link":
        (root / "a/contract.yaml").symlink_to("../mine.yaml")
    shown = cli("show", "a", "-L", root)
    assert "hush" not in shown.out and "the contract is not read" in shown.err
    assert "the contract is not read" in cli("check", "-L", root).out
    git(root, "init")
    git(root, "add", "--force", ".")
    assert "hush" in cli("show", "a", "-L", root).out
    git(root, "commit", "-m", "Start")
    assert cli("diff", "-L", root).err.startswith("0 parts")


def test_a_contract_that_is_ignored_with_its_skill_is_read(make_library):
    root = make_library({"a": ""}, {".gitignore": "a/", "a/contract.yaml": CONTRACT})
    assert Library.open(root).skills["a"].contract


def test_no_export_holds_a_withheld_file(make_library, cli):
    from skilllog.operations.exporting import EXPORT_FORMATS

    body = "---\nname: a\ndescription: A.\n---\nRead [mine](mine.md), `.env` and `token.json`.\n"
    files = {"a/SKILL.md": body, "a/mine.md": "# hush\nSee [hush](hush.md).", "a/.env": "A=hush", ".mcp.json": CONFIG}
    files |= {"a/token.json": '{"a": "hush"}', "a/contract.yaml": CONTRACT, ".claude/settings.local.json": CONFIG}
    files |= {".gitignore": "mine.md\n.mcp.json\n/a/contract.yaml", "b/contract.yaml": "inputs: {host: text}"}
    root = make_library({"b": "depends-on: a"}, files)
    for format_ in EXPORT_FORMATS:
        outcome = cli("export", "--format", format_, "-L", root)
        assert outcome.status == 0 and "hush" not in outcome.out + outcome.err, format_
