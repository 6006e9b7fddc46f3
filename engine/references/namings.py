"""Reads each place where a skill's description or body names another skill, with the words around the name."""

import marshal
from collections.abc import Collection, Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from ..files.cache import Cache, code_version, content_key
from ..repository.forking import map_forked, partition_work
from ..repository.model import Skill
from .mentions import bare_name, is_relative, resolve_reference
from .resolver import Resolver

if TYPE_CHECKING:
    from .wording import Wording

_CHARACTERS_PER_PROCESS = 100_000
# A text that names a skill more often than this, in one spelling, has long since said what it is.
_MOST_USES = 20


class Naming(NamedTuple):
    """A place that names the target. `wording.Context` says what the other fields hold."""

    target: str
    line: int
    sentence: str
    words: str
    layout: str
    title: str


class _Name(NamedTuple):
    written: str
    form: str


class _CachedText:
    """A text's possible names. Few are skills, so the words around one are found on request, then kept."""

    def __init__(self, text: str, saved: bytes | None) -> None:
        self._text = text
        self.names: list[tuple[str, str]]
        self._contexts: dict[tuple[str, str], list[Any]]
        self.names, self._contexts = marshal.loads(saved) if saved else (self._parsed.names(), {})

    def contexts(self, name: tuple[str, str]) -> list[Any]:
        if name not in self._contexts:
            self._contexts[name] = [*map(tuple, self._parsed.contexts(name, _MOST_USES))]
        return self._contexts[name]

    def to_save(self) -> bytes | None:
        """The bytes to cache, or None where nothing was added to what was saved."""
        return marshal.dumps((self.names, self._contexts)) if "_parsed" in vars(self) else None

    @cached_property
    def _parsed(self) -> "Wording":
        from .wording import Wording

        return Wording(self._text)


class NamingReader:
    """Reads skills as they are asked about, and keeps what it has read."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._read: dict[str, list[Naming]] = {}
        self._may_resolve = cache(self._has_known_word)

    def of(self, skill: Skill) -> list[Naming]:
        if skill.id not in self._read:
            self.read_all([skill])
        return self._read[skill.id]

    def read_all(self, skills: Collection[Skill]) -> None:
        """Reads the skills together: from the cache where it can, and on several cores where that pays."""

        def read(share: list[Skill]) -> tuple[dict[str, list[Naming]], dict[str, bytes]]:
            namings, fresh = {}, dict[str, bytes]()
            for skill in share:
                own = keys[skill.id]
                texts = [
                    _CachedText(text, fresh.get(key) or saved.get(key))
                    for key, text in zip(own, _texts(skill), strict=True)
                ]
                namings[skill.id] = self._namings(skill, *texts)
                fresh.update((key, data) for key, text in zip(own, texts, strict=True) if (data := text.to_save()))
            return namings, fresh

        if not (waiting := [skill for skill in skills if skill.id not in self._read]):
            return
        keys = {skill.id: [content_key(code_version(), text) for text in _texts(skill)] for skill in waiting}
        store = Cache("wordings")
        saved = store.get_many(key for own in keys.values() for key in own)
        unread = sum(len(skill.body) for skill in waiting if keys[skill.id][-1] not in saved)
        for namings, fresh in map_forked(read, partition_work(waiting, unread // _CHARACTERS_PER_PROCESS)):
            self._read.update(namings)
            store.put_many(fresh)

    def _namings(self, skill: Skill, description: _CachedText, body: _CachedText) -> list[Naming]:
        first = next((field.line for field in skill.fields if field.key == "description"), 1)
        found = [
            Naming(target, first, sentence, words, "description", "")
            for target, (_, sentence, words, _, _) in self._resolved(skill, description)
        ]
        found += [
            Naming(target, skill.body_line + line, *rest) for target, (line, *rest) in self._resolved(skill, body)
        ]
        return list(dict.fromkeys(found))

    def _resolved(self, skill: Skill, text: _CachedText) -> Iterator[tuple[str, Any]]:
        for name in filter(self._may_resolve, text.names):
            targets = resolve_reference(_Name(*name), skill, self._resolver)
            if len(targets) == 1 and targets[0] != skill.id:
                yield from ((targets[0], context) for context in text.contexts(name))

    def _has_known_word(self, name: tuple[str, str]) -> bool:
        """A quick filter, since most of what is found is code or an ordinary compound word."""
        words = bare_name(name[0]).replace(":", "/").split("/")
        return is_relative(_Name(*name)) or not self._resolver.known_words.isdisjoint(words)


def _texts(skill: Skill) -> tuple[str, str]:
    return skill.description or "", skill.body
