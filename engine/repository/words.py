"""Splits bodies, descriptions and the names in an API into words, and cuts texts for quoting."""

import re
from collections.abc import Iterator
from functools import lru_cache

from .model import Skill

SENTENCE_END = re.compile(
    r"[.!?](?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.)(?<!\betc\.)(?<!\d\.)[\"')*]*+\s++|[\u3002\uff01\uff1f]"
)

_BATCH_CHARACTERS = 2**16
_SPACE = re.compile(r"[ \t\n]")
# Scripts that are written without spaces give a word for each character.
_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]|[^\W_\u3040-\u30ff\u4e00-\u9fff]++[+#]*+")
_CAPITALISED = re.compile(r"(?<=[\w,] )[A-Z][^\W_]*+[+#]*+")
_STEM = 5
_FILLER = frozenset(
    "a also an and any are as asks at be by can do does for from has have if in into is it its need needs of on or "  # noqa: SIM905
    "should skill such that the their them these this to use used user users uses using via want wants when whenever "
    "which will with you your".split()
)
# A longer run without a space is an address, or a script that has no spaces, and is cut where the limit falls.
_MAX_WORD_LENGTH = 40
_NAME = re.compile(r"[\w-]+")
_WORD_OF_NAME = re.compile(r"[A-Z]{2,}+s(?![a-z])|[A-Z]+(?![a-z])\d*|[A-Z]?[^\W_A-Z]+")
_IRREGULAR = {"people": "person", "children": "child", "indices": "index", "caches": "cache", "statuses": "status"}
_IRREGULAR |= {f"{word}s": word for word in ("movie", "cookie", "uri", "api", "sku", "menu", "wiki", "emoji")}
_IRREGULAR |= {"aliases": "alias"} | {word: word for word in ("series", "species", "news", "alias")}
_ENDINGS = re.compile(r"(?<=..)(ies)$|(?<=ss|ch|sh)es$|(?<=x)es$|(?<=.[^sui])s$")


def batches(text: str) -> Iterator[str]:
    """The text in pieces that no word crosses, since a list of all its words costs 20 times the text."""
    start = 0
    while space := _SPACE.search(text, start + _BATCH_CHARACTERS):
        yield text[start : space.start()]
        start = space.start()
    yield text[start:]


def word_count(text: str) -> int:
    return sum(len(batch.split()) for batch in batches(text))


def single_spaced(text: str) -> str:
    return " ".join(filter(None, (" ".join(batch.split()) for batch in batches(text))))


def distinct_words(text: str | None) -> list[str]:
    """A description's words in lower case, in the order of their first use."""
    return list(dict.fromkeys(_WORD.findall((text or "").lower())))


def trigger_words(text: str | None) -> list[str]:
    """Those of them by which an agent could choose a skill."""
    return [word for word in distinct_words(text) if word not in _FILLER]


def distinguishing_words(skill: Skill, other: Skill) -> Iterator[tuple[str, str]]:
    """The words that only the first description has, where they echo its "name" or are "capitalised" as names are."""
    description = skill.description or ""
    others = set(trigger_words(other.description))
    own = [word for word in trigger_words(description) if word not in others]
    # Siblings often name each other further on, to say when to use the other.
    opening = _opening_words(skill) - _opening_words(other)
    stems, other_name = {word[:_STEM] for word in (*own, *opening)}, trigger_words(other.name)
    yield from (
        (word, "name") for word in trigger_words(skill.name) if word[:_STEM] in stems and word not in other_name
    )
    capitalised = {word.lower() for word in _CAPITALISED.findall(description)}
    yield from ((word, "capitalised") for word in own if word in capitalised)


def _opening_words(skill: Skill) -> set[str]:
    return set(trigger_words((skill.description or "").partition(". ")[0]))


def excerpt(text: str, start: int, end: int) -> str:
    """The whole words of `text[start:end]` on one line, with `…` on each side where more is left out."""
    start = max(start, 0)
    head, kept, tail = text[:start], text[start:end], text[end:]
    words = kept.split()
    if len(words) > 1 and _is_one_word(head, kept) and len(words[0]) <= _MAX_WORD_LENGTH:
        del words[0]
    if len(words) > 1 and _is_one_word(kept, tail) and len(words[-1]) <= _MAX_WORD_LENGTH:
        del words[-1]
    return ("…" if head.strip() else "") + " ".join(words) + ("…" if tail.strip() else "")


def _is_one_word(left: str, right: str) -> bool:
    return bool(left[-1:].strip() and right[:1].strip())


@lru_cache(maxsize=2**16)
def normal_name(name: str) -> str:
    """A name's words, each singular and in lower case, with `_` between: `movieIDs` and `movie-id` give one."""
    return "_".join(_singular(word.lower()) for word in _WORD_OF_NAME.findall(name))


def normal_form(text: str) -> str:
    """The text with each name in it as `normal_name` gives it."""
    return _NAME.sub(lambda name: normal_name(name[0]), text)


def _singular(word: str) -> str:
    return _IRREGULAR.get(word) or _ENDINGS.sub(lambda ending: "y" if ending[1] else "", word)
