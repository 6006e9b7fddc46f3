"""What a plain `check` makes of a removal that is committed, and `--since` of one that is not."""

import pytest

from skilllog import Library


def warnings(repo, **options):
    findings = Library.open(repo.top).check(**options).findings
    return [(each.rule, each.line) for each in findings if each.severity != "note"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("warm-pot", "`warm-pot` スキルを使ってください。"),
        ("warm-pot", "Commencez par `warm-pot`, puis servez."),
        ("deploy", "Finish with the `deploy` skill."),
    ],
)
def test_a_removed_name_is_a_fault_in_any_language(empty, name, words):
    empty.skill("brew", words)
    empty.skill(name)
    empty.commit()
    empty.remove(f"skills/{name}")
    empty.commit()
    assert [rule for rule, _ in warnings(empty)] == ["dangling_reference"]


@pytest.mark.parametrize(("words", "count"), [("Use the `warm-pot` skill.", 1), ("This replaces `warm-pot`.", 0)])
def test_words_after_a_removal_are_a_fault_only_where_they_call_for_it(empty, words, count):
    empty.skill("warm-pot")
    empty.skill("brew")
    empty.commit()
    empty.remove("skills/warm-pot")
    empty.commit()
    empty.skill("brew", words)
    assert len(warnings(empty)) == count


def test_a_script_needs_no_extension(empty):
    empty.skill("brew", "Run `scripts/boil 90`. The scripts/assets split is usual.")
    empty.write("skills/brew/scripts/boil", "#!/bin/sh\n")
    empty.commit()
    assert warnings(empty) == []
    empty.remove("skills/brew/scripts")
    assert [rule for rule, _ in warnings(empty)] == ["missing_file"]


def test_a_suggested_link_keeps_its_escapes(empty):
    empty.skill("brew", "See [it](my%20notes.md).")
    empty.write("skills/brew/my notes.md", "Steep for three minutes.\n")
    empty.commit()
    empty.remove("skills/brew/my notes.md")
    empty.write("skills/brew/references/my notes.md", "Steep for three minutes.\n")
    [finding] = Library.open(empty.top).check(since="HEAD").findings
    assert "`references/my%20notes.md`" in finding.message


@pytest.mark.parametrize("hidden", [[0], [1], [0, 1]])
def test_a_comment_hides_only_its_own_place_of_a_fault(empty, hidden):
    comment = " <!-- skilllog: ignore broken_link -->"
    empty.skill("brew", "\n".join("See [it](gone.md)." + comment * (each in hidden) for each in (0, 1)))
    lines = (empty.top / "skills/brew/SKILL.md").read_text().splitlines()
    bare = [number for number, line in enumerate(lines, 1) if line.endswith("(gone.md).")]
    assert warnings(empty) == [("broken_link", number) for number in bare]
