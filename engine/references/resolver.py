"""From a skill's name or a link, as someone wrote it, to the skills that it can mean."""

import html
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from ..repository.identity import DependencyName, qualified_name, split_dependency
from ..repository.kinds import MARKDOWN_ENDINGS
from ..repository.model import Referrer, Skill
from ..repository.paths import join, lineage
from ..repository.roles import SET_ASIDE, precedence

_SKILL_FILE = re.compile(r"/(?:skill\.md)?$", re.IGNORECASE)
_ESCAPE = re.compile(r"\\([_*()\[\]#~ ])")
_MAX_PATH_CHARACTERS = 4096
# The variables by which clients let a path start at a skill's, a plugin's or a project's folder.
_ANCHOR = re.compile(
    r"(?:(?P<skill>\{baseDir\}|\$\{?(?:CLAUDE_)?SKILL_(?:DIR|ROOT|PATH)\}?)"
    r"|(?P<plugin>\$\{?(?:(?:CLAUDE_|CURSOR_|CODEX_|COPILOT_)?PLUGIN_ROOT|extensionPath)\}?)"
    r"|(?P<project>\$\{?(?:CLAUDE|GEMINI|CURSOR)_PROJECT_DIR\}?))\"?/"
)

# A folder of a root; `None` stands for all roots together.
_Scope = tuple[Path, str] | None


class Resolver:
    def __init__(self, skills: Iterable[Skill]) -> None:
        self._skills = {skill.id: skill for skill in skills}
        self._by_name: dict[str, list[Skill]] = defaultdict(list)
        self._by_folder: dict[str, list[Skill]] = defaultdict(list)
        self._by_path: dict[tuple[Path, str], str] = {}
        self._nearest: dict[str, dict[_Scope, tuple[str, ...]]] = {}
        root_names = {root: root.resolve().name for root in {skill.root for skill in self._skills.values()}}
        for skill in self._skills.values():
            self._by_path[skill.root, skill.path] = skill.id
            qualified = qualified_name(skill.plugin, skill.name)
            # `name@path` stays good after the skill's twin is gone.
            for name in {skill.name, qualified, f"{qualified}@{skill.path}"}:
                self._by_name[name].append(skill)
            for suffix in set(_folder_names(skill, root_names[skill.root])):
                self._by_folder[suffix].append(skill)
        for skill in self._skills.values():
            for alias in skill.aliases:
                self._by_path.setdefault((skill.root, alias), skill.id)

    def skill(self, skill_id: str) -> Skill:
        return self._skills[skill_id]

    @cached_property
    def known_words(self) -> set[str]:
        """Each step of every name and path that can be resolved."""
        skills = self._skills.values()
        texts = (text for skill in skills for text in (skill.id, skill.name, skill.path, *skill.aliases))
        roots = {root.resolve().name for root in {skill.root for skill in skills}}
        return {word for text in texts for word in text.replace(":", "/").split("/")} | roots

    def resolve(self, written: str, source: Referrer | None = None) -> tuple[str, ...]:
        """The ids of the best candidates: none where the skill is missing, several where the name is ambiguous."""
        found = self.resolve_whole(written, source)
        if found or not isinstance(source, Skill) or not source.edges or ("@" not in written and "/" not in written):
            return found
        return self.resolve_whole(self.parts_of(written, source).name, source)

    def parts_of(self, written: str, source: Skill) -> DependencyName:
        """An edge's name, with an owner or a version set apart only where the whole fits no skill."""
        if self.resolve_whole(written, source):
            return DependencyName("", written, "")
        owner, name, version = parts = split_dependency(written)
        is_slug = self.is_registry_name(written, source) and not self.resolve_whole(owner + name, source)
        if is_slug and len(self.resolve_whole(name, source)) == 1:
            return parts
        return DependencyName("", owner + name, version)

    def is_registry_name(self, written: str, source: Skill) -> bool:
        """Whether an edge's `a/b` is an `owner/slug`, which need not be in the library, and not `category/folder`."""
        owner = split_dependency(written).owner[:-1]
        if not (edge := owner and next((each for each in source.edges if each.written == written), None)):
            return False
        has_category = posixpath.basename(posixpath.dirname(source.path)) not in ("", "skills")
        return edge.optional or not (has_category or owner in self.known_words)

    def resolve_whole(self, written: str, source: Referrer | None) -> tuple[str, ...]:
        """Resolves a name, an id or a path, taking no part of it for an owner or a version."""
        written = written.strip()
        if source and source.plugin:
            sibling = f"{source.plugin}:{written}"
            # A plugin's skill that builds on its namesake outside the plugin does not mean itself.
            if sibling in self._skills and (sibling != source.id or written not in self._skills):
                return (sibling,)
        if written in self._skills:
            return (written,)
        if written not in self._by_name:
            written = _SKILL_FILE.sub("", written.replace("\\", "/"))
        if source and written.startswith(("./", "../")):
            found = self._by_path.get((source.root, join(source.path, written)))
            return (found,) if found else ()
        written = written.removeprefix("./")
        if written not in self._by_name and written not in self._by_folder:
            return ()
        if written not in self._nearest:
            self._nearest[written] = self._rank(written)
        nearest = self._nearest[written]
        if source and len(nearest) > 1:
            for folder in lineage(source.path):
                if found_ids := nearest.get((source.root, folder)):
                    return found_ids
        return nearest[None]

    def resolve_link(self, destination: str, source: Referrer) -> tuple[str, ...]:
        """The skill that a relative link from `source` leads to or into."""
        target = join(source.path, _SKILL_FILE.sub("", destination) or ".")
        if target.partition("/")[0] == ".." or len(target) > _MAX_PATH_CHARACTERS:
            return ()
        shared = set(lineage(source.path))
        for folder in lineage(target):
            # A file in a folder above the source is shared material, whichever skill that folder may be.
            if folder in shared and folder != target:
                break
            if found := self._by_path.get((source.root, folder)):
                return (found,)
        return ()

    def _rank(self, written: str) -> dict[_Scope, tuple[str, ...]]:
        """The best candidates under each folder, worked out once so that a look-up never goes through all twins."""
        candidates = [(False, skill) for skill in self._by_name.get(written, ())]
        named = {skill.id for _, skill in candidates}
        candidates += [(True, skill) for skill in self._by_folder.get(written, ()) if skill.id not in named]
        if len(candidates) == 1:
            return {None: (candidates[0][1].id,)}
        ranked: dict[_Scope, dict[tuple[int, ...], list[str]]] = defaultdict(lambda: defaultdict(list))
        for by_folder, skill in candidates:
            standing = precedence(skill.file)
            ranked[None][standing, by_folder].append(skill.id)
            for steps, folder in enumerate(lineage(skill.path)):
                # A translation or a fixture is meant only by its neighbours.
                if steps <= 1 or standing < SET_ASIDE:
                    ranked[skill.root, folder][steps > 1, standing, by_folder].append(skill.id)
        return {scope: tuple(ranks[min(ranks)]) for scope, ranks in ranked.items()}


