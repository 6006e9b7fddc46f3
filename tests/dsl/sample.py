"""One program with every construct, laid out as `fmt` would."""

SAMPLE = """\
# Rules for the tests.
use pack.
use "./team.skl".

param $most = 2 * -1 + 4.  # two

input owner(skill: Skill, team: Text) from "owners.csv".
action retire(skill: Skill).
relation cost(skill: Skill, total: min Number).
relation knot(skill: Skill, leader: Skill) from strong_components(link).

link("a", "b"). link("b", "a").
extend base(3).
cost("a", 0).
cost(B, (Sum + 1) / 2) if cost(A, Sum) and link(A, B).

# A skill with no team.
retire(S) if link(S, _)
    # Either will do.
    and (not owner(S, _) or matches(lower(S), "^old#"))
    and {X, 1 for link(S, X)} subset {X, N for cost(X, N)}.

invariant few(S)
    warning if knot(S, _) and N = count(X for link(X, S))
        and N > $most
    message "{S} has {N}"
    help "Split it."
    at S, N.

test "a test" {
    param $most = 0.
    owner("a", "x"). owner("b", "y").
    expect few("a") and not retire("a").
    # The end.
}

? cost(S, N) and N >= 0.5.
"""
USED = {"pack": "base(1).", "team.skl": ""}
