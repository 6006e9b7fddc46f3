"""Writes a maintained library as ordinary skill folders, at the paths that they had."""

import json
import os
import posixpath
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from skilllog.dsl import BadInput

from ..files import YamlEditError, as_saved, discard_unfinished, is_inside, read_file, staged
from ..log import DEFAULT_LOG, LogEntry, SQLiteLog
from ..refactoring import Carrier, ReferenceRewriter, copy_skill
from ..refactoring.edits import as_read, edited, is_text
from ..refactoring.front_matter import Declaration, edges_in, read_back, with_edges
from ..refactoring.mentions import ScannedFile, weigh
from ..references import Resolver, is_markdown
from ..repository import CONTRACT_NAME, Skill, assign_ids, contract_data, contract_text, qualified_name, version_of
from ..workspace import Session, Store
from .drafting import drafted_contracts, drafted_mark, with_keys
from .shared_files import copy_shared_files


def require_usable_folder(out: Path, roots: tuple[Path, ...]) -> None:
    try:
        if is_inside(out, roots):
            raise BadInput(f"{out} is inside the library, which is never changed; name a folder outside it")
        discard_unfinished(out)
        if os.path.lexists(out) and (not out.is_dir() or any(out.iterdir())):
            raise BadInput(f"{out} exists and is not an empty folder, so nothing was written")
    except (OSError, ValueError) as fault:
        raise BadInput(f"{out} cannot be used: {getattr(fault, 'strerror', fault)}") from None


def write_library(session: Session, out: Path) -> list[str]:
    """Writes the library to `out`, staged whole before any of it appears. Gives notes on what falls short."""
    require_usable_folder(out, session.graph.roots)
    with staged(out) as stage:
        return _Writer(session, stage).write(out)


