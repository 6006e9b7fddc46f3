"""Keeps names true while skills are renamed, or give way to others."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping

from ..graph import SkillGraph
from ..references import Mention, Resolver, as_meant
from ..repository import DeclaredEdge, Entry, Referrer, Skill, parse_contract
from .edits import Edit, as_read, split_lines
from .front_matter import NameChange, edge_edits, name_edits
from .mentions import Decision, ScannedFile, around

_AFTER_NAME = re.compile(r"(?:/(?:skill\.md)?)?$", re.IGNORECASE)
# A plugin's name. The others are ways to say what kind of thing a name is.
_QUALIFIER = re.compile(r"(?<![\w-])(?!(?:skills?|project|user):\Z)[\w-]++:\Z")
# As installers write it: `owner/repository@skill`.
_REPOSITORY = re.compile(r"/([\w-]++)@\Z")
_QUALIFIES = re.compile(r":\w|@[A-Za-z]")
_PATH_BEFORE = re.compile(r"[\w.}~][/\\]++\Z")
_PATH_AFTER = re.compile(r"[/\\]++(?![nt]\b)\w|\.[A-Za-z]\w{0,9}\b")


class ReferenceRewriter:
    """Rewrites references. `becomes` gives, by today's id, each changed skill renamed, or the one in its place.

    `after` are all the skills that there will be. A reference keeps its form wherever that still leads to its skill.
    With `repeatable`, a spelling that is another skill's today is avoided, since a second run would take it for that.
    """

    def __init__(
        self,
        graph: SkillGraph,
        before: Resolver,
        becomes: Mapping[str, Skill],
        after: Iterable[Skill],
        *,
        repeatable: bool = False,
    ) -> None:
        self._layout, self._repeatable = graph.layout, repeatable
        self._before, self._becomes, self._after = before, becomes, Resolver(after)

    def decide(self, file: ScannedFile, mention: Mention) -> Decision:
        """What becomes of a word in a text, taken as a name. Its reason is "other_skill" where it needs no change."""
        source, word, (before, after) = file.source, mention.written, around(mention)
        if _QUALIFIES.match(after) and f"plugin/{word}" in self._layout.parts:
            return Decision(mention, "other_part")
        qualifier = found[0] if (found := _QUALIFIER.search(before)) else ""
        written = qualifier + word
        if not (new := self._new_mention_of(written, source)):
            is_anothers = self._before.resolve(written, source) or mention.form == "slash"
            return Decision(mention, "other_skill" if is_anothers else "doubtful")
        if _PATH_BEFORE.search(before) or _PATH_AFTER.match(after):
            return Decision(mention, "doubtful")
        edit = Edit(mention.line, (mention.column or 0) - len(qualifier), written, new)
        is_installed = (home := _REPOSITORY.search(before)) and self._before.resolve(f"{home[1]}:{word}", source)
        traits = {"qualified"} if qualifier or is_installed else set()
        if source.owner in self._before.resolve(as_meant(written, source), source):
            traits.add("own_skill")
        return file.propose(mention, edit, traits)

    def _new_mention_of(self, written: str, source: Referrer) -> str | None:
        meant = as_meant(written, source)
        if len(targets := self._before.resolve(meant, source)) == 1:
            new = self._new_name_for(meant, source)
            return new.removeprefix(f"{source.plugin}:") if new and meant != written else new
        # It may fit a skill and its copies, or have the prefix of another manifest than the one that gives ids.
        targets = targets or tuple(each.id for each in self._layout.named(written) if each.kind == "skill")
        names = {self._becomes[each].name if each in self._becomes else "" for each in targets}
        prefix, colon, word = written.rpartition(":")
        return prefix + colon + names.pop() if len(names) == 1 and names.isdisjoint(("", word)) else None

    def edge_edits(self, skill: Skill, data: bytes) -> list[Edit]:
        def new_name(edge: DeclaredEdge) -> str | None:
            """What an edge must say instead, with the owner and the version that it had."""
            # The skill `pandas` that lists `pandas` under `dependencies` means the package.
            if edge.optional and self._before.resolve(edge.written, skill) == (skill.id,):
                return None
            owner, name, version = self._before.parts_of(edge.written, skill)
            new = self._new_name_for(name, skill)
            # Only a bare name can follow an owner.
            return new and ("" if set(new) & set("/:@") else owner) + new + version

        return edge_edits(skill, data, new_name)

    def validator_edits(self, skill: Skill, data: bytes) -> list[Edit]:
        def validators(text: bytes) -> tuple[Entry, ...]:
            contract = parse_contract(as_read(text))[0]
            return (contract and contract.validators) or ()

        changes = {}
        for index, entry in enumerate(validators(data)):
            if new := self._new_name_for(entry.text, skill):
                changes[index] = NameChange(entry.line, entry.text, new)
        lines, file = split_lines(data), skill.contract_file
        return name_edits(lines, lambda after: [each.text for each in validators(after)], changes, file)

    def _new_name_for(self, written: str, source: Referrer) -> str | None:
        """What to write in the place of a name, where it must change."""
        targets = self._before.resolve(written, source)
        if len(targets) != 1:
            return None
        old = self._before.skill(targets[0])
        new, later_source = self._becomes.get(old.id, old), self._becomes.get(source.id, source)
        name = _AFTER_NAME.sub("", written, count=1)
        spellings = list(_spellings(name, old, new))
        if name.startswith("."):
            spellings.insert(1, posixpath.relpath(f"/{new.path}", f"/{later_source.path}"))
        if self._repeatable and new.plugin and new.name != old.name:
            spellings.sort(key=lambda each: each == new.name and self._is_anothers(each, source))
        for spelling in spellings:
            if self._after.resolve_whole(spelling, later_source) == (new.id,):
                return None if spelling == name else spelling + written.removeprefix(name)
        return None

    def _is_anothers(self, name: str, source: Referrer) -> bool:
        """Whether a name leads today to a skill that stays where it is."""
        found = map(self._before.skill, self._before.resolve(name, source))
        return any(self._becomes.get(each.id, each).path == each.path for each in found)


def _spellings(name: str, old: Skill, new: Skill) -> Iterator[str]:
    """The ways to write a reference to the new skill, the closest to what was written first."""
    prefix, colon, last = name.rpartition(":")
    if name.startswith("."):
        yield name
    elif "/" in name and "@" not in name:
        yield _last_steps(new.path, name) if f"/{old.root.resolve().name}/{old.path}".endswith(f"/{name}") else name
    elif name in (old.name, old.id) or (colon and last == old.name):
        yield f"{new.plugin or prefix}:{new.name}" if colon and ":" not in new.name else new.name
    elif last == posixpath.basename(old.path):
        yield prefix + colon + posixpath.basename(new.path)
    else:
        yield name
    yield from (new.name, new.id) if "@" not in new.id else (new.name, _last_steps(new.path, "a/b"), new.path, new.id)


def _last_steps(path: str, written: str) -> str:
    """As many of the path's last steps as were written, after those written steps that lie above the root."""
    own, given = path.split("/"), written.split("/")
    return "/".join([*given[: -len(own)], *own[-len(given) :]])
