"""What `select --out` and `maintain --out` carry beside the skills."""

import os
import subprocess
import sys

import pytest

from skilllog import Library


def skill(name, body="", front=""):
    return f"---\nname: {name}\ndescription: Handles {name}.\n{front}---\n{body}"


def problems(root):
    return [each.message for each in Library.open(root).check().findings if each.severity != "note"]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture(params=["select", "maintain"])
def write(request, out):
    """Writes the output of either command, and gives its notes and the folder of the skill `a`."""

    def write(root):
        library = Library.open(root)
        if request.param == "maintain":
            return library.maintain(out=out).notes, out / library.skills["a"].path
        selection = library.select("a", out=out)
        return selection.not_copied + selection.to_mend, out / "a"

    return write


def test_files_are_reached_through_bundled_files_at_any_depth(make_library, write, out):
    files = {
        "skills/a/SKILL.md": skill("a", "Read [more](references/more.md).\n"),
        "skills/a/references/more.md": "\ufeffSee [the list](../../../tools/the%20list.md#top).\r\n",
        "tools/the list.md": "[one](deep/one.md), ![](<../art/a b.png>) and [all](../guides/)\n",
        "tools/deep/one.md": "Back to [the list](../the%20list.md), and [b](../../skills/b/SKILL.md).\n",
        "art/a b.png": b"\0\xff",
        "guides/x.txt": "x",
        "skills/b/SKILL.md": skill("b", "[own](own.md)\n"),
        "skills/b/own.md": "own",
        "tools/unused.md": "unused",
    }
    notes, folder = write(make_library({}, files))
    assert not notes and problems(out) == []
    assert {each.name for each in out.rglob("*")} >= {"the list.md", "one.md", "a b.png", "x.txt", "own.md"}
    assert not list(out.rglob("unused.md"))
    data = (folder / "references/more.md").read_bytes()
    assert data.startswith(b"\xef\xbb\xbf") and data.endswith(b"tools/the%20list.md#top).\r\n")


@pytest.mark.parametrize(
    ("name", "script"),
    [
        ("run.sh", '. "$(dirname "$0")/../../../lib/words.sh"\necho "$WORD"\n'),
        ("run.sh", 'HERE=$(dirname "$0")\ncat "$HERE"/../../../data/word.txt\n'),
        ("run.py", "from pathlib import Path\nprint((Path(__file__).parent / '../../../data/word.txt').read_text())\n"),
        (
            "run.py",
            "import os, sys\nsys.path.insert(0, os.path.join(os.path.dirname(__file__), '../../../lib'))\n"
            "from words import WORD\nprint(WORD)\n",
        ),
        (
            "run.py",
            "import os, sys\nsys.path.insert(0, os.path.join(os.path.dirname(__file__), '..', '..', '..', 'lib'))\n"
            "from words import WORD\nprint(WORD)\n",
        ),
        (
            "run.py",
            "import sys\nfrom pathlib import Path\nsys.path.insert(0, str(Path(__file__).parents[2]))\n"
            "from common.near import WORD\nprint(WORD)\n",
        ),
    ],
)
def test_a_copied_script_still_runs(make_library, write, name, script):
    files = {
        "skills/a/SKILL.md": skill("a"),
        f"skills/a/scripts/{name}": script,
        "lib/words.sh": 'WORD=$(cat "$(dirname "${BASH_SOURCE[0]}")/../data/word.txt")\n',
        "lib/words.py": "from pathlib import Path\nWORD = (Path(__file__).parents[1] / 'data'/'word.txt').read_text()",
        "skills/common/near.py": "from .inner import WORD\n",
        "skills/common/inner.py": "WORD = 'found'\n",
        "data/word.txt": "found",
    }
    notes, folder = write(make_library({}, files))
    command = ["bash" if name.endswith(".sh") else sys.executable, folder / "scripts" / name]
    assert (subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip(), notes) == ("found", ())


def test_a_javascript_import_needs_no_ending(make_library, write):
    files = {
        "skills/a/SKILL.md": skill("a"),
        "skills/a/run.js": "require('../../lib/x');",
        "lib/x.js": "require('./y')",
    }
    _, folder = write(make_library({}, files | {"lib/y.json": "{}"}))
    reached = folder / (folder / "run.js").read_text().split("'")[1]
    assert reached.name == "x" and reached.with_name("x.js").is_file() and reached.with_name("y.json").is_file()


