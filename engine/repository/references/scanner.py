"""Reads each body once, for the skills that it names and for the names and paths that lead nowhere."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from ..folders import Folders
from ..forking import map_forked, usable_cores
from ..limits import MAX_UNRESOLVED
from ..markdown.prose import Passage, Prose
from ..model import Guess, Mention, Skill, UnresolvedReference
from ..paths import lineage
from .cues import Cues
from .extraction import Reference, find_references
from .guesses import Guesser
from .mentions import bare_name, is_relative, resolve_reference
from .missing_files import MissingFiles
from .resolver import Resolver

_SKILL_FILE = re.compile(r"/(?:SKILL\.md)?$")
_NAME_SHAPE = re.compile(r"(?=.*[a-z])[a-z0-9][\w-]{0,99}(?:[:/][a-z0-9][\w-]{0,99}){0,3}", re.IGNORECASE)
_CHARACTERS_PER_PROCESS = 1_000_000
_OTHER_PARTS = ("agents", "commands")


class BodyFacts(NamedTuple):
    """One mention for each skill and line. A name that could mean several skills is a mention of none."""

    mentions: tuple[Mention, ...]
    names: tuple[UnresolvedReference, ...]
    paths: tuple[UnresolvedReference, ...]


class ReferenceScanner:
    def __init__(self, skills: Collection[Skill], resolver: Resolver) -> None:
        self.folders = Folders()
        self._skills, self._resolver = skills, resolver
        self._facts: dict[str, BodyFacts] = {}

    def of(self, skill: Skill) -> BodyFacts:
        if skill.id not in self._facts:
            self._facts[skill.id] = self._read(skill)
        return self._facts[skill.id]

    def read_all(self) -> None:
        """Does now, on several cores where that pays, what `of` would do for each skill."""
        unread = [skill for skill in self._skills if skill.id not in self._facts]
        count = min(usable_cores(), sum(len(skill.body) for skill in unread) // _CHARACTERS_PER_PROCESS)
        if count > 1:
            for facts, listed in map_forked(self._read_share, [unread[first::count] for first in range(count)]):
                self._facts |= facts
                self.folders.take(listed)

    def _read_share(self, skills: list[Skill]) -> tuple[dict[str, BodyFacts], dict[str, Mapping[str, bool]]]:
        return {skill.id: self._read(skill) for skill in skills}, self.folders.listed

    def guess(self, written: str, source: Skill) -> Guess | None:
        """What to write in the place of a name that fits no skill."""
        name = _name_in(written)
        guess = self._guesser.guess(name, source) if name else None
        if guess is None or len(self._resolver.resolve(guess.name, source)) != 1:
            return None
        return guess._replace(name=written.replace(name, guess.name, 1))

    def _read(self, skill: Skill) -> BodyFacts:
        prose = Prose(skill.body, skill.body_line)
        cues = Cues(prose)
        files = MissingFiles(skill, prose, cues, self.folders)
        mentions: list[Mention] = []
        links, unresolved = [], []
        named: dict[object, dict[str, Skill]] = defaultdict(dict)
        for reference in filter(self._may_matter, find_references(prose)):
            targets = resolve_reference(reference, skill, self._resolver)
            if len(targets) == 1 and targets[0] != skill.id:
                mentions.append(Mention(targets[0], reference.line(prose)))
                for place in {reference.passage, _list_of(reference.passage)}:
                    named[place][targets[0]] = self._resolver.skill(targets[0])
            if reference.form == "link":
                links.append(reference)
            elif len(targets) != 1 or is_relative(reference):
                unresolved.append((reference, len(targets)))
        names: list[UnresolvedReference] = []
        paths = list(islice(filter(None, map(files.of_link, links)), MAX_UNRESOLVED))
        for reference, candidates in unresolved:
            if len(names) + len(paths) >= MAX_UNRESOLVED:
                break
            if self._could_be_a_name(reference, skill, candidates):
                seen = cues.of(reference) | set(self._library_cues(reference, skill))
                if _list_of(reference.passage) in named:
                    seen.add("among_skills")
                guess = None if candidates else self.guess(reference.written, skill)
                position = reference.position(prose)
                names.append(
                    UnresolvedReference(
                        reference.written, reference.form, *position, frozenset(seen), guess, candidates
                    )
                )
            elif path := files.of_text(reference, named.get(reference.passage, {}).values()):
                paths.append(path)
        missing = (*paths, *islice(files.in_commands(), MAX_UNRESOLVED))
        return BodyFacts(tuple(sorted(set(mentions), key=lambda each: each[::-1])), tuple(names), missing)

    def _may_matter(self, reference: Reference) -> bool:
        """A quick way past `and/or`, `key:value` and `variable`, which are most of what is found."""
        written, form = reference[:2]
        if form in ("link", "related", "phrase"):
            return True
        if form == "path" and "." in written:
            return True
        if form not in ("path", "plugin") and ("-" in written or written[-3:].lower() == ".md"):
            return True
        return not self._resolver.known_words.isdisjoint(bare_name(written).replace(":", "/").split("/"))

    def _could_be_a_name(self, reference: Reference, source: Skill, candidates: int) -> bool:
        """Most of what has a slash, a colon or backticks is something else, and would swamp the rules."""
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

    def _library_cues(self, reference: Reference, source: Skill) -> Iterator[str]:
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
        """Agents and commands are named as skills are, and lie beside the folder of skills."""
        owner = self._plugins.get(plugin, source)
        folders = (f"{owner.root.as_posix()}/{folder}" for folder in lineage(owner.path))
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


def _list_of(passage: Passage) -> object:
    return passage if passage.group is None else passage.group
