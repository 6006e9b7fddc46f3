"""The facts on paths that start outside the repository: in somebody's home folder, or at a variable."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ..repository import Document, folder_of, join
from .inputs import FactSource, SourcedRows, of_file

_REST = r"(?P<rest>[\w.@+/\\-]*+)(?P<placeholder>[<{\[$*\u2026])?"
# The scan looks in a code block only for paths to files, and misses over half of those into a home folder.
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


class _Path(NamedTuple):
    """A path that begins outside the repository, with `start`, and goes on with `rest`."""

    document: Document
    line: int
    start: str
    rest: str
    match: re.Match[str]


class PortabilityFacts(FactSource):
    def path_in_home(self) -> SourcedRows:
        for document, line, start, rest, match in self._paths(_HOMES):
            tree, steps = self._layout.trees[document.root], re.split(r"[/\\]+", rest)
            user = re.sub(r"[\W_]", "", match["user"].lower())
            if any("/".join(steps[first:]) in tree.paths for first in range(1, len(steps) - 1)):
                sign = "own_file"
            else:
                sign = "author" if len(user) >= _MIN_NAME_LENGTH and user in tree.contents.authors(tree.top) else "none"
            yield self._at(document, line, start + rest, match["user"], sign, self._setting(document, line))

    def path_in_own_home(self) -> SourcedRows:
        for document, line, start, rest, match in self._in_own_home:
            if not match["placeholder"] and "..." not in match["rest"]:
                yield self._at(document, line, start + rest, rest, self._setting(document, line))

    def path_as_installed(self) -> SourcedRows:
        for document, line, start, rest, match in self._in_own_home:
            components, text = self._layout.components[document.root], match.string
            tree = components.tree
            plugin = rest.startswith(".claude/") and components.packaging.around(tree.from_top(document.file))
            if not plugin or text.endswith(":-", 0, match.start()) or any(name in text for name in _OWN_FOLDERS):
                continue
            folder, name, below = f"{rest.removeprefix('.claude/')}//".split("/", 2)
            skills = (each for each in components.named(name) if each.kind == "skill" and each.plugin == plugin.name)
            homes = [folder_of(tree.from_top(each.file)) for each in skills] if folder == "skills" else []
            targets = (join(home, below.strip("/")) for home in (*homes, join(plugin.folder, f"{folder}/{name}")))
            if name and (target := next((each for each in targets if each in tree.paths), None)):
                meant = target.removeprefix(f"{plugin.folder}/")
                yield self._at(document, line, start + rest, meant, self._setting(document, line))

    def path_at_variable(self) -> SourcedRows:
        for document, line, _, rest, match in self._paths(_VARIABLE):
            name, tree = match["name"], self._layout.trees[document.root]
            plugin = self._layout.components[document.root].packaging.around(tree.from_top(document.file))
            folders = {"skill": tree.from_top(document.home), "plugin": plugin and plugin.folder, "project": "."}
            folder = next((kind for kind, at in folders.items() if at and join(at, rest) in tree.paths), None)
            texts = match.string, self._layout.documents.get(document.owner, document).body
            if folder and not any(f"{name}=" in each or f"{name}:-" in each for each in texts):
                yield self._at(document, line, name, match["written"], folder)

    def reserved_name(self) -> SourcedRows:
        for tree in self._layout.trees.values():
            reserved = set(filter(_NOT_ON_WINDOWS.search, {name for path in tree.files for name in path.split("/")}))
            for path in tree.files if reserved else ():
                if tree.is_in_root(path) and (steps := [each for each in path.split("/") if each in reserved]):
                    yield of_file(self._file(tree, path), steps[0])

    @cached_property
    def _in_own_home(self) -> list[_Path]:
        return list(self._paths(_OWN_HOME))

    @cached_property
    def _texts(self) -> list[tuple[Document, str]]:
        documents = (each for each in self._graph.scanner.scanned.values() if each.kind != "guide")
        return [
            (each, self._layout.text_of(each.root, each.file) or "" if each.kind in _CONFIGS else each.body)
            for each in documents
        ]

    def _paths(self, patterns: dict[str, str]) -> Iterator[_Path]:
        for document, text in self._texts:
            likely = [pattern for held, pattern in patterns.items() if held in text]
            for match in (each for pattern in likely for each in re.finditer(pattern, text)):
                line = document.body_line + text.count("\n", 0, match.start())
                start = text[match.start() - (match[0][0] == ":") : match.start("rest")]  # with a drive's letter
                yield _Path(document, line, start, match["rest"].rstrip("."), match)

    def _setting(self, document: Document, line: int) -> str:
        if document.kind in _CONFIGS:
            return "config"
        for block in self._graph.scanner.scan(document).blocks:
            if block.line <= line < block.line + block.text.count("\n"):
                return "command" if block.language in _SHELLS else "sample"
        return "text"
