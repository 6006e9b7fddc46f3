"""Tells the findings that a change brought from those that the old version has under other names or on other lines."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse
from typing import Any

from skilllog.dsl import SEVERITIES, Value

from ..check import Finding
from ..workspace import Session
from .pairing import Pairing
from .version import FindingWithArgs

LOST_REFERENCE = "lost_reference"
_NUMBER = re.compile(r"\b\d[\d,]*+")


class FindingMatcher:
    """Matches the new version's findings with the old one's.

    The rules on references count as one rule. Those on groups report each skill of a group against some other of it.
    """

    def __init__(self, session: Session, pairing: Pairing) -> None:
        self._pairing = pairing
        self._reference_rules = {rule for (rule,) in session.rows("reference_rule")}
        self._group_rules = {rule for (rule,) in session.rows("group_rule")}
        self._files: dict[Value, str] = {text.document.id: file for file, text in pairing.new.texts.items()}

    def merged(self, found: Sequence[FindingWithArgs]) -> list[FindingWithArgs]:
        """One finding for each lost reference. Where another rule warns of it, that keeps its name and its severity."""
        lost = {each.args: each.finding for each in found if each.finding.rule == LOST_REFERENCE}
        kept, told = [], set()
        for finding, args in (each for each in found if each.finding.rule != LOST_REFERENCE):
            if finding.rule not in self._reference_rules or not (cause := lost.get(args)):
                kept.append((finding, args))
            elif finding.severity != "note":
                told.add(args)
                kept.append((replace(finding, message=cause.message, help=cause.help, fault=cause.fault), args))
        kept += ((finding, args) for args, finding in lost.items() if args not in told)
        return list(map(FindingWithArgs._make, kept))

    def new_findings(self, old: Sequence[FindingWithArgs], new: Sequence[FindingWithArgs]) -> list[Finding]:
        before: Mapping[Any, Value] = self._pairing.old_files | self._pairing.old_parts
        groups, waiting = self._groups(old), []
        for finding, args in filterfalse(self._led_nowhere_before, new):
            then = tuple(before.get(value, value) for value in args)
            if not then or then[-1] not in groups.get((finding.rule, then[0]), ()):
                waiting.append(FindingWithArgs(finding, then))
        old, waiting = _unmatched(old, waiting, lambda each: (each.finding.rule, each.args))
        return [each.finding for each in _unmatched(old, waiting, self._loosely)[1]]

    def _led_nowhere_before(self, found: FindingWithArgs) -> bool:
        """Whether its reference was no better before. Then all that is new is the evidence for a fault."""
        if found.finding.rule not in self._reference_rules or not (file := self._files.get(found.args[0])):
            return False
        text, written = self._pairing.new.texts[file], str(found.args[-1])
        now = {each for each in text.unresolved if each[0] == written or each[0].endswith(f"/{written}")}
        before = self._pairing.old_text(file)
        return bool(now and before and now <= before.unresolved)

    def _loosely(self, found: FindingWithArgs) -> Hashable:
        rule = found.finding.rule
        texts = (self._without_details(each) if isinstance(each, str) else each for each in found.args)
        return "" if rule in self._reference_rules else rule, *texts

    def _without_details(self, value: str) -> str:
        """A sentence without its numbers, which count lines, and a copy as its original, whose faults it inherits."""
        old = self._pairing.old
        if (file := old.parts[value].file if value in old.parts else value) in old.files:
            return old.originals.get(file, file)
        return _NUMBER.sub("", value) if " " in value else value

    def _groups(self, old: Sequence[FindingWithArgs]) -> dict[tuple[str, Value], set[Value]]:
        """By a rule on groups and a skill: all the skills that the old findings tie it to."""
        groups: dict[tuple[str, Value], set[Value]] = {}
        for finding, args in old:
            if finding.rule in self._group_rules and args:
                ends = (groups.setdefault((finding.rule, end), {end}) for end in (args[0], args[-1]))
                small, large = sorted(ends, key=len)
                large |= small
                groups.update(((finding.rule, member), large) for member in small)
        return groups


def _unmatched(
    old: Sequence[FindingWithArgs], new: Sequence[FindingWithArgs], key: Callable[[FindingWithArgs], Hashable]
) -> tuple[list[FindingWithArgs], list[FindingWithArgs]]:
    """What is left of each side, once each old finding has taken one new one with its key that is no graver."""
    by_key, left = defaultdict(list), []
    for each in old:
        by_key[key(each)].append(each)
    for each in new:
        others, mildest = by_key[key(each)], SEVERITIES.index(each.finding.severity)
        if match := next((e for e in others if SEVERITIES.index(e.finding.severity) <= mildest), None):
            others.remove(match)
        else:
            left.append(each)
    return [each for others in by_key.values() for each in others], left
