"""Tells the findings that a change brought from those that the old version has under other names or on other lines."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import replace

from skilllog.dsl import SEVERITIES, Row, Value

from ..check import Finding
from .pairing import Pairing
from .version import FindingWithArgs

LOST_REFERENCE = "lost_reference"
_NUMBER = re.compile(r"\b\d[\d,]*+")


def merged(found: Sequence[FindingWithArgs], reference_rules: Collection[str]) -> list[FindingWithArgs]:
    """One finding for each lost reference. Where another rule warns of it, that keeps its name and its severity."""
    lost = {each.args: each.finding for each in found if each.finding.rule == LOST_REFERENCE}
    kept, told = [], set()
    for finding, args in found:
        if finding.rule in reference_rules and (cause := lost.get(args)):
            if finding.severity != "note":
                told.add(args)
                kept.append(
                    FindingWithArgs(replace(finding, message=cause.message, help=cause.help, fault=cause.fault), args)
                )
        elif finding.rule != LOST_REFERENCE:
            kept.append(FindingWithArgs(finding, args))
    return kept + [FindingWithArgs(finding, args) for args, finding in lost.items() if args not in told]


class FindingMatcher:
    """Matches the new version's findings with the old one's.

    `reference_rules` count as one rule. `group_rules` report each skill of a group against some other of it.
    """

    def __init__(self, pairing: Pairing, reference_rules: Collection[str], group_rules: Collection[str]) -> None:
        self._pairing, self._reference_rules, self._group_rules = pairing, reference_rules, group_rules
        self._files: dict[Value, str] = {text.id: file for file, text in pairing.new.texts.items()}

    def new_findings(self, old: Sequence[FindingWithArgs], new: Sequence[FindingWithArgs]) -> list[Finding]:
        groups = self._groups(old)
        waiting = [FindingWithArgs(finding, tuple(map(self._as_before, args))) for finding, args in new]
        waiting = [each for each, found in zip(waiting, new, strict=True) if not self._led_nowhere_before(found)]
        waiting = [each for each in waiting if not self._is_in_old_group(each, groups)]
        unused = list(old)
        for key in (self._exact, self._loose):
            unused, waiting = _unmatched(unused, waiting, key)
        return [each.finding for each in waiting]

    def _led_nowhere_before(self, found: FindingWithArgs) -> bool:
        """Whether its reference was no better before. Then all that is new is the evidence for a fault."""
        if found.finding.rule not in self._reference_rules or not (file := self._files.get(found.args[0])):
            return False
        text, written = self._pairing.new.texts[file], str(found.args[-1])
        now = {each for each in text.unresolved if each[0] == written or each[0].endswith(f"/{written}")}
        before = self._pairing.old.texts.get(self._pairing.old_files.get(file, ""))
        return bool(now and before and now <= before.unresolved)

    def _as_before(self, value: Value) -> Value:
        """An id or a file as the old version has it."""
        pairing = self._pairing
        if not isinstance(value, str):
            return value
        return pairing.old_parts.get(value) or pairing.old_files.get(value) or value

    def _exact(self, found: FindingWithArgs) -> Hashable:
        return found.finding.rule, found.args

    def _loose(self, found: FindingWithArgs) -> Hashable:
        rule = found.finding.rule
        return "" if rule in self._reference_rules else rule, *map(self._without_details, found.args)

    def _without_details(self, value: Value) -> Value:
        """A sentence without its numbers, which count lines, and a copy as its original, whose faults it inherits."""
        old = self._pairing.old
        if not isinstance(value, str):
            return value
        file = old.parts[value].file if value in old.parts else value
        if file in old.files:
            return old.originals.get(file, file)
        return _NUMBER.sub("", value) if " " in value else value

    def _groups(self, old: Sequence[FindingWithArgs]) -> dict[tuple[str, Value], set[Value]]:
        groups: dict[tuple[str, Value], set[Value]] = {}
        for finding, args in old:
            if finding.rule in self._group_rules:
                small, large = sorted((groups.setdefault((finding.rule, e), {e}) for e in _ends(args)), key=len)
                large |= small
                groups.update(((finding.rule, member), large) for member in small)
        return groups

    def _is_in_old_group(self, found: FindingWithArgs, groups: dict[tuple[str, Value], set[Value]]) -> bool:
        if found.finding.rule not in self._group_rules:
            return False
        first, last = _ends(found.args)
        return last in groups.get((found.finding.rule, first), ())


def _ends(args: Row) -> tuple[Value, Value]:
    return (args[0], args[-1]) if args else ("", "")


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
