"""Splits a text of any length into words, a batch at a time, since a list of them all costs 20 times the text."""

import re
from collections.abc import Iterator

_BATCH_CHARACTERS = 2**16
_SPACE = re.compile(r"[ \t\n]")


def batches(text: str) -> Iterator[str]:
    """The text in pieces that no word crosses."""
    start = 0
    while space := _SPACE.search(text, start + _BATCH_CHARACTERS):
        yield text[start : space.start()]
        start = space.start()
    yield text[start:]


def word_count(text: str) -> int:
    return sum(len(batch.split()) for batch in batches(text))


def single_spaced(text: str) -> str:
    return " ".join(filter(None, (" ".join(batch.split()) for batch in batches(text))))
