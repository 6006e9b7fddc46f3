"""Spells the names in an API one way, so that `movieIDs`, `movie-id` and `MovieId` can be compared."""

import re
from functools import lru_cache

_NAME = re.compile(r"[\w-]+")
_WORD = re.compile(r"[A-Z]{2,}+s(?![a-z])|[A-Z]+(?![a-z])\d*|[A-Z]?[^\W_A-Z]+")
_IRREGULAR = {"people": "person", "children": "child", "indices": "index", "caches": "cache", "statuses": "status"}
_IRREGULAR |= {f"{word}s": word for word in ("movie", "cookie", "uri", "api", "sku", "menu", "wiki", "emoji")}
_IRREGULAR |= {"aliases": "alias"} | {word: word for word in ("series", "species", "news", "alias")}
_ENDINGS = re.compile(r"(?<=..)(ies)$|(?<=ss|ch|sh)es$|(?<=x)es$|(?<=.[^sui])s$")


@lru_cache(maxsize=2**16)
def normal_name(name: str) -> str:
    """A name's words, each singular and in lower case, with `_` between."""
    return "_".join(_singular(word.lower()) for word in _WORD.findall(name))


def normal_form(text: str) -> str:
    """The text with each name in it as `normal_name` gives it."""
    return _NAME.sub(lambda name: normal_name(name[0]), text)


def _singular(word: str) -> str:
    return _IRREGULAR.get(word) or _ENDINGS.sub(lambda ending: "y" if ending[1] else "", word)
