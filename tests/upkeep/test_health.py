"""Scores and risk, held to the plain rules that list pairs."""

import random

import pytest

from skilllog import BadInput, Source

PAIRWISE = """
relation plain_risk(skill: Skill, value: max Number).
plain_risk(S, Own) if local_risk(S, Own) and not dep(_, S).
plain_risk(S, (1 - $alpha) * Own) if local_risk(S, Own).
plain_risk(S, (1 - $alpha) * Own + $alpha * Up) if dep(P, S) and plain_risk(P, Up) and local_risk(S, Own).

joined(A, B, T, Want) if dep(A, B) and produces(A, T, _) and requires(B, T, Want).
touches(S, A, B, T, Want) if joined(A, B, T, Want) and (S = A or S = B).
plain_c(S, sum(1 for touches(S, A, B, T, W) and not mismatch(A, B, T, _, W)) / sum(1 for touches(S, _, _, _, _)))
    if skill(S).
plain_r(S, 1 - 1 / (1 + count(Other for red(S, Other)))) if skill(S).
"""


def values(library, relation):
    return {row["S"]: row["V"] for row in library.query(f"{relation}(S, V)")}


@pytest.mark.parametrize(("seed", "dep", "alpha"), [(1, "overlap", 0.5), (2, "subset", 0.5), (3, "overlap", 0.8)])
def test_scores_equal_those_from_pairs(shelf, seed, dep, alpha):
    rng = random.Random(seed)

    def ports():
        formats = ["", "/csv", "/json"]
        return {f"slot{n}": f"t{rng.randrange(7)}{rng.choice(formats)}" for n in range(rng.randint(1, 2))}

    for number in range(40):
        shelf.add(f"s{number}", inputs=ports(), outputs=ports(), validators=["it has rows"] * rng.randint(0, 1))
    library = shelf.open(params={"dep": dep, "alpha": alpha}).with_rules(Source("pairs.skl", PAIRWISE))
    for ours, plain in (("risk", "plain_risk"), ("compatibility", "plain_c"), ("redundancy", "plain_r")):
        assert values(library, ours) == pytest.approx(values(library, plain), abs=1e-7)
    assert all(
        library.query(f'dep("{row["P"]}", "{row["S"]}")') for row in library.query("inherited_risk(S, _, P)")[:5]
    )


def test_a_cycle_settles_exactly_at_a_high_alpha(shelf):
    shelf.add("encode", inputs={"x": "plain"}, outputs={"y": "code"}, validators=["it decodes"])
    shelf.add("decode", inputs={"x": "code"}, outputs={"y": "plain"})
    health = shelf.open(params={"alpha": 0.999}).health()
    assert (health.of("encode").local_risk, health.of("decode").local_risk) == (0, pytest.approx(1 / 3))
    assert health.of("decode").risk == pytest.approx(1 / 3 / 1.999)


def test_risk_comes_with_its_path_and_a_proof(shelf):
    checked = {"validators": ["it has rows"]}
    shelf.add("fetch", outputs={"x": "page"}).ran("fetch", failed=2)
    shelf.add("parse", inputs={"x": "page"}, outputs={"y": "rows"}, **checked).add(
        "plot", inputs={"y": "rows"}, **checked
    )
    library = shelf.open()
    way = library.health().risk_path("plot")
    assert [(step.id, step.risk) for step in way] == [("fetch", 0.6), ("parse", 0.3), ("plot", 0.15)]
    assert 'risk_port("parse"' in repr(library.why('risk("plot", R)'))
    assert library.query('step_risk("plot", R)') == [{"R": 0.15}]


def test_sections_count_only_where_they_are_real(shelf):
    shelf.add(
        "good", body="# Good\n\n## Verification\n\n```sh\npytest\n```\n\nTroubleshooting\n---\n\n### Slow\n\nWait.\n"
    )
    shelf.add("empty", body="# Data validation\n\nText.\n\n## Validation\n\n## Usage\n\n```md\n## Verify\nx\n```\n")
    health = shelf.open().health()
    assert (health.of("good").validation_gap, health.of("good").failure_modes) == (0, ("troubleshooting",))
    assert (health.of("empty").validation_gap, health.of("empty").failure_modes) == (1, ())


def test_the_command_shows_unknowns_and_writes_nothing(shelf, cli):
    shelf.add("a\x1b[31m", goal="colour")
    shown = cli("health", "-L", shelf.root).out
    assert "U utility         ···················· unknown" in shown and "█" in shown and "\x1b" not in shown
    found = cli("health", "-L", shelf.root, "--format", "json").json
    assert (found["health"], found["skills"][0]["failure_rate"]) == (0.5, None)
    assert not (shelf.root / ".skilllog").exists()


def test_a_nightly_job_maintains_only_after_a_drop(shelf):
    shelf.add("a", validators=["it has rows"]).add("b", "b", validators=["it has rows"])
    assert "first reading" in shelf.open().maintain(apply=True, if_dropped=True).notes[0]
    assert shelf.open().maintain(apply=True, if_dropped=True).task is None
    shelf.add("b-copy", "b")
    assert shelf.open().health().dropped
    assert shelf.open().maintain(apply=True, if_dropped=True).task
    health = shelf.open().health()
    assert [(round(each.health, 2), each.after_maintenance) for each in health.trend] == [
        (1, False), (1, False), (0.67, False), (1, True),
    ]  # fmt: skip
    assert not health.dropped


@pytest.mark.parametrize(
    ("name", "value"), [("alpha", 1), ("failing_rate", 50), ("health_drop", -0.1), ("recent_days", -1), ("skip", "x")]
)
def test_a_param_that_makes_no_sense_is_refused(shelf, name, value):
    library = shelf.add("a").open(params={name: value})
    for call in (library.health, library.maintain):
        with pytest.raises(BadInput, match=name):
            call()
