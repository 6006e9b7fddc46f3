import random
import re

import pytest

from skilllog.dsl import RuleError, Source, format_rules
from skilllog.rules import PACKS

from .sample import SAMPLE

TOKEN = re.compile(r'"(?:\\.|[^"\\\n])*"|#[^\r\n]*|\d+\.\d+|[$\w]+|[<>!]=|\S')


def formatted(text):
    return format_rules(Source("main.skl", text))


def test_a_tidy_file_is_left_alone():
    assert formatted(SAMPLE) == SAMPLE


@pytest.mark.parametrize(
    ("text", "tidy"),
    [
        ("", ""),
        ("\n# only a comment  ", "# only a comment\n"),
        ("p( X,-1 )if q(X)and(X>1-2 or not(r(X))) .", "p(X, -1) if q(X) and (X > 1 - 2 or not (r(X))).\n"),
        ("\ufeffp(1).#one\r\n\r\n\r\n\tq(2).\r\n", "p(1).  #one\n\nq(2).\n"),
        ('p("a  ,b # c").', 'p("a  ,b # c").\n'),
        ("p(1). q(X) if p(X). p(2).", "p(1).\nq(X) if p(X).\np(2).\n"),
        ('invariant i(X) error if p(X) message "m".', 'invariant i(X)\n    error if p(X)\n    message "m".\n'),
        ('test "t"{p(1).\nexpect p(1).}', 'test "t" {\n    p(1).\n    expect p(1).\n}\n'),
    ],
)
def test_layout(text, tidy):
    assert formatted(text) == tidy


@pytest.mark.parametrize("seed", range(60))
def test_any_spacing_keeps_every_token_and_comment_and_is_stable(seed):
    chance = random.Random(seed)
    gaps = [" "] * 10 + ["\t", "\n", "\r\n", "\n\n\n  ", ' # a "note"\n', "\n\n#\n  # more.\n\n"]
    text = "".join(token + chance.choice(gaps) for token in TOKEN.findall(SAMPLE) if token[0] != "#")
    once = formatted(text)
    assert TOKEN.findall(once) == TOKEN.findall(text)
    assert formatted(once) == once


@pytest.mark.parametrize("pack", PACKS)
def test_real_rules_keep_their_tokens(pack):
    text = PACKS[pack].read_text(encoding="utf-8")
    assert TOKEN.findall(formatted(text)) == [token.rstrip() for token in TOKEN.findall(text)]


def test_formatting_does_not_turn_a_remark_into_documentation():
    assert formatted("p(1).  # of p\nq(X) if p(X).") == "p(1).  # of p\nq(X) if p(X).\n"


def test_a_file_that_does_not_parse_is_refused():
    with pytest.raises(RuleError, match="a dot is missing"):
        formatted("p(1)")
