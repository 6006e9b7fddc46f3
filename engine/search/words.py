"""Turns text into the stems that the word indexes count, and tells a request that is not in English."""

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


_SAMPLE_CHARACTERS = 2000
# A character of an unspaced script, or else a word.
_WORD_OR_CHARACTER = re.compile(
    r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]|[^\W\d_\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+"
)
# Code, paths, addresses and names with hyphens are in no language.
_NOT_PROSE = re.compile(r"`[^`]*`|[!-~]*[A-Za-z0-9][-_/.=@][A-Za-z0-9][!-~]*")
# German, Dutch, Scandinavian, French, Spanish, Portuguese, Italian, Polish, Turkish and Indonesian, less English words.
_FOREIGN_WORDS = frozenset(
    """aus auf bitte das dem den der diese diesem dieser ein eine einem einen einer ich im ist kannst mein meine meinen
    mir mit nach nicht und von wie zu zum zur deze een het ik maak mijn naar niet uit voor att av det ett jag jeg och og
    til au aux avec ce ces cette dans des du est et je le les mes moi mon pour que qui sur un une como con de del el en
    esta este la las lo los mi para por puedes una da em essa meu minha os um uma che dal della di gli il mio questo
    dla jak jest mnie na ze bir bu ile ve dari dengan ini saya untuk yang""".split()  # noqa: SIM905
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


def is_foreign(text: str, fewest_signs: int = 2) -> bool:
    """Whether a text is not in English, by its script, its accents and the commonest words of other languages.

    A few keywords in Latin letters may pass as English, having no such sign.
    """
    words = _WORD_OR_CHARACTER.findall(_NOT_PROSE.sub(" ", text[:_SAMPLE_CHARACTERS]))
    foreign = sum(map(_is_sign, words)) + (bool(words) and words[0].istitle() and _is_sign(words[0].lower()))
    english = sum(len(word) > 2 and word.lower() in STOP_WORDS for word in words)
    return foreign > 2 * english and 6 * foreign >= len(words) and foreign >= fewest_signs


def _is_sign(word: str) -> bool:
    """Whether a word suggests another language. In Latin script a capitalised one is a name, such as São Paulo."""
    return max(word) > "\u024f" or (word.islower() and (word in _FOREIGN_WORDS or not word.isascii()))
