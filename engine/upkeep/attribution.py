"""Finds the skill that a record of usage means, in the way that its client names skills."""

import posixpath
from collections import defaultdict
from itertools import takewhile
from operator import eq

from ..graph import SkillGraph
from ..repository import Skill


class Attribution:
    def __init__(self, graph: SkillGraph) -> None:
        self._graph = graph
        self._by_folder_name: dict[str, list[tuple[list[str], Skill]]] = defaultdict(list)
        roots = {root: root.resolve().as_posix() for root in graph.roots}
        for written in graph.on_disk.values():
            for path in (written.path, *written.aliases):
                steps = posixpath.normpath(f"{roots[written.root]}/{path}").split("/")[::-1]
                self._by_folder_name[steps[0]].append((steps, graph.skills.get(written.id, written)))

    def skill_of(self, name: str, folder: str | None, is_folder_name: bool) -> Skill | str:
        """The skill that was used, or why there is none. A merged copy's run keeps its version, not the survivor's."""
        placed = self._by_folder(name) if is_folder_name else self._at(folder or "")
        return placed[0] if len(placed) == 1 else self._named(name)

    def _by_folder(self, name: str) -> list[Skill]:
        """Claude Code calls a skill outside a plugin by its folder's name, and `apps/web:deploy` where two clash."""
        scope, _, folder = name.rpartition(":")
        if not scope:
            return self._at(f".claude/skills/{folder}", in_plugins=False)
        path = f"{scope}/.claude/skills/{folder}"
        return [] if name in self._graph.on_disk else self._at(path, in_plugins=False, least=path.count("/") + 1)

    def _at(self, folder: str, *, in_plugins: bool = True, least: int = 1) -> list[Skill]:
        """The skills whose paths end in the most steps of this one, which may be from another machine."""
        steps = folder.split("/")[::-1]
        ranked: dict[tuple[int, int], dict[str, Skill]] = defaultdict(dict)
        for own_steps, skill in self._by_folder_name.get(steps[0], ()):
            shared = sum(1 for _ in takewhile(bool, map(eq, steps, own_steps)))
            if shared >= least and (in_plugins or not skill.plugin):
                # Of several that have the whole path, the project's own lies highest.
                ranked[shared, -len(own_steps) if shared == len(steps) else 0][skill.id] = skill
        return list(ranked[max(ranked)].values()) if ranked else []

    def _named(self, name: str) -> Skill | str:
        graph = self._graph
        found = graph.unmerged_resolver.resolve(name)
        if len(found) > 1:
            found = graph.resolver.resolve(name) or found
        if len(found) != 1:
            return f"`{name}` could be any of {len(found)} skills" if found else f"there is no skill `{name}`"
        return graph.skills.get(found[0]) or graph.unmerged_resolver.skill(found[0])
