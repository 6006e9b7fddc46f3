"""Walks the roots to find the files that make up a library."""

# pathlib would cost several times as much as the walk itself.
# ruff: noqa: PTH112, PTH116, PTH119

import os
import stat
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from hashlib import sha256
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from ..files.text_files import STAGE_PREFIX
from .contents import Contents
from .files import File, valid_unicode
from .folders import LinkPolicy, holds_skill_file, is_made_of_skills
from .kinds import is_skill_file
from .model import CONTRACT_NAME, Excluded, Problem, ProblemKind
from .paths import real_path
from .secrecy import SECRET, Secrecy, is_key_file

_SKILL_NAME = "SKILL.md"
_CONTRACT_SPELLINGS = ("contract.yaml", "contract.yml", "contracts.yaml", "contracts.yml")
SKILL_FILE_NAMES = ("skill.md", *_CONTRACT_SPELLINGS)
_MANIFEST_FOLDER = ".claude-plugin"
_MANIFEST_NAMES = ("plugin.json", "marketplace.json")
SKIPPED_FOLDERS = frozenset({".git", ".hg", ".svn", "node_modules", "__pycache__"})
VIRTUAL_ENVIRONMENT_MARK = "pyvenv.cfg"
_LEAVES_LIBRARY = "the file is a link that leaves the library, so it is not read"


class Place(NamedTuple):
    """A folder or a link: its path as the user sees it, and where it is on disk."""

    root: Path
    path: str
    real_path: str
    in_skill: bool = False

    @property
    def name(self) -> str:
        return valid_unicode(os.path.basename(self.real_path)) if self.path == "." else self.path.rpartition("/")[2]

    def child(self, name: str) -> "Place":
        shown = valid_unicode(name)
        path = shown if self.path == "." else f"{self.path}/{shown}"
        return Place(self.root, path, f"{self.real_path.rstrip('/')}/{name}", self.in_skill)


class SkillFolder(NamedTuple):
    place: Place
    file: File
    contract: File | None
    aliases: list[str]


class Manifest(NamedTuple):
    """A plugin.json or marketplace.json, and the folder that it describes."""

    place: Place
    file: File


@dataclass
class Discovery:
    """What a walk found. `links` and the keys of `listings` are paths on disk. Manifests count among the links."""

    skills: list[SkillFolder] = field(default_factory=list)
    manifests: list[Manifest] = field(default_factory=list)
    ignore_files: list[File] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    listings: dict[str, Mapping[str, bool]] = field(default_factory=dict)
    excluded: Excluded | None = None


class Inventory:
    """A library's files as they are on disk: one walk, and one read of each skill's files, with nothing parsed yet."""

    def __init__(self, found: Discovery, *, is_committed: bool = False) -> None:
        self.contents = Contents()
        self.found = found = found if is_committed else _without_withheld_contracts(found, self.contents)
        self.settings = [*(each.file for each in found.manifests), *found.ignore_files]
        for file in (
            *self.settings,
            *(file for skill in found.skills for file in (skill.file, skill.contract) if file),
        ):
            self.contents.hash_of(file.real_path)

    @cached_property
    def digest(self) -> str:
        """One hash of the names of all files, and of all that the library's skills and problems depend on."""
        found = self.found
        places = [(str(each.place.root), each.place.path, each.file[1:], each.aliases) for each in found.skills]
        files = [each.contract and each.contract[1:] for each in found.skills], [each[1:] for each in self.settings]
        parts = places, files, found.problems, found.listings, found.links, self.contents.seen
        return sha256(ascii(parts).encode()).hexdigest()


