"""The facts on what clients are given: where skills lie, what manifests describe, and what front matter says."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from skilllog.dsl import Location

from ..graph import SkillGraph
from ..repository import Document, Skill, qualified_name
from ..repository.roles import client_folder
from .inputs import BulkInput, Input, SourcedRows

_PROMPTS = ("skill", "agent", "command", "rule")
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


def client_inputs(graph: SkillGraph) -> dict[str, Input]:
    return {
        "placed": BulkInput(lambda: _placements(graph)),
        "placed_folder": BulkInput(lambda: _folders(graph)),
        "placed_field": BulkInput(lambda: _fields(graph)),
        "manifest": BulkInput(lambda: _manifests(graph)),
        "manifest_entry": BulkInput(lambda: _entries(graph)),
        "part_field": BulkInput(lambda: _part_fields(graph)),
        "known_as": BulkInput(lambda: _names(graph)),
        "load_command": BulkInput(lambda: _load_commands(graph)),
        "rule_glob": BulkInput(lambda: _rule_globs(graph)),
        "tool_mention": BulkInput(lambda: _tool_mentions(graph)),
    }


def _files(graph: SkillGraph) -> Iterator[tuple[str, Skill]]:
    """Every skill with its file, shadowed ones too."""
    return ((graph.file_fact(each.root, each.file), each) for each in (*graph.skills.values(), *graph.shadowed))


def _placements(graph: SkillGraph) -> SourcedRows:
    for file, skill in _files(graph):
        name, size = qualified_name(skill.plugin, skill.name), float(len(skill.description or ""))
        for path in (skill.path, *skill.aliases):
            folder, depth, scope, _ = _placement_of(skill.root, path)
            yield (file, name, size, folder, float(depth), scope), file


def _folders(graph: SkillGraph) -> SourcedRows:
    for file, skill in _files(graph):
        for path in () if skill.plugin else (skill.path, *skill.aliases):
            folder, _, scope, name = _placement_of(skill.root, path)
            yield (file, name, folder, scope), file


def _fields(graph: SkillGraph) -> SourcedRows:
    for file, skill in _files(graph):
        yield from (((file, key, value), Location(file, line)) for key, value, line in skill.fields)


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


def _manifests(graph: SkillGraph) -> SourcedRows:
    for root, components in graph.layout.components.items():
        for path, (_, client, base) in components.manifests.items():
            file, folder = (graph.file_fact(root, components.tree.from_root(each)) for each in (path, base))
            yield (file, client, folder), Location(file, 1)


def _entries(graph: SkillGraph) -> SourcedRows:
    for root, components in graph.layout.components.items():
        for plugin in components.packaging.plugins:
            paths = plugin.manifest, plugin.folder
            file, folder = (graph.file_fact(root, components.tree.from_root(each)) for each in paths)
            yield (file, plugin.entry.prefix, plugin.name, folder), Location(file, plugin.entry.line)


def _prompts(graph: SkillGraph) -> Iterator[tuple[str, Document]]:
    documents = graph.layout.documents.values()
    return ((graph.file_fact(each.root, each.file), each) for each in documents if each.kind in _PROMPTS)


def _part_fields(graph: SkillGraph) -> SourcedRows:
    for file, document in _prompts(graph):
        for key, value, line in document.fields:
            yield (file, key, value, float(line)), Location(file, line)


def _names(graph: SkillGraph) -> SourcedRows:
    for components in graph.layout.components.values():
        for name, parts in components.by_name.items():
            for part in parts:
                yield (name.lower(), part.id, part.kind), graph.location(part, part.line)


def _load_commands(graph: SkillGraph) -> SourcedRows:
    for file, document in _prompts(graph):
        if document.kind in ("skill", "command"):
            line, counted = document.body_line, 0
            for match in _LOAD_COMMAND.finditer(document.body):
                line, counted = line + document.body.count("\n", counted, match.start()), match.start()
                yield (file, (match[1] or match[2]).strip(), float(line)), Location(file, line)


def _rule_globs(graph: SkillGraph) -> SourcedRows:
    for file, document in _prompts(graph):
        tree = graph.layout.trees[document.root]
        if document.kind != "rule" or not (client := client_folder(tree.from_top(document.file))):
            continue
        for _, value, line in (field for field in document.fields if field.key in _GLOB_KEYS):
            for glob in _GLOB.findall(value):
                # A glob with no slash matches at any depth, so it has no start to look for.
                start = _FIXED_START.match(glob) if "/" in glob else None
                is_absent = start and not tree.has(client[0], start[1].rstrip("/"))
                state = "open" if not start else "absent" if is_absent else "present"
                yield (file, glob, float(line), state), Location(file, line)


def _tool_mentions(graph: SkillGraph) -> SourcedRows:
    for file, document in _prompts(graph):
        limits = [field for field in document.fields if field.key in _TOOL_KEYS]
        given = " ".join(field.value for field in limits if field.key != "disallowedTools")
        used = _tools_used(document.body, set(re.findall(r"[\w-]+", given))) if limits else {}
        for each in graph.scanner.scan(document).find(set(used.values())) if used else ():
            if each.layout != "block":
                form = "named" if each.start not in used else "used as code" if each.markup == "code" else "used"
                row = file, each.written, float(each.line), form, each.before, each.after, f"{each.heading} {each.lead}"
                yield row, Location(file, each.line)


def _tools_used(body: str, given: set[str]) -> dict[int, str]:
    """The tools, other than those given, that follow a verb such as "use", by their offsets."""
    patterns = [rf"{tool}\b" for tool in _TOOLS if tool not in given and tool in body]
    found = (match for each in (*patterns, _SERVER_TOOL) for match in re.finditer(each, body) if match[0] not in given)
    return {
        each.start(): each[0] for each in found if _VERB_OF_USE.search(body, max(each.start() - 24, 0), each.start())
    }
