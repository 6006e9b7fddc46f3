"""The files of a change, as rules see them under `--since`."""

import hashlib

import pytest

RULES = """
invariant changed(File, How) note if changed_file(File, How) message "{How} {File}".
invariant old(File, Text) note if old_setting(File, "version", Text) or File = "run.sh" and old_line(File, 1, Text)
    message "was {Text}".
"""


@pytest.fixture
def said(cli, tmp_path):
    (tmp_path / "team.skl").write_text(RULES)

    def said(*options):
        found = cli("check", "--since", "HEAD", "--rules", tmp_path / "team.skl", "--format", "json", *options).json
        return sorted(each["message"] for each in found["findings"] if each["rule"] in ("changed", "old"))

    return said


def test_each_kind_of_file_counts_with_its_old_text(repo, said):
    files = {"run.sh": "ls", "kit.toml": 'version = "1.0.0"', "logo.png": "\0a", "mode.sh": "", "gone.txt": "x"}
    for path, text in files.items():
        repo.write(path, text)
    repo.commit()
    assert said() == ["was 1.0.0", "was ls"]
    for path, text in {"run.sh": "pwd", "kit.toml": 'version = "2.0.0"', "logo.png": "\0b", "new.py": ""}.items():
        repo.write(path, text)
    repo.remove("gone.txt")
    (repo.top / "mode.sh").chmod(0o755)
    edited = [f"edited {path}" for path in ("kit.toml", "logo.png", "mode.sh", "run.sh")]
    assert said() == ["added new.py", *edited, "removed gone.txt", "was 1.0.0", "was ls"]


def test_what_a_checkout_does_to_a_file_is_no_change(repo, said):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{hashlib.sha256(b'big').hexdigest()}\nsize 3\n"
    for path, text in {"a.txt": "a\nb\n", "big.bin": pointer, ".gitignore": "*.log"}.items():
        repo.write(path, text)
    (repo.top / "alias").symlink_to("a.txt")
    repo.commit()
    for path, text in {"a.txt": "a\r\nb\r\n", "big.bin": "big", "run.log": ""}.items():
        repo.write(path, text)
    assert said() == []


def test_a_root_below_the_top_sees_its_own_files(repo, said):
    repo.write("skills/chart/draw.py", "")
    repo.write("outside.py", "")
    assert said("-L", "skills") == ["added chart/draw.py"]


def test_a_secret_that_was_committed_has_no_old_text(repo, said):
    repo.write(".env.json", '{"version": "hush"}')
    repo.commit()
    assert said() == []