class _Writer:
    """Fills a stage with the skills as maintenance has left them, the files that they reach, and their log."""

    def __init__(self, session: Session, stage: Path) -> None:
        self._session, self._graph, self._scratch = session, session.graph, stage.parent
        self.stage = stage
        self.left_out: list[str] = []
        self._to_mend: list[str] = []
        self._placed = _placed(session)
        self._drafts = drafted_contracts(self._graph)
        amended, placed = self._graph.amended, self._placed
        becomes = {id_: new for id_, new in placed.items() if new.path != amended.skills[id_].path}
        for id_, old in amended.absorbed.items():
            if survivor := placed.get(amended.survivor(id_)):
                becomes[id_] = replace(survivor, root=old.root)
        self._rewriter = ReferenceRewriter(self._graph, self._graph.unmerged_resolver, becomes, placed.values())
        self._merged_names = {
            name for old in amended.absorbed.values() for name in (old.name, posixpath.basename(old.path))
        }
        self._resolver = Resolver(placed.values()) if amended.merged or amended.retired else None

    def write(self, out: Path) -> list[str]:
        skills = sorted(self._graph.skills.values(), key=lambda each: self._placed[each.id].path.strip(".").split("/"))
        for done, skill in enumerate(skills, 1):
            self._write_skill(skill, self.stage / self._placed[skill.id].path)
            self._session.options.progress("Writing skills", done, len(skills))
        carrier = copy_shared_files(self._session, self._placed, self.stage, out)
        self._redirect_names(carrier)
        _copy_log(self._session.store, self._placed, dict(self._new_versions()), self.stage)
        self._link_aliases()
        left_out = dict.fromkeys([*self.left_out, *carrier.not_copied])
        to_mend = [*self._to_mend, *carrier.not_respelt]
        return [*(f"not copied: {each}" for each in left_out), *(f"to mend: {each}" for each in to_mend)]

    def _write_skill(self, skill: Skill, folder: Path) -> None:
        on_disk, file = self._graph.on_disk.get(skill.id), folder / posixpath.basename(skill.file)
        if on_disk:
            self._copy(on_disk, folder, with_own_files=True)
        if donor := self._graph.amended.files_from.get(skill.id):
            self._copy(donor, folder, with_own_files=False)
        folder.mkdir(parents=True, exist_ok=True)
        if on_disk and not file.exists():
            return  # it is a link that leaves the library
        before = data = read_file(file) if on_disk else _new_skill_file(skill)
        if on_disk and on_disk.body != skill.body:
            head = "".join(f"{line}\n" for line in as_read(data).split("\n")[: skill.body_line - 1])
            data = as_saved(head + skill.body, data)
        data = edited(data, self._rewriter.edge_edits(skill, data), skill.file)
        if any(changes := self._edge_changes(skill, data)):
            try:
                data = with_edges(data, *changes)
            except YamlEditError as fault:
                self._to_mend.append(f"{skill.file} keeps its old edges, since {fault}")
        if data != before or not on_disk:
            file.write_bytes(data)
        self._write_contract(skill, on_disk, folder)

    def _new_versions(self) -> Iterator[tuple[tuple[str, str], str]]:
        """By a skill and a version that it had: the one that its written files have, where that is another."""
        for skill in self._graph.skills.values():
            file = self.stage / self._placed[skill.id].path / posixpath.basename(skill.file)
            data = read_file(file) if file.exists() else b""
            written = version_of(replace(skill, body=read_back(data).body) if data and is_text(data) else skill)
            yield from (((skill.id, old), written) for old in self._graph.amended.versions(skill) - {written})

    def _copy(self, skill: Skill, folder: Path, *, with_own_files: bool) -> None:
        if skill.id not in self._graph.on_disk:
            return
        target = folder if with_own_files and not folder.exists() else self._scratch / "borrowed"
        # A skill inside it is written separately.
        self.left_out += [e for e in copy_skill(self._graph, skill, target) if "skill of its own" not in e]
        if target != folder:
            on_disk = self._graph.on_disk[skill.id]
            own_files = [on_disk.file, on_disk.contract.file] if on_disk.contract else [on_disk.file]
            for own in () if with_own_files else own_files:
                (target / posixpath.basename(own)).unlink(missing_ok=True)
            shutil.copytree(target, folder, dirs_exist_ok=True)
            shutil.rmtree(target)

    def _redirect_names(self, carrier: Carrier) -> None:
        """Makes the texts name each survivor where they surely mean the skill. The carrier has mended their paths."""
        read = []
        for document in self._graph.layout.documents.values() if self._merged_names else ():
            path = carrier.place_of(carrier.files.path(document.root, document.file))
            is_merged = document.owner in self._graph.amended.absorbed
            if is_merged or not path or not is_markdown(path) or (self.stage / path).is_symlink():
                continue
            if is_text(data := read_file(self.stage / path)):
                file = ScannedFile(self._graph, document, data)
                read.append((path, file, [self._rewriter.decide(file, e) for e in file.find(self._merged_names)]))
        weigh(self._session, (place for *_, places in read for place in places))
        for path, file, places in read:
            if edits := [each.edit for each in places if each.edit and not each.reason]:
                (self.stage / path).write_bytes(edited(file.data, edits, path))
            doubtful = (each.mention for each in places if each.reason and each.facts and file.is_scanned(each.mention))
            self._to_mend += (f"{path}:{each.line} may mean `{each.written}`, which is merged" for each in doubtful)

    def _edge_changes(self, skill: Skill, data: bytes) -> tuple[list[Declaration], list[Declaration]]:
        """The edges that a skill's file must gain from a merge, and those that lead to itself or to a retired skill."""
        if not self._resolver:
            return [], []
        graph, later = self._graph, self._placed[skill.id]
        wanted = {(edge.type, self._placed[edge.target].id) for edge, _ in graph.declared_by(skill)}
        wanted |= {(each.type, each.written) for each, _ in graph.unresolved.get(skill.id, ()) if not each.optional}
        present: set[Declaration] = set()
        removed: list[Declaration] = []
        repeated = {each for each, count in Counter(edge[:2] for edge in skill.edges).items() if count > 1}
        for edge in edges_in(data):
            found = self._resolver.resolve(edge.written, later)
            meant = edge.type, found[0] if len(found) == 1 else edge.written
            is_foreign = edge.optional or graph.resolver.is_registry_name(meant[1], skill)
            if not is_foreign and (meant not in wanted or (meant in present and edge[:2] not in repeated)):
                removed.append((edge.type, edge.written))
            present.add(meant)
        return sorted(wanted - present), removed

    def _write_contract(self, skill: Skill, on_disk: Skill | None, folder: Path) -> None:
        wanted, given = contract_data(skill.contract), contract_data(on_disk.contract) if on_disk else None
        if wanted and "validators" in wanted:
            wanted["validators"] = [self._placed[c].id if c in self._placed else c for c in wanted["validators"]]
        if wanted == given:
            return
        file = folder / (posixpath.basename(on_disk.contract.file) if on_disk and on_disk.contract else CONTRACT_NAME)
        if wanted is None:
            file.unlink(missing_ok=True)
        else:
            mark = drafted_mark(self._drafts[skill.id].drafted_by) if skill.id in self._drafts else ""
            try:
                file.write_bytes(with_keys(read_file(file) if file.is_file() else b"", wanted, mark))
            except YamlEditError as fault:
                file.write_bytes((mark + contract_text(wanted)).encode())
                self._to_mend.append(f"the contract of {skill.id} is written anew, without comments, since {fault}")

    def _link_aliases(self) -> None:
        """Creates the symbolic links of aliases. It runs last, so that nothing is ever written through a link."""
        for skill in self._placed.values():
            for link in (self.stage / alias for alias in skill.aliases):
                is_direct = link.parent.resolve() == self.stage.resolve() / link.parent.relative_to(self.stage)
                if is_direct and not os.path.lexists(link):
                    link.parent.mkdir(parents=True, exist_ok=True)
                    link.symlink_to(os.path.relpath(self.stage / skill.path, link.parent), target_is_directory=True)


