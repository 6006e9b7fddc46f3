"""Lays the log's maintenance over the skills that the files hold.

The files stay the source of truth. An entry names the version of the skill that it was made for, and lapses once the
file has changed, so that it never hides an author's own work.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from hashlib import blake2b
from pathlib import Path
from typing import Any

from ..log import LogEntry, in_clock_order, standing
from ..references import Resolver
from ..repository import Field, Referrer, Skill, bundled_files, content_of, contract_data, version_of, with_contract

# Today's id of the skill that an entry, by its number, knew by an id and a path.
Identify = Callable[[str, str | None, int], str]


class AmendedSkills:
    """The skills after the log's maintenance. `files_from` gives the skill whose bundled files another took over."""

    def __init__(self, on_disk: Mapping[str, Skill], root: Path) -> None:
        self.skills = dict(on_disk)
        self.merged: dict[str, str] = {}
        self.absorbed: dict[str, Skill] = {}
        self.retired: dict[str, LogEntry] = {}
        self.added: dict[str, Skill] = {}
        self.files_from: dict[str, Skill] = {}
        self.in_effect: list[tuple[str, LogEntry]] = []
        self._undrafted: dict[str, set[str]] = {}
        self._on_disk, self._root = on_disk, root

    def replay(self, entries: Iterable[LogEntry], identify: Identify) -> "AmendedSkills":
        for entry in entries:
            source = identify(entry.source or "", entry.source_path, entry.number)
            other = entry.target and identify(entry.target, entry.target_path, entry.number)
            if self._apply(entry, source, other):
                self.in_effect.append((source, entry))
        if self.merged:
            self._redirect_validators()
        return self

    def survivor(self, skill_id: str) -> str:
        """The skill that this one was merged into, or itself if it was not merged."""
        while skill_id in self.merged:
            skill_id = self.merged[skill_id]
        return skill_id

    def versions(self, skill: Skill) -> set[str]:
        """A skill's version, and those from before its drafts, which changed nothing of what it does."""
        return {version_of(skill), *self._undrafted.get(skill.id, ())}

    def seal(self, skill_id: str) -> str | None:
        """A digest of what its folder holds besides its name and body. A merge would hide any later work on that."""
        if not (skill := self._on_disk.get(skill_id)):
            return None
        fields = sorted((each.key, each.value) for each in skill.fields if each.key != "name")
        files = sorted(bundled_files(skill, self._folders))
        contents = [content_of(skill.root / skill.path / file) for file in files]
        parts = fields, sorted((contract_data(skill.contract) or {}).items()), files, contents
        return blake2b(ascii(parts).encode(), digest_size=8).hexdigest()

    @cached_property
    def _folders(self) -> set[tuple[Path, str]]:
        return {(skill.root, skill.path) for skill in self._on_disk.values()}

    def is_gone(self, skill_id: str) -> bool:
        return skill_id in self.merged or skill_id in self.retired

    def _apply(self, entry: LogEntry, source: str, other: str | None) -> bool:
        skill, details = self.skills.get(source), entry.details
        if self.is_gone(source):
            return False
        if entry.action == "add_adapter":
            return skill is None and self._add(entry, source, other)
        if skill and entry.action != "draft" and details["version"] != version_of(skill):
            return False
        if entry.action == "merge":
            is_changed = skill is not None and "seal" in details and details["seal"] != self.seal(source)
            return not is_changed and self._merge(source, self.survivor(other or ""))
        if entry.action == "retire":
            self.skills.pop(source, None)
            self.retired[source] = entry
        elif skill is None:
            return False
        elif entry.action == "repair":
            self.skills[source] = with_contract(replace(skill, body=details["body"]), details.get("contract"))
            self._inherit_files(other, source)
            self._undrafted.pop(source, None)
        elif entry.action == "add_validator":
            self._extend(skill, "validators", details["validators"])
        else:
            return self._draft(skill, details["contract"])
        return True

    def _draft(self, skill: Skill, drafted: Mapping[str, Any]) -> bool:
        """Fills in a contract from a draft. A key that the skill's own file gives wins."""
        own = contract_data(self._on_disk[skill.id].contract) or {} if skill.id in self._on_disk else {}
        known = contract_data(skill.contract) or {}
        # The draft may have been written to the file since.
        before = {key: value for key, value in known.items() if drafted.get(key) != value}
        self._undrafted.setdefault(skill.id, set()).update(map(version_of, (skill, with_contract(skill, before))))
        if drafted.keys() <= own.keys():
            return False
        self.skills[skill.id] = with_contract(skill, known | {k: v for k, v in drafted.items() if k not in own})
        return True

    def _merge(self, source: str, survivor: str) -> bool:
        """Merges a copy into its survivor. History moves even where the copy has since been deleted from the files."""
        if survivor == source or survivor not in self.skills:
            return False
        self.merged[source] = survivor
        if skill := self.skills.pop(source, None):
            self.absorbed[source] = skill
            if skill.contract and skill.contract.failure_modes:
                self._extend(self.skills[survivor], "failure_modes", [e.text for e in skill.contract.failure_modes])
        return True

    def _extend(self, skill: Skill, key: str, texts: Iterable[str]) -> None:
        contract = contract_data(skill.contract) or {}
        if (extended := list(dict.fromkeys([*contract.get(key, ()), *texts]))) != contract.get(key):
            self.skills[skill.id] = with_contract(skill, contract | {key: extended})

    def _add(self, entry: LogEntry, skill_id: str, model: str | None) -> bool:
        like, path = self.skills.get(model or "") or self.absorbed.get(model or ""), entry.source_path or ""
        name, description = path.rpartition("/")[2], entry.details["description"]
        skill = Skill(
            id=skill_id,
            name=name,
            root=like.root if like else self._root,
            path=path,
            file=f"{path}/SKILL.md",
            plugin=like.plugin if like else None,
            description=description,
            fields=(Field("name", name, 2), Field("description", description, 3)),
            edges=(),
            contract=None,
            body=entry.details["body"],
            body_line=5,
        )
        self.skills[skill_id] = self.added[skill_id] = with_contract(skill, entry.details["contract"])
        self._inherit_files(model, skill_id)
        return True

    def _inherit_files(self, lender: str | None, borrower: str) -> None:
        if lender and (skill := self.files_from.get(lender) or self.skills.get(lender) or self.absorbed.get(lender)):
            self.files_from[borrower] = skill

    def _redirect_validators(self) -> None:
        for skill in list(self.skills.values()):
            named = [entry.text for entry in skill.contract.validators or ()] if skill.contract else []
            if not self.merged.keys().isdisjoint(named):
                validators = list(dict.fromkeys(map(self.survivor, named)))
                contract = (contract_data(skill.contract) or {}) | {"validators": validators}
                self.skills[skill.id] = with_contract(skill, contract)


class MergeResolver(Resolver):
    """A resolver by which a merged skill's names lead to its survivor, and a retired one's lead nowhere."""

    def __init__(self, on_disk: Resolver, amended: AmendedSkills) -> None:
        vars(self).update(vars(on_disk))
        self._amended = amended

    def resolve(self, written: str, source: Referrer | None = None) -> tuple[str, ...]:
        return self._current(super().resolve(written, source))

    def resolve_link(self, destination: str, source: Referrer) -> tuple[str, ...]:
        return self._current(super().resolve_link(destination, source))

    def _current(self, found: tuple[str, ...]) -> tuple[str, ...]:
        survivors = dict.fromkeys(map(self._amended.survivor, found))
        return tuple(each for each in survivors if each in self._amended.skills)


def standing_amendments(entries: Sequence[LogEntry]) -> list[LogEntry]:
    """The maintenance of a whole log that is not rolled back, in the order in which it counts."""
    found = {entry.number: entry for entry in standing(entries) if entry.is_amendment}
    if any(entry.clock for entry in found.values()):
        return [entry for entry in in_clock_order(entries) if entry.number in found]
    return list(found.values())
