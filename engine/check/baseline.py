"""A file of the findings that a team has accepted for now, so that only new ones fail."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from skilllog.dsl import BadInput, Invariant, as_literal, unquote

from ..files.text_files import parse_fault, read_text, replace_file
from ..repository import Inventory, Repository, Skill, discover
from ..workspace.config import path_from
from ..workspace.session import Session
from .findings import Finding, Report
from .report_cache import cached_check

_FORMAT_KEY = "skilllog_baseline"
_FORMAT = 1
_MAX_MEBIBYTES = 256
_TEXT = re.compile(r'"(?:[^"\\]|\\.)*"')


def without_baseline(
    session: Session,
    report: Report,
    path: Path,
    checked: Iterable[Invariant] | None = None,
    *,
    count_mended: bool = True,
) -> Report:
    """The report less the baseline's findings. `checked` are the invariants that it covers, if not all."""
    if not os.path.lexists(path):
        raise BadInput(f"there is no baseline {path}; `check --update-baseline` writes one")
    accepted, entries = _of_rules(_read(path), checked), _Entries(session)
    matched = entries.matched(accepted, report)
    new = tuple(finding for finding in report.findings if finding not in matched)
    mended = entries.mended(accepted.difference(matched.values())) if count_mended else ()
    return replace(report, findings=new, baselined=len(report.findings) - len(new), mended=len(mended))


def write_baseline(session: Session, report: Report, path: Path, checked: Iterable[Invariant] | None = None) -> None:
    """Writes the report's findings, and keeps the entries about the rest of the repository or of the rules."""
    accepted = _read(path) if os.path.lexists(path) else set()  # a file of another kind is not ours to replace
    entries = _Entries(session)
    unmatched = accepted.difference(entries.matched(accepted, report).values())
    kept = unmatched - entries.mended(_of_rules(unmatched, checked))
    content = {_FORMAT_KEY: _FORMAT, "findings": sorted(kept.union(map(entries.entry, report.findings)))}
    replace_file(path, f"{json.dumps(content, indent=2)}\n".encode())


def _of_rules(entries: set[str], invariants: Iterable[Invariant] | None) -> set[str]:
    prefixes = "" if invariants is None else tuple(f"{each.relation.name}(" for each in invariants)
    return {entry for entry in entries if entry.startswith(prefixes)}


class _Entries:
    """Says which entries stand for which findings.

    An entry is a finding's fact, with paths from the config's folder. It holds no line, so an edit above a finding does
    not make it new.
    """

    def __init__(self, session: Session) -> None:
        self._session, self._project = session, session.project
        self._folder = session.project.config_folder

    def entry(self, finding: Finding) -> str:
        is_shared = self._folder != self._project.root
        if not (finding.path and is_shared and finding.root.resolve().is_relative_to(self._folder)):
            return _fact(finding)
        # A file in a later root is `root//path`.
        spellings = finding.path, f"{finding.root.as_posix()}//{finding.path}"
        return _respelt(_fact(finding), dict.fromkeys(spellings, path_from(self._folder, finding.root, finding.path)))

    def matched(self, accepted: set[str], report: Report) -> dict[Finding, str]:
        """The entry that hides each finding, where one does."""
        found = {each: entry for each in report.findings if (entry := self.entry(each)) in accepted}
        if self._project.tops and (left := accepted.difference(found.values())):
            for finding in [each for each in report.findings if each not in found]:
                found.update((finding, entry) for entry in self._earlier_entries(finding) if entry in left)
        return found

    def mended(self, unmatched: set[str]) -> set[str]:
        """The entries about the roots that stand for no finding. Those about the rest of a repository are not."""
        if not unmatched or self._folder == self._project.root:
            return unmatched
        # An entry about a skill that is gone does not say where that was.
        has_no_others = all(self._is_own_skill.values())
        ours = {each for each in unmatched if (has_no_others if (is_own := self._is_own(each)) is None else is_own)}
        if not ours:
            return ours
        # Some findings about the roots show only beside the rest of the library.
        whole = self._session.above(self._folder)
        return ours.difference(_Entries(whole).matched(ours, cached_check(whole)).values())

    def _earlier_entries(self, finding: Finding) -> Iterator[str]:
        """How earlier releases wrote it: with the ids that a skill has from the config's folder, or from the roots."""
        from_folder, from_roots = self._earlier_ids
        yield _respelt(self.entry(finding), from_folder)
        own = _respelt(_fact(finding), from_roots)
        if self._is_own(own) is not False:
            yield own

    @cached_property
    def _earlier_ids(self) -> list[dict[str, str]]:
        ids = {os.path.realpath(each.root / each.path): each.id for each in self._session.snapshot.reading.skills}
        found = []
        for project in (self._project.at(self._folder), self._project):
            skills: Iterable[Skill] = ()
            if project.root != project.top:
                inventory = Inventory(discover(project.roots, project.config.excludes))
                skills = Repository(project.roots, inventory).reading.skills
            places = ((os.path.realpath(each.root / each.path), each.id) for each in skills)
            earlier = {ids[place]: id_ for place, id_ in places if place in ids}
            # Only its neighbours tell whether a skill that the log alone knows had its plugin's name.
            unseen = {id_.partition(":")[0] for id_, before in earlier.items() if ":" in id_ and ":" not in before}
            logged = (end for entry in self._session.store.history.entries for end in (entry.source, entry.target))
            gone = {id_: id_.partition(":")[2] for id_ in logged if id_ and id_.partition(":")[0] in unseen}
            found.append(gone | earlier)
        return found

    @cached_property
    def _is_own_skill(self) -> dict[str, bool]:
        """Whether each skill below the config's folder lies in the roots, by its id."""
        skills = (skill for around in self._session.snapshot.surroundings.values() for skill in around.skills)
        places = {skill.id: skill.root / skill.path for skill in skills}
        return {id_: self._is_in_roots(place) for id_, place in places.items() if place.is_relative_to(self._folder)}

    def _is_own(self, entry: str) -> bool | None:
        """Whether the first skill or file that an entry names is in the roots. None where it names neither."""
        for value in filter(None, map(unquote, _TEXT.findall(entry))):
            if value in self._is_own_skill:
                return self._is_own_skill[value]
            if self._is_in_roots(self._folder / value):
                return True
            if os.path.lexists(self._folder / value):
                return False
        return None

    def _is_in_roots(self, place: Path) -> bool:
        return ".." not in place.parts and any(place.is_relative_to(root) for root in self._real_roots)

    @cached_property
    def _real_roots(self) -> list[Path]:
        return [root.resolve() for root in self._project.roots]


def _fact(finding: Finding) -> str:
    return finding.fact or f"{finding.rule}({finding.message})"


def _respelt(fact: str, values: dict[str, str]) -> str:
    return _TEXT.sub(lambda text: as_literal(values[value]) if (value := unquote(text[0])) in values else text[0], fact)


def _read(path: Path) -> set[str]:
    text = read_text(path, f"the baseline {path}", _MAX_MEBIBYTES)
    if not text.strip():
        return set()
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as fault:
        cure = "mend it, or delete it and write it anew"
        raise BadInput(f"the baseline {path} is not JSON ({parse_fault(fault)}); {cure}") from None
    entries = content.get("findings") if isinstance(content, dict) and content.get(_FORMAT_KEY) == _FORMAT else None
    if not isinstance(entries, list) or not all(isinstance(entry, str) for entry in entries):
        raise BadInput(f"{path} is not a baseline that this version of skilllog writes")
    return set(entries)