def _without_withheld_contracts(found: Discovery, contents: Contents) -> Discovery:
    """What a walk found, with a problem in the place of each contract that may not be read out."""
    real_root = cache(real_path)
    secrecy_of = cache(lambda root: Secrecy(root, found.listings, contents))
    skills, problems = [], [*found.problems]
    for skill in found.skills:
        contract, root = skill.contract, real_root(skill.place.root)
        if contract and (reason := _why_withheld(contract, skill.file, root, secrecy_of(root))):
            cure = "commit it, or keep keys out of it" if reason == SECRET else "add it to git to have it read"
            message = f"the contract is not read, because {reason}; {cure}"
            problems.append(Problem("unreadable_document", contract.root, contract.path, 1, message))
            skills.append(skill._replace(contract=None))
        else:
            skills.append(skill)
    return replace(found, skills=skills, problems=problems)


def _why_withheld(contract: File, skill_file: File, root: str, secrecy: Secrecy) -> str | None:
    """A link is withheld where either it or its target is."""
    path = f"{root.rstrip('/')}/{contract.path}"
    reason = secrecy.reason(path, f"{root.rstrip('/')}/{skill_file.path}")
    if not reason and path != contract.real_path:
        reason = secrecy.reason(contract.real_path, skill_file.real_path)
    return reason or (SECRET if secrecy.holds_key(contract.real_path) else None)


def discover(roots: Sequence[Path], excluded: Excluded | None = None) -> Discovery:
    """Walks the roots for skills, which come in the order of their roots, then of their paths."""
    return Walk(roots, excluded).whole()