def test_a_path_that_code_builds_is_named_where_it_moves(make_library, out):
    script = "from pathlib import Path\nFILE = Path(__file__).parents[2] / 'data' / 'x.csv'\n"
    root = make_library({}, {"skills/a/SKILL.md": skill("a"), "skills/a/run.py": script, "data/x.csv": "x"})
    selection = Library.open(root).select("a", out=out)
    assert selection.carried == ("_shared/data/x.csv",)
    assert selection.to_mend == ("a/run.py:2 names `data/x.csv`, which is now _shared/data/x.csv",)


def test_licences_come_along(make_library, write):
    files = {"skills/a/SKILL.md": skill("a"), "LICENSE": "MIT", "skills/NOTICE.txt": "Ours", "license_check.py": ""}
    _, folder = write(make_library({}, files))
    found = {each.name for above in (folder, *folder.parents[:2]) for each in above.iterdir()}
    assert found >= {"LICENSE", "NOTICE.txt"} and "license_check.py" not in found


def test_a_root_below_its_repository_reaches_only_tracked_files(make_library, write, out):
    body = "[guide](../../guide.md) and [mine](../../mine.md)\n"
    top = make_library({}, {"skills/a/SKILL.md": skill("a", body), "guide.md": "guide", "LICENSE": "MIT"})
    for command in (["init", "-q"], ["add", "-A"]):
        subprocess.run(["git", "-C", top, *command], check=True)
    (top / "mine.md").write_text("private")
    notes, _ = write(top / "skills")
    assert len(notes) == 1 and "../mine.md, which lies outside the library" in notes[0]
    assert "(../../mine.md)" in (out / "a/SKILL.md").read_text() and not list(out.rglob("mine.md"))
    assert list(out.rglob("guide.md")) and list(out.rglob("LICENSE"))


def test_secrets_and_ignored_files_stay_behind(make_library, write, out):
    files = {"skills/a/SKILL.md": skill("a"), "skills/a/run.sh": "cat ../../.env ../../keys/k", ".gitignore": "keys/"}
    notes, _ = write(make_library({}, files | {".env": "A=1", "keys/k": "key"}))
    assert len(notes) == 2 and not [*out.rglob(".env"), *out.rglob("k")]


def test_select_respells_a_plugins_paths_and_leaves_the_projects(make_library, out):
    body = (
        'Run `"${CLAUDE_PLUGIN_ROOT}"/scripts/x.sh`, then `skills/a/y.sh`. Edit `src/main.py` and `.github/ci.yml`.\n'
    )
    files = {".claude-plugin/plugin.json": '{"name": "p"}', "skills/a/SKILL.md": skill("a", body), "skills/a/y.sh": ""}
    root = make_library({}, files | {"scripts/x.sh": "", "src/main.py": "", ".github/ci.yml": ""})
    (root / "scripts/x.sh").chmod(0o755)
    assert Library.open(root).select("a", out=out).carried == ("_shared/scripts/x.sh",)
    after = body.replace('PLUGIN_ROOT}"', 'SKILL_DIR}"/../_shared').replace("skills/a/", "")
    assert (out / "a/SKILL.md").read_text() == skill("a", after) and os.access(out / "_shared/scripts/x.sh", os.X_OK)


def test_a_skill_that_is_only_named_is_not_installed_and_can_be_later(make_library, out):
    body = "## Related skills\n\n- [other](../other-one/SKILL.md)\n- `third-one`\n"
    files = {f"skills/{name}/SKILL.md": skill(name) for name in ("other-one", "third-one")}
    files |= {"skills/a/SKILL.md": skill("a", body, "similar-to: third-one\n")}
    library = Library.open(make_library({}, files))
    library.select("a", out=out)
    assert list(Library.open(out).skills) == ["a"] and problems(out) == []
    library.select("other-one", out=out)
    assert list(Library.open(out).skills) == ["a", "other-one"] and problems(out) == []


