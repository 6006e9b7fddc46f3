"""Tells a request that is not in English, by its script, its accents and the commonest words of other languages."""

import re

from .words import STOP_WORDS

_SAMPLE_CHARACTERS = 2000
# A character of an unspaced script, or else a word.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]|[^\W\d_\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+")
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


def is_foreign(text: str, fewest_signs: int = 2) -> bool:
    """Whether a text is not in English. A few keywords in Latin letters may pass as English, having no such sign."""
    words = _WORD.findall(_NOT_PROSE.sub(" ", text[:_SAMPLE_CHARACTERS]))
    foreign = sum(map(_is_sign, words)) + (bool(words) and words[0].istitle() and _is_sign(words[0].lower()))
    english = sum(len(word) > 2 and word.lower() in STOP_WORDS for word in words)
    return foreign > 2 * english and 6 * foreign >= len(words) and foreign >= fewest_signs


def _is_sign(word: str) -> bool:
    """Whether a word suggests another language. In Latin script a capitalised one is a name, such as São Paulo."""
    return max(word) > "\u024f" or (word.islower() and (word in _FOREIGN_WORDS or not word.isascii()))
