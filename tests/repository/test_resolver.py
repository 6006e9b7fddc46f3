import pytest

from skilllog.engine.references import Resolver

NAMES = {
    "sea/knot": "knot",
    "sea/sail": "sail",
    "land/knot": "knot",
    "land/tent": "pitch-tent",
    "air/kite": "kite",
    "boat/skills/sail": "sail",
    "boat/skills/oar": "row",
}


@pytest.mark.parametrize(
    ("written", "source", "expected"),
    [
        ("pitch-tent", None, ["pitch-tent"]),
        ("tent", None, ["pitch-tent"]),
        ("old-tent", None, ["pitch-tent"]),
        ("land/tent/SKILL.md", None, ["pitch-tent"]),
        ("and/tent", None, []),
        ("kite@air/kite", None, ["kite"]),
        ("knot", None, ["knot@land/knot", "knot@sea/knot"]),
        ("knot", "kite", ["knot@land/knot", "knot@sea/knot"]),
        ("knot", "sail", ["knot@sea/knot"]),
        ("land/knot", "sail", ["knot@land/knot"]),
        ("../knot", "pitch-tent", ["knot@land/knot"]),
        ("../knot", "kite", []),
        ("sail", "kite", ["sail"]),
        ("sail", "boat:row", ["boat:sail"]),
        ("sail", "boat:sail", ["sail"]),
        ("row", None, ["boat:row"]),
        ("boat:oar", None, ["boat:row"]),
        ("ship:row", "boat:sail", []),
        ("", None, []),
    ],
)
def test_resolve(read, written, source, expected):
    files = {f"{path}/SKILL.md": f"---\nname: {name}\n---\n" for path, name in NAMES.items()}
    manifest = {"boat/.claude-plugin/plugin.json": '{"name": "boat"}'}
    resolver = Resolver(read(files | manifest, {"old-tent": "land/tent"}).skills)
    assert list(resolver.resolve(written, source and resolver.skill(source))) == expected