def test_the_users_own_files_in_the_folder_stay(make_library, out):
    files = {"skills/a/SKILL.md": skill("a", "[x](../README.md)\n", "similar-to: b\n"), "skills/b/SKILL.md": skill("b")}
    out.mkdir()
    for name in ("README.md", "skilllog.toml"):
        (out / name).write_text("# mine")
    selection = Library.open(make_library({}, files | {"skills/README.md": "theirs"})).select("a", out=out)
    assert (out / "README.md").read_text() == (out / "skilllog.toml").read_text() == "# mine"
    assert selection.carried == ("_shared/skills/README.md",) and selection.to_mend[0].endswith("not selected: b")


def test_select_takes_agents_with_what_they_need_and_names_a_missing_one(cli, make_library, out):
    body = 'Dispatch `fact-checker`, then call `Skill("gone-skill")` and `Task(subagent_type="gone-agent")`.\n'
    files = {
        "skills/a/SKILL.md": skill("a", body, "depends-on: proof-reader\n"),
        "skills/house-style/SKILL.md": skill("house-style"),
        "agents/fact-checker.md": skill("fact-checker", "Read [the list](../lists/x.md).\n", "skills: house-style\n"),
        "agents/proof-reader.md": skill("proof-reader"),
        "agents/unused.md": skill("unused"),
        "lists/x.md": "x",
    }
    outcome = cli("select", "a", "--out", out, "-L", make_library({}, files), "--format", "json")
    assert outcome.status == 0 and {each["id"] for each in outcome.json["skills"]} == {"a", "house-style"}
    assert {each["written"] for each in outcome.json["unmatched"]} == {"gone-skill", "gone-agent"}
    assert outcome.json["carried"] == ["_shared/lists/x.md", "agents/fact-checker.md", "agents/proof-reader.md"]
    assert "(../_shared/lists/x.md)" in (out / "agents/fact-checker.md").read_text()


_STOPPED = """
import os, pathlib, signal, sys
from skilllog import Library
root, out, command, number, moves = sys.argv[1:]
rename, left = pathlib.Path.rename, int(moves)
def counted(path, target):
    global left
    left -= 1
    if left == -1:
        os.kill(os.getpid(), int(number))
    return rename(path, target)
pathlib.Path.rename = counted
library = Library.open(root)
library.maintain(out=out) if command == "maintain" else library.select("a", "b", out=out)
"""


@pytest.mark.parametrize("command", ["select", "maintain"])
@pytest.mark.parametrize(("number", "moves"), [(15, 1), (9, 0), (9, 1)])
def test_a_stopped_run_does_not_block_the_next(make_library, cli, out, command, number, moves):
    root = make_library({"a": "", "b": ""})
    done = subprocess.run([sys.executable, "-c", _STOPPED, root, out, command, str(number), str(moves)], check=False)
    assert done.returncode == -number and out.exists() == (number == 9)
    assert cli(command, *["a", "b"] * (command == "select"), "--out", out, "-L", root).status == 0
    assert sorted(each.name for each in out.iterdir()) == ["a", "b"]


def test_what_was_edited_after_a_kill_is_kept(make_library, cli, out):
    root = make_library({"a": "", "b": ""})
    subprocess.run([sys.executable, "-c", _STOPPED, root, out, "select", "9", "1"], check=False)
    (out / "a/mine.md").write_text("mine")
    assert "exists already" in cli("select", "a", "--out", out, "-L", root).err and (out / "a/mine.md").exists()


def test_a_run_that_is_still_writing_is_not_disturbed(make_library, cli, out):
    from skilllog.engine.files import staged

    with staged(out) as stage:
        (stage / "theirs").write_text("")
        assert "another run is writing" in cli("select", "a", "--out", out, "-L", make_library({"a": ""})).err
    assert [each.name for each in out.iterdir()] == ["theirs"]


def test_a_call_by_a_plugins_prefix_is_named_as_something_to_mend(make_library, tmp_path):
    text = "---\nname: {}\ndescription: Does it.\n---\n{}\n"
    files = {"skills/a/SKILL.md": text.format("a", 'Call Skill("kit:b").'), "skills/b/SKILL.md": text.format("b", "B.")}
    library = Library.open(make_library({}, files | {".claude-plugin/plugin.json": '{"name": "kit"}'}))
    selection = library.select("a", "b", out=tmp_path / "copies")
    assert selection.to_mend == ("a/SKILL.md:5 names `kit:b`, whose copy has no plugin's prefix",)
