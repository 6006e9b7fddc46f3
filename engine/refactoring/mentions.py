"""Finds where a file mentions a name that is about to change, and asks the rules where the skill is surely meant."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from skilllog.dsl import Row

from ..datalog import Change
from ..graph import SkillGraph
from ..references import Mention, Scan, bare_name, scan
from ..repository import Document, FrontMatter, flatten
from ..repository.readers.settings import UnparsedError, read_settings
from ..workspace import Session
from .edits import Edit, as_read
from .front_matter import read_back

_PROSE_ENDINGS = (".md", ".mdx", ".mdc", ".markdown", ".txt", ".rst", ".tmpl")
_WORD = re.compile(r"[0-9A-Za-z_-]++")
_FENCE = re.compile(r"^[ \t]*+---[ \t]*+$", re.MULTILINE)
_REACH = 200


@dataclass
class Decision:
    """What becomes of a mention: the reason why it stays, or the edit that it gets if the rules trust its `facts`."""

    mention: Mention
    reason: str | None = None
    edit: Edit | None = None
    facts: dict[str, list[Row]] = field(default_factory=dict)


def around(mention: Mention) -> tuple[str, str]:
    """The text on each side of a mention, as it is written. Prose is wrapped, so it does not end with the line."""
    text = mention.scan.text
    return text[max(mention.start - _REACH, 0) : mention.start], text[mention.end : mention.end + _REACH]


class ScannedFile:
    """A file of any kind, scanned. `source` is the document from which its names are resolved."""

    def __init__(self, graph: SkillGraph, source: Document, data: bytes) -> None:
        self._graph, self.source, self.data = graph, source, data
        self._is_prose = source.file.lower().endswith(_PROSE_ENDINGS) or source.kind in ("skill", "agent", "command")
        self._text = as_read(data)

    def find(self, words: Collection[str]) -> list[Mention]:
        """Every place that has one of the words. `PDF` is seldom the skill `pdf`, but `PDF-Tools` is `pdf-tools`."""
        own = set(_WORD.findall(self._text))
        present = {word for word in words if word in own or (not _WORD.fullmatch(word) and word in self._text)}
        present |= {word for word in own if "-" in word and word.lower() in words}
        return [mention for each in self._scans for mention in each.find(present)] if present else []

    def propose(self, mention: Mention, edit: Edit, traits: Iterable[str]) -> Decision:
        """A place where a name would change, with what the rules weigh."""
        is_in_front = mention.line < self._front.body_line
        traits = {*traits, "source" if not self._is_prose else "front_matter" if is_in_front else "prose"}
        key = self._key(mention) if is_in_front or not self._is_prose else ""
        facts: dict[str, list[Row]] = {
            "old_name": [(mention.written, mention.form, mention.markup, key)],
            "old_name_text": [around(mention)],
            "old_name_file": [(self._graph.file_fact(self.source.root, self.source.file), self.source.owner)],
            "old_name_peers": [self._peers(mention)],
            "old_name_trait": [(each,) for each in traits | ({"scanned"} if self.is_scanned(mention) else set())],
        }
        return Decision(mention, None, edit, facts)

    def is_scanned(self, mention: Mention) -> bool:
        """Whether the scan takes it for a name, as `check` and `impact` do."""
        return mention.end in self._names[mention.scan]

    @cached_property
    def _front(self) -> FrontMatter:
        return read_back(self.data) if self._is_prose else FrontMatter(None, None, {}, self._text, 1)

    @cached_property
    def _scans(self) -> list[Scan]:
        # Without its fences, front matter reads as one paragraph.
        head = _FENCE.sub("", self._text.removesuffix(self._front.body))
        return [scan(head), scan(self._front.body, self._front.body_line, markdown=self._is_prose)]

    @cached_property
    def _names(self) -> dict[Scan, dict[int, Mention]]:
        """Each scan's mentions that are no paths, by where they end."""
        return {s: {e.end: e for e in s.mentions if e.form not in ("link", "path", "command")} for s in self._scans}

    def _key(self, mention: Mention) -> str:
        """The key of the setting whose value holds the mention, where that can be told."""
        holding = [(line, key) for key, value, line in self._settings if mention.written in value]
        nearest = max((line for line, _ in holding if line <= mention.line), default=0)
        keys = {key for line, key in holding if line == nearest}
        return keys.pop() if len(keys) == 1 else ""

    @cached_property
    def _settings(self) -> Sequence[tuple[str, str, int]]:
        if self._is_prose:
            return flatten(self._front.pairs)
        with suppress(UnparsedError):
            return [(each.key, each.value or "", each.line) for each in read_settings(self.source.file, self._text)]
        return []

    def _peers(self, mention: Mention) -> Row:
        """Of the other names that are set as this one is, how many are parts and how many are not."""
        own = self._names[mention.scan].get(mention.end)
        others = self._peer_groups[_peer_group(own)] - {bare_name(own.written)} if own else set()
        found = sum(bool(self._graph.resolver.resolve(name) or self._graph.layout.named(name)) for name in others)
        return float(found), float(len(others) - found)

    @cached_property
    def _peer_groups(self) -> dict[Hashable, set[str]]:
        found = defaultdict(set)
        for names in self._names.values():
            for each in names.values():
                found[_peer_group(each)].add(bare_name(each.written))
        return found


def _peer_group(mention: Mention) -> Hashable:
    """What a name's peers share with it: the slash before them, the list that they head, or their passage and marks."""
    if mention.form == "slash":
        return "slash"
    return (mention.scan, mention.group) if mention.is_head else (mention.scan, mention.passage, mention.markup)


def weigh(session: Session, places: Iterable[Decision]) -> None:
    """Gives a reason to each place that the rules do not trust."""
    weighed, given = [each for each in places if each.facts], defaultdict[str, list[Row]](list)
    for number, place in enumerate(weighed):
        for relation, rows in place.facts.items():
            given[relation] += ((float(number), *row) for row in rows)
    for at, reason in conclude(session, "left_by_rename", **given):
        weighed[int(at)].reason = str(reason)


def conclude(session: Session, wanted: str, **given: Iterable[Row]) -> Collection[Row]:
    """A relation's rows, with these rows in the inputs that only a rename fills."""
    bundled = session.program.bundled
    changes = {bundled(name).id: Change(dict.fromkeys(rows, "the rename")) for name, rows in given.items()}
    return session.ask(lambda answers: list(answers.rows(bundled(wanted))), assuming=changes)
