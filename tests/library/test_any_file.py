"""The facts about any file, and rules that name a file which gives none."""

import subprocess

import pytest

from skilllog import Library

SETTINGS = {
    "a.json": '{"name": "kit",\n"tags": [\n"x", 2],\n"none": [],\n"jobs": [\n{"on": true,\n"at": 1.10}]}',
    "a.yml": "name: kit\ntags:\n  [x, 2]\nnone: []\njobs:\n- on: true\n  at: 1.10\n",
    "a.toml": 'name = \'kit\' # [a] = 1\ntags = [\n"x", 2]\nnone = []\n[[jobs]]\non = true\n"at" = 1.10\n',
}


def rows(root, query):
    with Library.open(root) as library:
        return {tuple(each.values()) for each in library.query(query)}


def unread(make_library, condition, files):
    root = make_library({"s": ""}, files | {"team.skl": f'\ninvariant mine() note if {condition} message "m".'})
    with Library.open(root, rules=[root / "team.skl"]) as library:
        found = [each for each in library.check().findings if each.rule == "rule_reads_nothing"]
    assert all((each.path, each.line) == ("team.skl", 2) for each in found)
    return [each.message for each in found]


@pytest.mark.parametrize("name", SETTINGS)
def test_each_format_gives_the_same_settings(make_library, name):
    root = make_library({"s": ""}, {name: "\ufeff" + SETTINGS[name].replace("\n", "\r\n")})
    values = {
        ("name", "kit", 1),
        ("tags", "x", 3),
        ("tags", "2", 3),
        ("jobs.0.on", "true", 6),
        ("jobs.0.at", "1.10", 7),
    }
    assert rows(root, f'setting_line("{name}", K, V, L)') == values
    assert rows(root, f'setting("{name}", K, V)') == {each[:2] for each in values}
    assert rows(root, f'setting_key("{name}", K, T, L) and K != "jobs.0"') == {
        *(("name", "text", 1), ("tags", "list", 2), ("none", "list", 4), ("jobs", "list", 5)),
        *(("jobs.0.on", "boolean", 6), ("jobs.0.at", "number", 7)),
    }
    assert rows(root, f'setting_length("{name}", K, N)') == {("tags", 2), ("none", 0), ("jobs", 1), ("jobs.0", 2)}


def test_toml_values_are_not_taken_for_its_syntax(make_library):
    text = 'a = """\n[b]\nc = "1"""""\nd.e = [[1], [\n\'x = ]\']]\n'
    text += 'f = {g = 1979-05-27 07:32:00Z, h = {}}\n[i."j k"]\nl = -inf'
    assert rows(make_library({"s": ""}, {"a.toml": text}), 'setting_line("a.toml", K, V, L)') == {
        *(("a", '[b]\nc = "1""', 1), ("d.e.0", "1", 4), ("d.e.1", "x = ]", 5)),
        *(("f.g", "1979-05-27 07:32:00Z", 6), ("i.j k.l", "-inf", 8)),
    }


def test_front_matter_keeps_its_types(make_library):
    root = make_library({"s": "tools: []\nmetadata: {a: 1.0, b: '1.0', c: [one], d: 2026-01-02, e: }"})
    assert rows(root, 'setting_key("s/SKILL.md", K, T, L) and L > 3') == {
        *(("tools", "list", 4), ("metadata", "mapping", 5), ("metadata.a", "number", 5), ("metadata.b", "text", 5)),
        *(("metadata.c", "list", 5), ("metadata.d", "date", 5), ("metadata.e", "null", 5)),
    }


def test_each_file_has_a_size_a_run_bit_and_a_state_in_git(make_library):
    root = make_library({"s": ""}, {"run.sh": "ls\n", "logo.png": b"\0\1"})
    (root / "run.sh").chmod(0o755)
    for command in (["init", "--quiet"], ["add", "logo.png"]):
        subprocess.run(["git", "-C", root, *command], check=True)
    assert rows(root, "on_disk(F)") == {("run.sh",), ("logo.png",), ("s/SKILL.md",)}
    assert rows(root, "tracked(F) and file_size(F, N)") == {("logo.png", 2)}
    assert rows(root, "executable(F)") == {("run.sh",)}


def test_a_byte_that_is_not_utf8_hides_no_line(make_library):
    root = make_library({"s": ""}, {"a.py": b"# caf\xe9\nTODO\n"})
    assert rows(root, 'line("a.py", N, T)') == {(1, "# caf\ufffd"), (2, "TODO")}