def _new_skill_file(skill: Skill) -> bytes:
    description = json.dumps(skill.description, ensure_ascii=False)
    text = f"---\nname: {json.dumps(skill.name)}\ndescription: {description}\n---\n{skill.body}"
    return text.encode(errors="replace")


def _placed(session: Session) -> dict[str, Skill]:
    """Each skill as it will be. Of two roots' skills at one path, the later goes below its root's name."""
    graph, taken, later = session.graph, set(), []
    for skill in graph.skills.values():
        path, number = skill.path, 1
        while path.casefold() in taken or (path == "." and len(graph.roots) > 1):
            above = (skill.root.resolve().name or "root") + (f"-{number}" if number > 1 else "")
            path, number = posixpath.normpath(f"{above}/{skill.path}"), number + 1
        taken.add(path.casefold())
        later.append(replace(skill, id=qualified_name(skill.plugin, skill.name), path=path))
    return dict(zip(graph.skills, assign_ids(later, [])[0], strict=True))


def _copy_log(store: Store, placed: Mapping[str, Skill], versions: Mapping[tuple[str, str], str], root: Path) -> None:
    """Writes the new library's log. `versions` gives the new version of each drafted or rewritten skill."""
    if entries := list(_copied_entries(store, placed, versions)):
        with SQLiteLog(root / DEFAULT_LOG, inside=root).writing() as transaction:
            transaction.append([replace(entry, number=number) for number, entry in enumerate(entries, 1)])


def _copied_entries(
    store: Store, placed: Mapping[str, Skill], versions: Mapping[tuple[str, str], str]
) -> Iterator[LogEntry]:
    history = store.history
    for entry in history.entries:
        if entry.undoes or not history.stands(entry) or not (entry.action == "run" or history.edges_of(entry)):
            continue
        ends = history.skills_of(entry)
        if not all(each in placed for each in ends):
            continue
        source, target = placed[ends[0]], placed[ends[-1]]
        if entry.action != "run":
            yield replace(entry, source=source.id, source_path=source.path, target=target.id, target_path=target.path)
            continue
        details, version = dict(entry.details), entry.details.get("version") or ""
        is_of_a_copy = "body" in details and history.before_merges(entry) != ends and version != version_of(source)
        if is_of_a_copy or (ends[0], version) in versions:
            details = {key: value for key, value in details.items() if key not in ("body", "contract")}
        if (ends[0], version) in versions:
            details["version"] = versions[ends[0], version]
        yield replace(entry, source=source.id, source_path=source.path, details=details)
