"""The facts on what clients are given: where skills lie, and what prompts say of tools, commands and globs."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ..repository import Document, Skill, qualified_name
from ..repository.roles import client_folder
from .inputs import FactSource, SourcedRows, of_file

# Claude Code runs these wherever they stand, even in a code block.
_LOAD_COMMAND = re.compile(r"!(?:(?<!\S!)`([^`\n]++)`|(?<=^```!)\n([^`]++)```)", re.MULTILINE)
_TOOL_KEYS = ("tools", "disallowedTools", "allowed-tools")
# A pattern that starts with fixed text is many times faster than one of alternatives.
_TOOLS = "Read Write Edit NotebookEdit Bash Grep Glob WebFetch WebSearch Skill Agent Task".split()  # noqa: SIM905
_SERVER_TOOL = r"mcp__\w[\w-]*__\w[\w-]*\b"
_VERB_OF_USE = re.compile(
    r"\b(?:us(?:e|ing)|call|invoke|run|with|via|through)\s(?:the\s|your\s)?[`*]*\Z", re.IGNORECASE
)
_GLOB_KEYS = ("paths", "globs", "applyTo")
# A comma between braces is a part of the glob.
_GLOB = re.compile(r"(?:\{[^{}]*+\}|[^,\s])++")
_FIXED_START = re.compile(r"(?:\./|/)?([^*?\[{!]+)(?:/|$)")


class _Placement(NamedTuple):
    """A skill's place for clients. `folder` is a client's, such as `.claude/skills`, or "" if not yet installed.

    `name` is that of the skill's own folder.
    """

    folder: str
    depth: int
    scope: str
    name: str


class ClientFacts(FactSource):
    def placed(self) -> SourcedRows:
        for file, skill in self._skills():
            name, size = qualified_name(skill.plugin, skill.name), float(len(skill.description or ""))
            for path in (skill.path, *skill.aliases):
                folder, depth, scope, _ = _placement_of(skill.root, path)
                yield (file, name, size, folder, float(depth), scope), file

    def placed_folder(self) -> SourcedRows:
        for file, skill in self._skills():
            for path in () if skill.plugin else (skill.path, *skill.aliases):
                folder, _, scope, name = _placement_of(skill.root, path)
                yield (file, name, folder, scope), file

    def placed_field(self) -> SourcedRows:
        for file, skill in self._skills():
            yield from (of_file(file, key, value, line=line) for key, value, line in skill.fields)

    def part_field(self) -> SourcedRows:
        for file, document in self._prompts("skill", "agent", "command", "rule"):
            yield from (of_file(file, key, value, float(line), line=line) for key, value, line in document.fields)

    def load_command(self) -> SourcedRows:
        for file, document in self._prompts("skill", "command"):
            line, counted = document.body_line, 0
            for match in _LOAD_COMMAND.finditer(document.body):
                line, counted = line + document.body.count("\n", counted, match.start()), match.start()
                yield of_file(file, (match[1] or match[2]).strip(), float(line), line=line)

    def rule_glob(self) -> SourcedRows:
        for file, document in self._prompts("rule"):
            tree = self._layout.trees[document.root]
            if not (client := client_folder(tree.from_top(document.file))):
                continue
            for _, value, line in (field for field in document.fields if field.key in _GLOB_KEYS):
                for glob in _GLOB.findall(value):
                    # A glob with no slash matches at any depth, so it has no start to look for.
                    start = _FIXED_START.match(glob) if "/" in glob else None
                    is_absent = start and not tree.has(client[0], start[1].rstrip("/"))
                    state = "open" if not start else "absent" if is_absent else "present"
                    yield of_file(file, glob, float(line), state, line=line)

    def tool_mention(self) -> SourcedRows:
        for file, document in self._prompts("skill", "agent", "command", "rule"):
            limits = [field for field in document.fields if field.key in _TOOL_KEYS]
            given = " ".join(field.value for field in limits if field.key != "disallowedTools")
            used = _tools_used(document.body, set(re.findall(r"[\w-]+", given))) if limits else {}
            for each in self._graph.scanner.scan(document).find(set(used.values())) if used else ():
                if each.layout != "block":
                    form = "named" if each.start not in used else "used as code" if each.markup == "code" else "used"
                    around = each.before, each.after, f"{each.heading} {each.lead}"
                    yield of_file(file, each.written, float(each.line), form, *around, line=each.line)

    def _skills(self) -> Iterator[tuple[str, Skill]]:
        """Every skill with its file, shadowed ones too."""
        return ((self._file_of(each), each) for each in (*self._graph.skills.values(), *self._graph.shadowed))

    def _prompts(self, *kinds: str) -> Iterator[tuple[str, Document]]:
        return ((self._file_of(each), each) for each in self._layout.documents.values() if each.kind in kinds)


def _placement_of(root: Path, path: str) -> _Placement:
    above = _steps(os.path.abspath(root))  # noqa: PTH100 - a client sees the link, not its target
    steps = (*above, *(() if path == "." else path.split("/")))
    # A root that is itself a folder of skills, or lies in one, still has that folder's client.
    for at in range(max(len(above) - 3, 0), len(steps) - 2):
        if steps[at].startswith(".") and steps[at + 1] == "skills":
            is_home = steps[:at] == _steps(os.path.expanduser("~"))  # noqa: PTH111 - Path.home can raise
            return _Placement(f"{steps[at]}/skills", len(steps) - at - 2, "home" if is_home else "project", steps[-1])
    inner = steps[len(above) :]
    depth = len(inner) - inner.index("skills") - 1 if "skills" in inner[:-1] else len(inner)
    return _Placement("", depth, "project", steps[-1])


@lru_cache(maxsize=64)
def _steps(folder: str) -> tuple[str, ...]:
    return Path(folder).parts


def _tools_used(body: str, given: set[str]) -> dict[int, str]:
    """The tools, other than those given, that follow a verb such as "use", by their offsets."""
    patterns = [rf"{tool}\b" for tool in _TOOLS if tool not in given and tool in body]
    found = (match for each in (*patterns, _SERVER_TOOL) for match in re.finditer(each, body) if match[0] not in given)
    return {
        each.start(): each[0] for each in found if _VERB_OF_USE.search(body, max(each.start() - 24, 0), each.start())
    }