@pytest.mark.parametrize(
    ("condition", "files", "reason"),
    [
        ('line("a.md", _, "x")', {}, "`a.md`: there is no such file"),
        ('F = "a.md" and line(F, _, "x")', {}, "`a.md`: there is no such file"),
        ('F in ["a.md", "s/SKILL.md"] and line(F, _, "x")', {}, "`a.md`: there is no such file"),
        ('heading("a.md", _, "x", _)', {}, "`a.md`: there is no such file"),
        ('path(_, D) and setting("{D}/a.json", _, "x")', {"s/a.json": "[", "b.json": "["}, "`s/a.json`: at line 1"),
        ('count(N for line("a.md", N, _)) > 9', {}, "`a.md`: there is no such file"),
        ('line("a.txt", _, "x")', {"a.txt": "x".encode("utf-16")}, "UTF-16"),
        ('line(".env", _, "x")', {".env": "x"}, "it may hold secrets"),
        ('setting("a.json", _, "x")', {"a.json": "{\nhush}"}, "at line 2, the file is not valid JSON"),
        ('not setting("a.yml", "a", _)', {"a.yml": "a: b: c"}, "not valid YAML"),
        ('setting("a.toml", _, "x")', {"a.toml": "a = "}, "not valid TOML"),
        ('setting("a.ini", _, "x")', {"a.ini": "a = x"}, "only JSON, YAML, TOML"),
    ],
)
def test_a_rule_that_reads_nothing_is_a_finding(make_library, condition, files, reason):
    (message,) = unread(make_library, condition, files)
    assert reason in message


@pytest.mark.parametrize(
    "condition",
    [
        'line("empty.md", _, "x")',
        'not line("a.md", 1, _)',
        'path(_, D) and setting("{D}/a.json", _, "x")',
        'on_disk("a.md") and line("a.md", _, "x")',
    ],
)
def test_a_file_that_is_empty_or_may_be_absent_is_no_finding(make_library, condition):
    assert unread(make_library, condition, {"empty.md": ""}) == []


def test_markdown_has_headings_code_and_links(make_library):
    text = (
        "---\n# a: comment\nb: c\n---\n# The *top*\n````md\n```sh\n# no [x](y)\n```\n````\nSub\n---\n[a page](b.md#c)\n"
    )
    root = make_library({"s": ""}, {"docs/a.md": text, "a.py": "# comment"})
    assert rows(root, "heading(F, Level, Title, N)") == {("docs/a.md", 1, "The top", 5), ("docs/a.md", 2, "Sub", 11)}
    assert rows(root, 'code_block("docs/a.md", Language, First, Last)') == {("md", 7, 9)}
    assert rows(root, 'code_line("docs/a.md", N)') == {(7,), (8,), (9,)}
    assert rows(root, 'link("docs/a.md", Target, Label, N)') == {("b.md#c", "a page", 13)}


def test_from_a_subfolder_the_configs_rules_read_files_by_the_paths_that_they_have_from_its_folder(make_library):
    rules = """
    invariant unlisted(File) error if on_disk(File) and matches_glob(File, "kits/*/*.txt")
        and not line("allowed.txt", _, File) message "not listed" at File, 1.
    invariant misnamed() error if setting("kit.json", "name", "bad") message "misnamed" at "kit.json", 1.
    """
    files = {"team.skl": rules, "skilllog.toml": 'rules = ["team.skl"]', "kit.json": '{"name": "bad"}'}
    files |= {"allowed.txt": "kits/a/ok.txt", "kits/a/ok.txt": "", "kits/a/new.txt": "", "kits/b/new.txt": ""}
    root = make_library({"kits/a/s": "", "kits/b/t": ""}, files)
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)

    def found():
        with Library.open(root / "kits/a") as library:
            return [(each.rule, each.path) for each in library.check().findings if each.severity != "note"]

    assert found() == [("unlisted", "new.txt")]
    (root / "allowed.txt").write_text("kits/a/ok.txt\nkits/a/new.txt\n")
    assert found() == []


def test_only_an_absent_file_has_no_size(make_library):
    [message] = unread(make_library, 'file_size("a.bin", N) and file_size("gone.bin", N)', {"a.bin": b"\0"})
    assert "`gone.bin`" in message


def test_a_rule_that_asks_for_the_outline_of_another_kind_of_file_is_told(make_library):
    asked = 'heading("a.rst", _, _, _) or code_block("b.txt", _, _, _) or code_line("c.py", _) or link("a.MD", _, _, _)'
    files = dict.fromkeys(("a.rst", "b.txt", "c.py", "README", "a.MD"), "# Title")
    found = unread(make_library, f'({asked} or line("b.txt", _, _)) and not link("README", _, _, _)', files)
    assert sorted(each.split("`")[1] for each in found) == ["README", "a.rst", "b.txt", "c.py"]
    assert all("reads only Markdown" in each for each in found)
