"""Turns the actions that the rules conclude into log entries, with reasons."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count
from typing import Any

from skilllog.dsl import BadInput

from ..facts.similarity_facts import distinct_lines
from ..log import LogEntry
from ..repository import Skill, contract_data, edge_type_of, qualified_name, text_of, version_of
from ..workspace import Session
from .diagnosis import by_first, grouped
from .model import Action, ActionName, LostLine

_NOT_IN_A_NAME = re.compile(r"[^a-z0-9]+")
_MAX_NAME_LENGTH = 60
_MAX_BODY_LENGTH = 1_000_000


class Actions:
    """Builds the actions. Users may extend any, so rows that name no skill or clash with earlier ones are skipped."""

    def __init__(self, session: Session) -> None:
        self._session, self._skills = session, session.graph.skills
        self._changed: set[str] = set()
        self._survivors: set[str] = set()
        self._new_names: set[str] = set()

    def concluded(self) -> list[Action]:
        return [*self._merges(), *self._repairs(), *self._retirements(), *self._validators(), *self._adapters()]

    def record_of(self, skill: str) -> str:
        return self._records.get(skill, "no runs")

    def repair(self, skill: str, text: Mapping[str, Any], reason: str, donor: str | None = None) -> Action:
        """The action that replaces a skill's text. Its result checks and failure modes are kept."""
        own, contract = contract_data(self._skills[skill].contract) or {}, dict(text["contract"] or {})
        checks = [check for check in own.get("validators", ()) if (check,) in self._result_checks.get(skill, ())]
        for key, lasting in (("validators", checks), ("failure_modes", own.get("failure_modes"))):
            if lasting:
                contract[key] = list(dict.fromkeys([*contract.get(key, ()), *lasting]))
        return self._action("repair", skill, donor, reason, {**text, "contract": contract or text["contract"]})

    def submitted_repair(self, skill: Skill, body: str, reason: str) -> Action:
        """The action that closes an open repair with a body that somebody has mended."""
        if (skill.id,) not in self._session.all_rows("wants_repair"):
            raise BadInput(f"{skill.id} has no open repair ({self.record_of(skill.id)}); edit its file instead")
        if (skill.id,) in self._session.all_rows("keep"):
            raise BadInput(f"`keep` leaves {skill.id} to its author")
        if body.split() == skill.body.split() or 2 * len(body) < len(skill.body):
            raise BadInput("the text changes nothing, or leaves out most of the body; give the whole body, mended")
        if re.search(r"\A\s*---\s*\n\w+:|[\0\ud800-\udfff]", body) or len(body) > _MAX_BODY_LENGTH:
            raise BadInput(
                f"give the body as text of at most {_MAX_BODY_LENGTH:,} characters, without the front matter"
            )
        return self.repair(skill.id, text_of(skill) | {"body": body}, f"{self.record_of(skill.id)}; {reason}")

    def add_validator(self, skill: str, checks: Sequence[str], reason: str, source: str | None = None) -> Action:
        return self._action("add_validator", skill, source, reason, {"validators": list(checks)})

    def add_adapter(
        self, gap: Sequence[str], body: str, checks: Sequence[str], reason: str, like: Skill | None = None
    ) -> Action:
        """The action that creates an adapter, beside the converter that it copies so that relative links still work."""
        type_, have, want = gap
        name = self._new_name(f"{type_}-{have}-to-{want}")
        contract = {
            "goal": f"convert {type_} from {have} to {want}",
            "inputs": {"given": f"{type_}/{have}"},
            "outputs": {"converted": f"{type_}/{want}"},
            **({"validators": list(checks)} if checks else {}),
        }
        entry = LogEntry(
            action="add_adapter",
            source=qualified_name(like.plugin if like else None, name),
            source_path=posixpath.join(posixpath.dirname(like.path) if like else "", name),
            target=like.id if like else None,
            target_path=like.path if like else None,
            reason=reason,
            details={"description": f"Convert {type_} from {have} to {want}.", "body": body, "contract": contract},
        )
        return Action("add_adapter", tuple(filter(None, (entry.source, entry.target))), reason, entry)

    def _merges(self) -> Iterator[Action]:
        found = self._session.all_rows("merge")
        similarity = {(a, b): share for a, b, share in self._session.all_rows("same_purpose")} if found else {}
        merits = grouped(self._session, "merit_part") if found else {}
        for skill, survivor in found:
            can_survive = survivor in self._skills and survivor != skill and survivor not in self._changed
            if can_survive and skill not in self._survivors and self._claim(skill):
                self._survivors.add(survivor)
                alike = f"{share:.0%} the same text" if (share := similarity.get((skill, survivor))) else "a clone"
                why = self._advantage(skill, survivor, *(dict(merits.get(each, ())) for each in (skill, survivor)))
                seal = self._session.graph.amended.seal(skill)
                action = self._action("merge", skill, survivor, f"{alike}; {why}", {"seal": seal})
                yield replace(action, lost=tuple(_lost_lines(self._skills[skill], self._skills[survivor])))

    def _advantage(self, skill: str, survivor: str, own: dict[str, float], theirs: dict[str, float]) -> str:
        gains = {part: theirs.get(part, 0) - own.get(part, 0) for part in sorted(own.keys() | theirs.keys())}
        part = max(gains, key=gains.__getitem__, default="")
        if gains.get(part, 0) <= 0:
            return "nothing sets them apart"
        if part in ("runs", "failing"):
            return f"in favour of {survivor}: its record ({self.record_of(survivor)}; {skill}: {self.record_of(skill)})"
        return f"in favour of {survivor}: {part}" if theirs.get(part, 0) > 0 else f"against {skill}: {part}"

    def _repairs(self) -> Iterator[Action]:
        kept = self._session.store.history.kept
        for skill, source, origin in self._session.all_rows("repair"):
            failing = self.record_of(skill)
            if source == "version" and origin in kept and self._claim(skill):
                text = {key: kept[origin].details.get(key) for key in ("body", "contract")}
                yield self.repair(
                    skill, text, f"{failing}; goes back to the version of log entry {kept[origin].number}"
                )
            elif source == "sibling" and origin in self._skills and self._claim(skill):
                reason = f"{failing}; takes the body, contract and files of {origin} ({self.record_of(origin)})"
                yield self.repair(skill, text_of(self._skills[origin]), reason, origin)

    def _retirements(self) -> Iterator[Action]:
        reasons = by_first(self._session, "obsolete")
        for (skill,) in self._session.all_rows("retire"):
            if skill not in self._survivors and self._claim(skill):
                reason = f"{reasons.get(skill, 'a rule retires it')} ({self.record_of(skill)})"
                yield self._action("retire", skill, None, reason)

    def _validators(self) -> Iterator[Action]:
        for skill, found in grouped(self._session, "add_validator").items():
            if self._claim(skill):
                checks, source = list(dict.fromkeys(check for check, _ in found)), found[0][1]
                origin = "checks its output's type" if checks == [source] else f"has `{'`, `'.join(checks)}`"
                reason = f"nothing checks its result; {source} {origin}"
                yield self.add_validator(skill, checks, reason, source if source in self._skills else None)

    def _adapters(self) -> Iterator[Action]:
        for type_, have, want, converter in self._session.all_rows("add_adapter"):
            if (like := self._skills.get(converter)) and have != want:
                # A skill that checks the converter's own type would not take this one.
                checks = (contract_data(like.contract) or {}).get("validators", ())
                sentences = [check for check in checks if check not in self._skills]
                reason = f"{type_} is given as {have} and taken as {want}; {converter} converts between those formats"
                yield self.add_adapter((type_, have, want), like.body, sentences, reason, like)

    def _action(
        self, action: ActionName, skill_id: str, other_id: str | None, reason: str, more: Mapping[str, Any] = {}
    ) -> Action:
        skill, other = self._skills[skill_id], self._skills.get(other_id or "")
        entry = LogEntry(
            action=action,
            source=skill.id,
            source_path=skill.path,
            target=other_id,
            target_path=other.path if other else None,
            reason=reason,
            details={"version": version_of(skill), **more},
        )
        return Action(action, (skill_id, other_id) if other_id else (skill_id,), reason, entry)

    def _claim(self, skill: str) -> bool:
        """Reserves a skill for one action in this round, and says whether it was free."""
        is_free = skill in self._skills and skill not in self._changed
        self._changed.add(skill)
        return is_free

    def _new_name(self, wanted: str) -> str:
        base = _NOT_IN_A_NAME.sub("-", wanted)[:_MAX_NAME_LENGTH].strip("-")
        resolver = self._session.graph.unmerged_resolver
        names = (base if number == 1 else f"{base}-{number}" for number in count(1))
        name = next(each for each in names if each not in self._new_names and not resolver.resolve(each))
        self._new_names.add(name)
        return name

    @cached_property
    def _records(self) -> dict[str, str]:
        return by_first(self._session, "run_summary")

    @cached_property
    def _result_checks(self) -> dict[str, list[Any]]:
        return grouped(self._session, "result_check")


def _lost_lines(skill: Skill, survivor: Skill) -> Iterator[LostLine]:
    """What only the merged skill's file says. Its name and its edges go to the survivor."""
    fields = {(field.key, field.value) for field in survivor.fields}
    for key, value, line in skill.fields:
        if (key, value) not in fields and key != "name" and not edge_type_of(key.removeprefix("metadata.")):
            yield LostLine(line, f"{key}: {value}")
    kept = distinct_lines(survivor)
    yield from (LostLine(each.number, text) for text, each in distinct_lines(skill).items() if text not in kept)
