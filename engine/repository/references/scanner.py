"""Scans each body for the skills that it names and for the names and paths that lead nowhere."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

from ...cache import Cache, code_version, content_key
from ..folders import ListingCache, Listings
from ..forking import map_forked, partition_work
from ..limits import MAX_UNRESOLVED
from ..model import Guess, Mention, Skill, UnresolvedReference
from ..paths import lineage
from .body import CachedBody
from .guesses import Guesser
from .mentions import bare_name, is_relative, resolve_reference
from .missing_files import MissingFiles
from .model import Candidate
from .resolver import Resolver

_SKILL_FILE = re.compile(r"/(?:SKILL\.md)?$")
_NAME_SHAPE = re.compile(r"(?=.*[a-z])[a-z0-9][\w-]{0,99}(?:[:/][a-z0-9][\w-]{0,99}){0,3}", re.IGNORECASE)
_CHARACTERS_PER_PROCESS = 100_000
_OTHER_PARTS = ("agents", "commands")


class BodyFacts(NamedTuple):
    """What a body refers to, with one mention for each skill and line. An ambiguous name is a mention of none."""

    mentions: tuple[Mention, ...]
    names: tuple[UnresolvedReference, ...] = ()
    paths: tuple[UnresolvedReference, ...] = ()


class ReferenceScanner:
    """Scans bodies. Without `whole`, a method finds only the mentions, which needs neither the disk nor the cues."""

    def __init__(self, skills: Collection[Skill], resolver: Resolver, listings: Listings) -> None:
        self.folders = ListingCache(listings)
        self._skills, self._resolver = skills, resolver
        self._facts: dict[bool, dict[str, BodyFacts]] = {False: {}, True: {}}
        self._may_matter = cache(self._is_worth_resolving)

    def of(self, skill: Skill, *, whole: bool = True) -> BodyFacts:
        if skill.id not in self._facts[whole]:
            self._keep({skill.id: self._scan(skill, CachedBody(skill.body), whole)}, whole)
        return self._facts[whole][skill.id]

    def scan_all(self, *, whole: bool = True) -> None:
        """Does for every skill what `of` would, from cached readings, and on several cores where that pays."""

        def scan(skills: list[Skill]) -> tuple[dict[str, BodyFacts], dict[str, bytes], Listings]:
            facts: dict[str, BodyFacts] = {}
            fresh: dict[str, bytes] = {}
            for skill in skills:
                key = keys[skill.id]
                body = CachedBody(skill.body, fresh.get(key) or saved.get(key))
                facts[skill.id] = self._scan(skill, body, whole)
                if data := body.to_save():
                    fresh[key] = data
            return facts, fresh, self.folders.listed

        if not (waiting := [skill for skill in self._skills if skill.id not in self._facts[whole]]):
            return
        store, keys = Cache("bodies"), {skill.id: content_key(code_version(), skill.body) for skill in waiting}
        saved = store.get_many(keys.values())
        unread = sum(len(skill.body) for skill in waiting if keys[skill.id] not in saved)
        for facts, fresh, listed in map_forked(scan, partition_work(waiting, unread // _CHARACTERS_PER_PROCESS)):
            self._keep(facts, whole)
            self.folders.take(listed)
            store.put_many(fresh)

    def _keep(self, facts: Mapping[str, BodyFacts], whole: bool) -> None:
        for kind in {False, whole}:
            self._facts[kind].update(facts)

    def guess(self, written: str, source: Skill) -> Guess | None:
        """What to write in the place of a name that fits no skill."""
        name = _name_in(written)
        guess = self._guesser.guess(name, source) if name else None
        if guess is None or len(self._resolver.resolve(guess.name, source)) != 1:
            return None
        return guess._replace(name=written.replace(name, guess.name, 1))

    def _scan(self, skill: Skill, body: CachedBody, whole: bool) -> BodyFacts:
        found: set[Mention] = set()
        links, unresolved = [], []
        named: dict[int, dict[str, Skill]] = defaultdict(dict)  # by the key of a passage or a list
        for reference in [Candidate(*each) for each in body.candidates if self._may_matter(each[0], each[1])]:
            targets = resolve_reference(reference, skill, self._resolver)
            if len(targets) == 1 and targets[0] != skill.id:
                found.add(Mention(targets[0], skill.body_line + body.line(reference)))
                for key in (reference.passage, reference.list):
                    named[key][targets[0]] = self._resolver.skill(targets[0])
            if reference.form == "link":
                links.append(reference)
            elif len(targets) != 1 or is_relative(reference):
                unresolved.append((reference, len(targets)))
        mentions = tuple(sorted(found, key=lambda each: each[::-1]))
        if not whole:
            return BodyFacts(mentions)
        files = MissingFiles(skill, body, self.folders)
        names: list[UnresolvedReference] = []
        paths = list(islice(filter(None, map(files.of_link, links)), MAX_UNRESOLVED))
        for reference, candidates in unresolved:
            if len(names) + len(paths) >= MAX_UNRESOLVED:
                break
            if self._could_be_a_name(reference, skill, candidates):
                line, column, cues = body.context(reference)
                cues = cues.union(self._library_cues(reference, skill), ["among_skills"] * (reference.list in named))
                guess = None if candidates else self.guess(reference.written, skill)
                place = skill.body_line + line, column
                names.append(UnresolvedReference(reference.written, reference.form, *place, cues, guess, candidates))
            elif path := files.of_text(reference, named.get(reference.passage, {}).values()):
                paths.append(path)
        return BodyFacts(mentions, tuple(names), (*paths, *islice(files.in_commands(), MAX_UNRESOLVED)))

    def _is_worth_resolving(self, written: str, form: str) -> bool:
        """A quick filter against `and/or`, `key:value` and `variable`, which are most of what is found."""
        if form in ("link", "related", "phrase"):
            return True
        if form == "path" and "." in written:
            return True
        if form not in ("path", "plugin") and ("-" in written or written[-3:].lower() == ".md"):
            return True
        return not self._resolver.known_words.isdisjoint(bare_name(written).replace(":", "/").split("/"))

    def _could_be_a_name(self, reference: Candidate, source: Skill, candidates: int) -> bool:
        """Whether it may name a skill. Most text with a slash, colon or backticks does not, and would swamp rules."""
        name = _name_in(reference.written)
        if not _NAME_SHAPE.fullmatch(name):
            return False
        if reference.form in ("related", "phrase"):
            return True
        if reference.form == "path":
            folder, _, last = name.rpartition("/")
            is_placed = folder in self._categories or self._guesser.has_name(last)
            return is_placed or reference.written.endswith("/SKILL.md")
        if reference.form == "plugin":
            plugin, _, last = name.partition(":")
            return plugin in self._plugins or self._guesser.has_name(last)
        return "-" in name and (reference.form != "code" or bool(candidates or self.guess(name, source)))

    def _library_cues(self, reference: Candidate, source: Skill) -> Iterator[str]:
        name = _name_in(reference.written)
        head, sign, last = name.rpartition("/" if "/" in name else ":")
        if "-" in last:
            yield "compound"
        if name.islower():
            yield "lower_case"
        if reference.written.endswith("/SKILL.md"):
            yield "skill_file"
        if sign and self._guesser.has_name(last):
            yield "name_exists"
        if sign == "/" and head in self._categories:
            yield "category"
        if sign == ":" and head in self._plugins:
            yield "known_plugin"
        if name in self._categories or name in self._plugins or self._is_other_part(head, last, source):
            yield "other_kind"

    def _is_other_part(self, plugin: str, name: str, source: Skill) -> bool:
        """Whether the name is an agent's or a command's. They are named as skills are, and lie beside `skills`."""
        owner = self._plugins.get(plugin, source)
        folders = (self.folders.real_path(owner.root, folder) for folder in lineage(owner.path))
        return any(self.folders.has(folder, f"{part}/{name}.md") for folder in folders for part in _OTHER_PARTS)

    @cached_property
    def _guesser(self) -> Guesser:
        return Guesser(self._skills)

    @cached_property
    def _plugins(self) -> dict[str, Skill]:
        return {skill.plugin: skill for skill in self._skills if skill.plugin}

    @cached_property
    def _categories(self) -> set[str]:
        """The names of the folders that hold skills' folders."""
        return {posixpath.basename(posixpath.dirname(skill.path)) for skill in self._skills} - {""}


def _name_in(written: str) -> str:
    return _SKILL_FILE.sub("", bare_name(written)) if written.endswith(("/", ".md")) else bare_name(written)
