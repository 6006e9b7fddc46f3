import pytest


def test_only_new_findings_fail(cli, make_library):
    root = make_library(
        {"a": "depends-on: gone", "b": "depends-on: lost"}, {"skilllog.toml": 'baseline = "known.json"'}
    )
    assert "--update-baseline" in cli("check", "-L", root).err
    assert cli("check", "-L", root, "--update-baseline").status == 0

    make_library({"a": "license: MIT\ndepends-on: gone", "b": ""})
    known = root / "known.json"
    known.write_bytes(b"\xef\xbb\xbf" + known.read_bytes().replace(b"\n", b"\r\n"))
    moved = cli("check", "-L", root)
    assert (moved.status, moved.out) == (0, "")
    assert "1 in the baseline, 1 mended since the baseline" in moved.err

    make_library({"a": "depends-on: gone, new"})
    outcome = cli("check", "-L", root, "--format", "json")
    assert outcome.status == 1
    assert [each["fact"] for each in outcome.json["findings"]] == ['dangling_reference("a", "new")']


@pytest.mark.parametrize("content", ['{"name": "package"}', "<<<<<<< ours", "[]"])
def test_a_file_that_is_no_baseline_is_neither_used_nor_replaced(cli, make_library, content):
    root = make_library({"a": ""}, {"other.json": content})
    for more in ([], ["--update-baseline"]):
        assert cli("check", "-L", root, "--baseline", root / "other.json", *more).status == 2
    assert (root / "other.json").read_text() == content


def test_a_config_cannot_put_the_baseline_outside_the_library(cli, make_library):
    root = make_library({"a": ""}, {"skilllog.toml": 'baseline = "../out.json"'})
    assert cli("check", "-L", root, "--update-baseline").status == 2
    assert not (root.parent / "out.json").exists()
