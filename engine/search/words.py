"""Turns text into the stems that the word indexes count."""

import re
import unicodedata
from collections.abc import Iterable

import Stemmer

from ..repository import batches

# Chinese, Japanese and Korean are not reliably spaced, so each pair of characters stands for a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_WORD = re.compile(r"[^\W_]+[+#]{0,2}")
# Anything longer is a hash or encoded data.
_MAX_WORD_LENGTH = 40
# A lone letter is nearly always a variable or the end of a contraction. These two are languages.
_LETTERS_THAT_ARE_WORDS = "cr"
STOP_WORDS = frozenset(
    """about above after again against all also am an and any are as at be because been before being below between both
    but by can could did do does doing don during each few for from further had has have having he her here him his how
    if in into is it its itself just ll me might more most must my no nor not now of off on once only or other our out
    over own please re same she should so some such than that the their them then there these they this those through to
    too under until up us ve very was we were what when where which while who whom why will with would you your
    """.split()  # noqa: SIM905
)


def stems(text: str) -> list[str]:
    return stems_of_each([text])[0]


def stems_of_each(texts: Iterable[str]) -> list[list[str]]:
    stemmer = Stemmer.Stemmer("english", 0)
    known: dict[str, str] = {}
    found: list[list[str]] = []
    for text in texts:
        found.append([])
        for batch in batches(text):
            words = _WORD.findall(_normalise(batch))
            for word in set(words).difference(known):
                known[word] = stemmer.stemWord(word) if _counts(word) else ""
            found[-1] += filter(None, map(known.__getitem__, words))
    return found


def _normalise(text: str) -> str:
    if not text.isascii():
        text = _UNSPACED_RUN.sub(_spaced_pairs, unicodedata.normalize("NFKC", text))
    return text.casefold()


def _spaced_pairs(match: re.Match[str]) -> str:
    run = match[0]
    return f" {' '.join(run[start : start + 2] for start in range(max(1, len(run) - 1)))} "


def _counts(word: str) -> bool:
    if len(word) == 1 and word.isascii():
        return word in _LETTERS_THAT_ARE_WORDS
    return len(word) <= _MAX_WORD_LENGTH and word not in STOP_WORDS