def _folder_names(skill: Skill, root_name: str) -> Iterator[str]:
    for path in (skill.path, *skill.aliases):
        suffix = root_name if path == "." else f"{root_name}/{path}"
        if skill.plugin:
            yield f"{skill.plugin}:{suffix.rpartition('/')[2]}"
        while suffix:
            yield suffix
            suffix = suffix.partition("/")[2]


def split_anchor(written: str) -> tuple[str | None, str]:
    """What a path's variable stands for, "skill", "plugin" or "project", and the rest of the path."""
    match = _ANCHOR.match(written) if written.startswith(("$", "{")) else None
    return (match.lastgroup, written[match.end() :]) if match else (None, written)


def is_markdown(name: str) -> bool:
    return name.lower().endswith(MARKDOWN_ENDINGS)


def link_path(destination: str) -> str:
    """The path that a link's destination spells."""
    path = destination.removesuffix(link_ending(destination))
    return unquote(_ESCAPE.sub(r"\1", html.unescape(path) if ";" in path else path))


def link_ending(destination: str) -> str:
    """A link's query and fragment."""
    return destination[len(destination.partition("#")[0].partition("?")[0]) :]


def bare_name(written: str) -> str:
    """A name without the `@`, `/` or `$` that invokes it."""
    return written[1:] if written[0] in "@/$" else written


def as_meant(name: str, source: Referrer) -> str:
    """The name to resolve. A plugin skill's own name in prose means itself; in a declared edge, its namesake."""
    return source.id if source.id == qualified_name(source.plugin, name) else name
