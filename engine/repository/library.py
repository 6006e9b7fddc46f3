"""Reads every skill under some roots."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from .contracts import read_contract
from .digest import Digest
from .discovery import SkillFolder, discover
from .edges import read_edges
from .files import File, read_text
from .identity import assign_ids, qualified_name
from .markdown.front_matter import Document, flatten, read_document
from .model import Contract, Problem, Reading, Skill
from .paths import lineage
from .plugins import Plugins

# A skill whose text cannot be read keeps its place, or every edge to it would be one more finding.
_UNREAD = Document(None, None, {}, "", 1)


def read_library(roots: Sequence[Path]) -> Reading:
    """Skills and problems are ordered by root, then by path. Nothing that the roots hold raises an exception."""
    with _collector_paused():
        found = discover(roots)
        digest, problems = Digest(found), found.problems
        plugins = Plugins(found.manifests, digest, problems)
        read = [_read_skill(folder, plugins, digest, problems) for folder in found.skills]
        skills, shadowed = assign_ids(read, problems)
    problems.sort(key=lambda problem: (roots.index(problem.root), problem.file, problem.line))
    return Reading(tuple(skills), _attribute(problems, skills, found.skills), tuple(shadowed), str(digest))


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Reading makes many objects that all stay, and scanning them for cycles takes a sixth of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _read_skill(folder: SkillFolder, plugins: Plugins, digest: Digest, problems: list[Problem]) -> Skill:
    report = folder.file.reporter(problems)
    text = read_text(folder.file, digest.read, report, report_mark=True)
    document = _UNREAD if text is None else read_document(text, report)
    name = document.name or folder.place.name
    plugin = plugins.of(folder.place)
    return Skill(
        id=qualified_name(plugin, name),
        name=name,
        root=folder.place.root,
        path=folder.place.path,
        file=folder.file.path,
        plugin=plugin,
        description=document.description,
        fields=flatten(document.pairs),
        edges=read_edges(document.pairs, report),
        contract=_read_contract(folder.contract, digest, problems) if folder.contract else None,
        body=document.body,
        body_line=document.body_line,
        aliases=tuple(sorted(folder.aliases)),
    )


def _read_contract(file: File, digest: Digest, problems: list[Problem]) -> Contract | None:
    report = file.reporter(problems)
    text = read_text(file, digest.read, report)
    return None if text is None else read_contract(text, file.path, report)


def _attribute(problems: list[Problem], skills: list[Skill], folders: list[SkillFolder]) -> tuple[Problem, ...]:
    """Name on each problem the skill in whose folder it lies, unless that skill is shadowed."""
    if not problems:
        return ()
    owners: dict[tuple[Path, str], str | None] = {(folder.place.root, folder.place.path): None for folder in folders}
    owners.update(((skill.root, skill.path), skill.id) for skill in skills)

    def owner(problem: Problem) -> str | None:
        keys = ((problem.root, folder) for folder in lineage(problem.file))
        return next((owners[key] for key in keys if key in owners), None)

    return tuple(problem._replace(skill=owner(problem)) for problem in dict.fromkeys(problems))