class Walk:
    """One walk over the roots, or over some folders below them."""

    def __init__(self, roots: Sequence[Path], excluded: Excluded | None = None) -> None:
        self._roots = [Place(root, ".", real_path(root)) for root in roots]
        self._found = Discovery(excluded=excluded)
        self._visited: set[str] = set()
        self._links: deque[Place] = deque()
        self._skill_by_folder: dict[str, SkillFolder] = {}
        self._policy = LinkPolicy(root.real_path for root in self._roots)

    def whole(self) -> Discovery:
        return self.below(self._roots)

    def below(self, tops: Sequence[Place]) -> Discovery:
        # Links wait until every root is walked, so that a skill is found at its real path first.
        for top in tops:
            self._walk(top)
        while self._links:
            self._follow(self._links.popleft())
        order = {root: index for index, root in enumerate(dict.fromkeys(place.root for place in self._roots))}
        skills = sorted(self._skill_by_folder.values(), key=lambda skill: (order[skill.place.root], skill.place.path))
        self._found.skills = self._without_aliases(skills)
        return self._found

    def _walk(self, top: Place, *, descend: bool = True) -> None:
        pending = [top]
        while pending:
            place = pending.pop()
            if place.real_path in self._visited or self._is_excluded(place):
                continue
            entries = self._list(place)
            if place is not top and _is_virtual_environment(entries):
                continue
            self._visited.add(place.real_path)
            self._found.listings[place.real_path] = {each.name: each.is_dir(follow_symlinks=False) for each in entries}
            if self._found.excluded:
                entries = [each for each in entries if not self._is_excluded(place.child(each.name))]
            others = self._take_skill(place, entries)
            if others and place.real_path in self._skill_by_folder:
                place = place._replace(in_skill=True)
            for entry in others if descend else ():
                if entry.name == _MANIFEST_FOLDER:
                    self._take_manifests(place)
                elif entry.name == ".gitignore" and entry.is_file(follow_symlinks=False):
                    self._found.ignore_files.append(File(place.root, *place.child(entry.name)[1:3]))
                if entry.name in SKIPPED_FOLDERS or entry.name.startswith(STAGE_PREFIX):
                    continue
                if entry.is_dir(follow_symlinks=False) and not _is_junction(entry):
                    pending.append(place.child(entry.name))
                elif (entry.is_symlink() or _is_junction(entry)) and not _is_manifest(place, entry.name):
                    self._links.append(place.child(entry.name))

    def _is_excluded(self, place: Place) -> bool:
        return bool(self._found.excluded and place.path != "." and self._found.excluded(place.path, place.root))

    def _list(self, place: Place) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(place.real_path) as entries:
                return sorted(entries, key=attrgetter("name"))
        except OSError as error:
            self._report("unreadable", place, f"the folder cannot be read: {error.strerror}")
            return []

    def _take_skill(self, place: Place, entries: list[os.DirEntry[str]]) -> list[os.DirEntry[str]]:
        """Records the skill that the folder holds, if any, and gives the entries that are left to look at."""
        skill_files, contracts, others = [], [], []
        for entry in entries:
            name = entry.name.lower()
            if name == "skill.md" and is_skill_file(place.path, entry.name) and not entry.is_dir(follow_symlinks=False):
                skill_files.append(entry)
            elif name in _CONTRACT_SPELLINGS:
                contracts.append(entry)
            else:
                others.append(entry)
                if entry.name == _SKILL_NAME:
                    self._report("unreadable", place.child(entry.name), f"{_SKILL_NAME} is a folder, not a file")
        if not skill_files:
            return others + contracts
        entry = self._choose(place, skill_files, _SKILL_NAME, "file_name_case")
        file = self._file(place, entry)
        if file is None:
            return others
        if entry.name != _SKILL_NAME:
            message = f"the file is named {entry.name}, not {_SKILL_NAME}, so clients on case-sensitive disks skip it"
            self._report("file_name_case", file, message)
        if entry.is_symlink():
            self._report("linked_file", file, f"{entry.name} is a link, so some clients skip the skill")
        self._skill_by_folder[place.real_path] = SkillFolder(place, file, self._contract(place, contracts), [])
        return others

    def _contract(self, place: Place, entries: list[os.DirEntry[str]]) -> File | None:
        if not entries:
            return None
        entry = self._choose(place, entries, CONTRACT_NAME, "invalid_contract")
        file = self._file(place, entry)
        if file and entry.name != CONTRACT_NAME:
            self._report("invalid_contract", file, f"{entry.name} is read as the contract; name it {CONTRACT_NAME}")
        return file

    def _choose(self, place: Place, entries: list[os.DirEntry[str]], name: str, kind: ProblemKind) -> os.DirEntry[str]:
        if len(entries) == 1:
            return entries[0]
        chosen = next((entry for entry in entries if entry.name == name), entries[0])
        for entry in entries:
            if entry is not chosen:
                message = f"{entry.name} is not read, because {chosen.name} is beside it"
                self._report(kind, place.child(entry.name), valid_unicode(message))
        return chosen

    def _take_manifests(self, place: Place) -> None:
        for name in _MANIFEST_NAMES:
            manifest = place.child(_MANIFEST_FOLDER).child(name)
            if os.path.lexists(manifest.real_path) and (file := self._resolve_file(manifest)):
                self._found.manifests.append(Manifest(place, file))

    def _file(self, folder: Place, entry: os.DirEntry[str]) -> File | None:
        place = folder.child(entry.name)
        if entry.is_file(follow_symlinks=False):
            return File(place.root, place.path, place.real_path)
        return self._resolve_file(place)

    def _resolve_file(self, place: Place) -> File | None:
        status = self._stat(place)
        if status is None:
            return None
        target = real_path(place.real_path)
        if not self._policy.stays_inside(place.real_path, target):
            self._report("outside_link", place, _LEAVES_LIBRARY)
        elif is_key_file(target) or not target.lower().endswith(_endings_like(place.name)):
            self._report("unreadable", place, "the file is a link to another kind of file, so it is not read")
        elif not stat.S_ISREG(status.st_mode):
            self._report("unreadable", place, "the file cannot be read: it is not a regular file")
        else:
            return File(place.root, place.path, target)
        return None

    def _stat(self, link: Place) -> os.stat_result | None:
        self._found.links.append(link.real_path)
        try:
            return os.stat(link.real_path)
        except PermissionError as error:
            self._report("unreadable", link, f"the link's target cannot be read: {error.strerror}")
        except OSError as error:
            self._report("dead_link", link, f"the link leads nowhere: {error.strerror}")
        return None

    def _follow(self, link: Place) -> None:
        status = self._stat(link)
        if status is None:
            return
        target = link._replace(real_path=real_path(link.real_path))
        if not stat.S_ISDIR(status.st_mode):
            if link.in_skill and not self._policy.stays_inside(link.real_path, target.real_path):
                self._report("outside_link", link, _LEAVES_LIBRARY)
        elif target.real_path in self._visited:
            if skill := self._skill_by_folder.get(target.real_path):
                skill.aliases.append(link.path)
        elif self._policy.stays_inside(link.real_path, target.real_path):
            self._walk(target)
        else:
            self._follow_outside(target)

    def _follow_outside(self, target: Place) -> None:
        """Follows a link out of the library, but only to what is plainly skills, so that it cannot crawl the disk."""
        if self._policy.is_too_wide(target.real_path):
            if holds_skill_file(target.real_path):
                self._walk(target, descend=False)
            else:
                self._report(
                    "outside_link",
                    target,
                    "the link leads to a folder above the library or to the home folder, so it is not searched",
                )
        elif is_made_of_skills(target.real_path):
            self._policy.admit(target.real_path)
            self._walk(target)
        else:
            self._follow_collection(target)

    def _follow_collection(self, target: Place) -> None:
        self._visited.add(target.real_path)
        folders = [entry for entry in self._list(target) if os.path.isdir(entry.path)]
        wanted = [entry for entry in folders if is_made_of_skills(entry.path)]
        self._links.extend(target.child(entry.name) for entry in wanted)
        if wanted and os.path.isdir(manifests := f"{target.real_path}/{_MANIFEST_FOLDER}"):
            self._policy.admit(manifests)
            self._take_manifests(target)
        if not wanted or sum(not entry.name.startswith(".") for entry in folders) > len(wanted):
            self._report(
                "outside_link",
                target,
                "the link leads to a folder outside the library that is no skill, "
                "so it is searched only one level deep",
            )

    def _without_aliases(self, skills: list[SkillFolder]) -> list[SkillFolder]:
        """Drops each skill whose SKILL.md links to another skill's file, and records it as that skill's alias."""
        owners: dict[str, SkillFolder] = {}
        for skill in sorted(skills, key=_has_linked_file):
            owner = owners.setdefault(skill.file.real_path, skill)
            if owner is not skill:
                owner.aliases.append(skill.place.path)
                if skill.contract and (not owner.contract or owner.contract.real_path != skill.contract.real_path):
                    message = f"the contract is not read, because its folder is an alias of {owner.place.path}"
                    self._report("invalid_contract", skill.contract, message)
        return [skill for skill in skills if owners[skill.file.real_path] is skill]

    def _report(self, kind: ProblemKind, at: Place | File, message: str) -> None:
        self._found.problems.append(Problem(kind, at.root, at.path, 1, message))


def _has_linked_file(skill: SkillFolder) -> bool:
    return skill.file.real_path.rpartition("/")[0] != skill.place.real_path


def _endings_like(name: str) -> tuple[str, ...]:
    """What the target of a link with this name may end in. Any other file could be a secret."""
    ending = name[name.rfind(".") :].lower()
    return (".yaml", ".yml") if ending in (".yaml", ".yml") else (ending,)


def _is_manifest(folder: Place, name: str) -> bool:
    return name in _MANIFEST_NAMES and folder.name == _MANIFEST_FOLDER


def _is_virtual_environment(entries: list[os.DirEntry[str]]) -> bool:
    names = [entry.name for entry in entries]
    return VIRTUAL_ENVIRONMENT_MARK in names and _SKILL_NAME not in names


def _is_junction(entry: os.DirEntry[str]) -> bool:
    """Whether it is a Windows junction, with which installers link folders and which looks like a plain folder."""
    return os.name == "nt" and real_path(entry.path) != entry.path.replace(os.sep, "/")
