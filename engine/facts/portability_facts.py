"""The facts on paths that start outside the repository: in somebody's home folder, or at a variable."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from skilllog.dsl import Location

from ..graph import SkillGraph
from ..repository import Document, folder_of, join
from .inputs import BulkInput, Input, SourcedRows

_REST = r"(?P<rest>[\w.@+/\\-]*+)(?P<placeholder>[<{\[$*\u2026])?"
# Patterns, by text that all their matches hold. Few documents have it, and a search for it is many times faster.
_HOMES = {
    "/Users/": rf"/Users/(?<![\w./~]/Users/)(?P<user>\w[\w.-]*+)/{_REST}",
    "/home/": rf"/home/(?<![\w./~]/home/)(?P<user>\w[\w.-]*+)/{_REST}",
    "\\Users": rf":\\+Users\\+(?P<user>\w[\w.-]*+)\\+{_REST}",
}
_OWN_HOME = {"~": rf"~/{_REST}", "HOME": rf"\$\{{?HOME\}}?\"?/{_REST}"}
_VARIABLE = {"$": rf"(?P<written>\$\{{?(?P<name>[A-Z][A-Z_]*+)\}}?)\"?/{_REST}"}
_NOT_ON_WINDOWS = re.compile(r'[<>:"|?*]|[. ]$|^(?i:con|prn|aux|nul|com[1-9]|lpt[1-9])(?:\.|$)')
_OWN_FOLDERS = ("CLAUDE_PLUGIN_ROOT", "CLAUDE_SKILL_DIR")
_CONFIGS = ("hooks", "servers", "plugin")
_SHELLS = ("bash", "sh", "shell", "zsh", "console", "powershell")
_MIN_NAME_LENGTH = 4


class OutsidePaths:
    def __init__(self, graph: SkillGraph) -> None:
        self._graph, self._layout = graph, graph.layout

    def in_homes(self) -> SourcedRows:
        for document, text, match in self._matches(_HOMES):
            place = self._location(document, text, match)
            tree, steps = self._layout.trees[document.root], re.split(r"[/\\]+", match["rest"].rstrip("."))
            user = re.sub(r"[\W_]", "", match["user"].lower())
            if any("/".join(steps[start:]) in tree.paths for start in range(1, len(steps) - 1)):
                sign = "own_file"
            elif len(user) >= _MIN_NAME_LENGTH and user in tree.contents.authors(tree.top):
                sign = "author"
            else:
                sign = "none"
            written = text[match.start() - (match[0][0] == ":") : match.end("rest")].rstrip(".")
            yield (place.file, float(place.line), written, match["user"], sign, self._where(document, place)), place

    def in_own_home(self) -> SourcedRows:
        for document, text, match in self._matches(_OWN_HOME):
            if not match["placeholder"] and "..." not in match["rest"]:
                place, rest = self._location(document, text, match), match["rest"].rstrip(".")
                written = text[match.start() : match.start("rest")] + rest
                yield (place.file, float(place.line), written, rest, self._where(document, place)), place

    def installed(self) -> SourcedRows:
        for document, text, match in self._matches(_OWN_HOME):
            components, rest = self._layout.components[document.root], match["rest"].rstrip(".")
            tree = components.tree
            plugin = components.packaging.around(tree.from_top(document.file))
            is_fallback = text.endswith(":-", 0, match.start()) or any(name in text for name in _OWN_FOLDERS)
            if not plugin or not rest.startswith(".claude/") or is_fallback:
                continue
            folder, name, below = f"{rest.removeprefix('.claude/')}//".split("/", 2)
            skills = (each for each in components.named(name) if each.kind == "skill" and each.plugin == plugin.name)
            homes = [folder_of(tree.from_top(each.file)) for each in skills] if folder == "skills" else []
            targets = (join(home, below.strip("/")) for home in (*homes, join(plugin.folder, f"{folder}/{name}")))
            if name and (target := next((each for each in targets if each in tree.paths), None)):
                place, written = self._location(document, text, match), text[match.start() : match.start("rest")] + rest
                meant = target.removeprefix(f"{plugin.folder}/")
                yield (place.file, float(place.line), written, meant, self._where(document, place)), place

    def at_variables(self) -> SourcedRows:
        for document, text, match in self._matches(_VARIABLE):
            name, rest = match["name"], match["rest"].rstrip(".")
            tree = self._layout.trees[document.root]
            plugin = self._layout.components[document.root].packaging.around(tree.from_top(document.file))
            folders = {"skill": tree.from_top(document.home), "plugin": plugin and plugin.folder, "project": "."}
            folder = next((kind for kind, at in folders.items() if at and join(at, rest) in tree.paths), None)
            texts = text, self._layout.documents.get(document.owner, document).body
            if folder and not any(f"{name}=" in each or f"{name}:-" in each for each in texts):
                place = self._location(document, text, match)
                yield (place.file, float(place.line), name, match["written"], folder), place

    def reserved_names(self) -> SourcedRows:
        for root, tree in self._layout.trees.items():
            names = {name for path in tree.files for name in path.split("/")}
            reserved = set(filter(_NOT_ON_WINDOWS.search, names))
            for path in tree.files if reserved else ():
                if tree.is_in_root(path) and (steps := [each for each in path.split("/") if each in reserved]):
                    file = self._graph.file_fact(root, tree.from_root(path))
                    yield (file, steps[0]), Location(file, 1)

    @cached_property
    def _texts(self) -> list[tuple[Document, str]]:
        documents = (each for each in self._graph.scanner.scanned.values() if each.kind != "guide")
        return [
            (each, self._layout.text_of(each.root, each.file) or "" if each.kind in _CONFIGS else each.body)
            for each in documents
        ]

    def _matches(self, patterns: dict[str, str]) -> Iterator[tuple[Document, str, re.Match[str]]]:
        for document, text in self._texts:
            for held, pattern in patterns.items():
                if held in text:
                    yield from ((document, text, match) for match in re.finditer(pattern, text))

    def _location(self, document: Document, text: str, match: re.Match[str]) -> Location:
        line = document.body_line + text.count("\n", 0, match.start())
        return self._graph.location(document, line)

    def _where(self, document: Document, place: Location) -> str:
        if document.kind in _CONFIGS:
            return "config"
        for block in self._graph.scanner.scan(document).blocks:
            if block.line <= place.line < block.line + block.text.count("\n"):
                return "command" if block.language in _SHELLS else "sample"
        return "text"


def portability_inputs(graph: SkillGraph) -> dict[str, Input]:
    paths = OutsidePaths(graph)
    return {
        "path_in_home": BulkInput(paths.in_homes),
        "path_in_own_home": BulkInput(paths.in_own_home),
        "path_as_installed": BulkInput(paths.installed),
        "reserved_name": BulkInput(paths.reserved_names),
        "path_at_variable": BulkInput(paths.at_variables),
    }
