"""The skill that a wrong name was most likely meant to be, found without going through all names."""

import posixpath
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import cache, cached_property
from typing import NamedTuple, TypeVar

from ..repository.model import Referrer

Item = TypeVar("Item")

_MAX_COMPARED = 24
_MIN_WORD_SIMILARITY = 0.8
_MAX_WORDS = 12
_SEPARATORS = re.compile(r"[-_ ]")


class Guess(NamedTuple):
    """A likely correction: `name` can stand in the place of what was written, and `typo_kind` says how the two differ.

    For a path, `move` is the folder in which it looks for something, and the one in which that lies.
    """

    name: str
    typo_kind: str
    move: tuple[str, str] | None = None


class Guesser:
    def __init__(self, skills: Iterable[Referrer]) -> None:
        self._by_name: dict[str, list[Referrer]] = defaultdict(list)
        for skill in skills:
            for name in dict.fromkeys((skill.name, posixpath.basename(skill.path))):
                self._by_name[name].append(skill)
        self._respellings = cache(self._nearest_spellings)

    def guess(self, written: str, source: Referrer) -> Guess | None:
        head, sign, name = written.rpartition("/" if "/" in written else ":")
        tiers = [
            (typo, self._holders(names, source)) for typo, names in self._candidates(name, source, bool(sign)) if names
        ]
        near = [(typo, [pair for pair in pairs if _is_at(pair[1], head, sign, source)]) for typo, pairs in tiers]
        # A name in the folder or plugin that was written beats the same name in another.
        ranked = [*near, *tiers] if sign else [each for both in zip(near, tiers, strict=True) for each in both]
        for rank, (typo, pairs) in enumerate(ranked):
            if len({skill.id for _, skill in pairs}) == 1:
                # A second difference makes any guess a weak one.
                is_weak = sign and rank >= len(near) and typo != "moved"
                kind = "resemblance" if is_weak else "plugin" if (typo, sign) == ("moved", ":") else typo
                return Guess(_spelling(*pairs[0], head, sign), kind)
        return None

    def is_near(self, name: str) -> bool:
        is_known = _letters(name) in self._by_letters or f"-{name}" in self._by_part
        return is_known or name.partition("-")[2] in self._by_name or bool(self._respellings(name))

    def _holders(self, names: list[str], source: Referrer) -> list[tuple[str, Referrer]]:
        skills = ((name, skill) for name in names[:_MAX_COMPARED] for skill in self._by_name[name][:_MAX_COMPARED])
        return [pair for pair in skills if pair[1].id != source.id]

    def _candidates(self, name: str, source: Referrer, is_qualified: bool) -> Iterator[tuple[str, list[str]]]:
        if is_qualified and name in self._by_name:
            yield "moved", [name]
        if same := self._by_letters.get(_letters(name)):
            yield "case", same
        words = source.name.split("-")[:_MAX_WORDS]
        prefixed = (f"{'-'.join(words[:count])}-{name}" for count in range(1, len(words)))
        yield "own_prefix", [each for each in prefixed if each in self._by_name]
        yield "spelling", self._respellings(name)
        if (rest := name.partition("-")[2]) in self._by_name and "-" in rest:
            yield "extra_word", [rest]
        yield "prefix", self._by_part.get(f"-{name}", [])
        yield "resemblance", self._by_part.get(f"{name}-", [])

    def _nearest_spellings(self, name: str) -> list[str]:
        scored = []
        for key, word in _blanked(name):
            others = self._by_blank.get(key, ())
            middle = bisect_left(others, (word, ""))
            for other_word, other in others[max(middle - _MAX_COMPARED, 0) : middle + _MAX_COMPARED]:
                if similarity := _similarity(word, other_word):
                    scored.append((similarity, other))
        return [other for similarity, other in scored if similarity == max(scored)[0]]

    @cached_property
    def _by_letters(self) -> dict[str, list[str]]:
        return _grouped((_letters(name), name) for name in self._by_name)

    @cached_property
    def _by_part(self) -> dict[str, list[str]]:
        cuts = ((name, cut.start()) for name in self._by_name for cut in list(re.finditer("-", name))[:_MAX_WORDS])
        return _grouped((part, name) for name, at in cuts for part in (name[at:], name[: at + 1]))

    @cached_property
    def _by_blank(self) -> dict[str, list[tuple[str, str]]]:
        return _grouped(sorted((key, (word, name)) for name in self._by_name for key, word in _blanked(name)))


def _grouped(pairs: Iterable[tuple[str, Item]]) -> dict[str, list[Item]]:
    groups = defaultdict(list)
    for key, name in pairs:
        groups[key].append(name)
    return groups


def _letters(name: str) -> str:
    return _SEPARATORS.sub("", name.lower())


def _blanked(name: str) -> Iterator[tuple[str, str]]:
    """The name with each word in turn left out, and that word."""
    words = name.split("-", _MAX_WORDS)
    for number, word in enumerate(words):
        yield "-".join([*words[:number], "*", *words[number + 1 :]]), word


def is_typo(name: str, other: str) -> bool:
    """Whether two names differ in one word alone, and in that by a typo."""
    words, others = _SEPARATORS.split(name.lower()), _SEPARATORS.split(other.lower())
    pairs = [pair for pair in zip(words, others, strict=False) if pair[0] != pair[1]]
    return len(words) == len(others) and len(pairs) <= 1 and all(_similarity(*pair) for pair in pairs)


def _similarity(word: str, other: str) -> float:
    """How alike two words are: 0 unless one could be a typo for the other. Another number is another thing."""
    if abs(len(word) - len(other)) > 2 or len(set(word) ^ set(other)) > 3 or not (word + other).isalpha():
        return 0.0
    if max(word, other, key=len) in (f"{min(word, other, key=len)}{ending}" for ending in ("r", "er", "or")):
        return 0.0  # a reviewer is another part than a review
    similarity = SequenceMatcher(None, word, other).ratio()
    is_swap = len(word) > 3 and sorted(word) == sorted(other) and similarity >= 0.75
    return similarity if similarity >= _MIN_WORD_SIMILARITY or is_swap else 0.0


def _is_at(skill: Referrer, head: str, sign: str, source: Referrer) -> bool:
    """Whether the skill lies where the reference looked: in the named folder or plugin, or else beside the source."""
    folder = posixpath.dirname(skill.path)
    if sign == "/":
        return f"/{head}/" in f"/{folder}/"
    if sign == ":":
        return skill.plugin == head
    return skill.root == source.root and folder == posixpath.dirname(source.path)


def _spelling(name: str, skill: Referrer, head: str, sign: str) -> str:
    if sign == "/":
        steps, first = skill.path.split("/"), head.partition("/")[0]
        return "/".join(steps[steps.index(first) :] if first in steps[:-1] else steps[-2:])
    return f"{skill.plugin}:{name}" if sign and skill.plugin else name
