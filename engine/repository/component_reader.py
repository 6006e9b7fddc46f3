"""Reads all that a root holds besides its skills' own files into documents and parts."""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple, cast

from . import kinds, roles
from .components import Components
from .contents import Content, read_files
from .files import File, read_text
from .model import Document, DocumentKind, Entry, Part, Report, Skill
from .packaging import Packaging, Plugin
from .paths import below, folder_of, join, lineage, nearest
from .readers.hooks import Launches, read_commented_hooks, read_hooks, read_servers
from .readers.manifests import read_apm, read_marketplace, read_plugin
from .readers.markdown import MarkdownFile, read_prompt_file, read_toml_command, read_workflow
from .tree import FileTree

_MANIFEST_NAMES = ("plugin.json", "marketplace.json", "gemini-extension.json")
# Beside its parts, a plugin's Markdown in these folders is for its agents to read.
_SHARED_FOLDERS = ("references", "reference", "shared", "_shared", "resources")
_PROMPT_READERS = {".md": read_prompt_file, ".mdc": read_prompt_file, ".toml": read_toml_command, ".js": read_workflow}


class Prompt(NamedTuple):
    """A file's kind and, for an agent, a command or a rule, the folder of those that it is in."""

    kind: DocumentKind
    container: str


def read_components(
    tree: FileTree, skills: Iterable[tuple[Skill, Document]], file_id: Callable[[str], str]
) -> Components:
    """Reads a root, given its own skills as documents. `file_id` gives any other file's id from its path there."""
    return _ComponentReader(tree, file_id).read(skills)


class _ComponentReader:
    def __init__(self, tree: FileTree, file_id: Callable[[str], str]) -> None:
        self._tree, self._file_id = tree, file_id
        self._found = Components(tree)

    def read(self, skills: Iterable[tuple[Skill, Document]]) -> Components:
        for skill, document in skills:
            self._take_skill(self._tree.from_top(skill.file), document)
            self._found.aliases[skill.id] = list(map(self._tree.from_top, skill.aliases))
        self._read_outer_skills()
        self._found.packaging = Packaging(self._read_manifests(), self._found.skills)
        self._take_plugins()
        self._read_configs()
        self._read_prompts()
        self._found.problems = [
            each._replace(kind="unreadable_document") if each.kind == "unreadable" else each
            for each in self._found.problems
            if self._tree.is_in_root(self._tree.from_top(each.file))
        ]
        return self._found

    def _take_skill(self, path: str, document: Document) -> None:
        self._found.skills[folder_of(path)] = document
        self._take(path, document)
        if target := self._tree.link_target(path):
            self._found.links[path] = target

    def _take(self, path: str, document: Document) -> None:
        self._found.documents[path] = document
        if document.owner == document.id:
            id_, kind, root, file = document[:4]
            self._found.parts[id_] = Part(
                id_, kind, document.name, root, file, 1, document.plugin, document.description
            )

    def _document(self, path: str, kind: DocumentKind, text: str = "", content: MarkdownFile | None = None) -> Document:
        """A document that is a part of its own."""
        file, folder = self._tree.from_root(path), self._tree.from_root(folder_of(path))
        id_, plugin = self._file_id(file), self._found.packaging.around(path)
        content = content or MarkdownFile(body_length=len(text))
        said = content.description, content.fields, content.body_of(text), content.body_line
        return Document(id_, kind, self._tree.root, file, folder, id_, folder, file, plugin and plugin.name, *said)

    def _read(self, reader: Callable[[str, Report], Content], paths: Iterable[str]) -> dict[str, tuple[str, Content]]:
        files = self._files(paths)
        read = read_files(reader, files.values(), self._tree.contents, self._found.problems)
        return {path: read[file] for path, file in files.items() if file in read}

    def _texts(self, paths: Iterable[str]) -> dict[str, str]:
        read, problems = self._tree.contents.read, self._found.problems
        texts = {path: read_text(file, read, file.reporter(problems)) for path, file in self._files(paths).items()}
        return {path: text for path, text in texts.items() if text is not None}

    def _files(self, paths: Iterable[str]) -> dict[str, File]:
        return {path: file for path in paths if (file := self._tree.file(path))}

    def _unlinked(self, paths: Iterable[str]) -> list[str]:
        """Records which paths are links, and drops those that lead to another of the paths or to a known document."""
        wanted = dict.fromkeys(paths)
        targets = {path: self._tree.link_target(path) for path in wanted}
        self._found.links |= {path: target for path, target in targets.items() if target}
        return [
            path for path, target in targets.items() if target not in wanted and target not in self._found.documents
        ]

    def _read_outer_skills(self) -> None:
        outer = [path for path in self._tree.named("SKILL.md") if not self._tree.is_in_root(path)]
        for path, (_, content) in self._read(read_prompt_file, outer).items():
            name = content.name or posixpath.basename(folder_of(path))
            self._take_skill(path, self._document(path, "skill", "", content)._replace(name=name))

    def _read_manifests(self) -> Iterator[Plugin]:
        def has_parts(folder: str) -> bool:
            return any(self._tree.has(folder, name) for name in ("skills", "agents"))

        named = (path for name in _MANIFEST_NAMES for path in self._tree.named(name))
        manifests = {path: manifest for path in named if (manifest := kinds.manifest_of(path, has_parts))}
        self._found.manifests = {path: manifests[path] for path in self._unlinked(manifests)}
        for wanted, reader in (("plugin", read_plugin), ("marketplace", read_marketplace)):
            paths = [path for path, (kind, _, _) in self._found.manifests.items() if kind == wanted]
            for path, (_, entries) in self._read(reader, paths).items():
                kind, client, base = self._found.manifests[path]
                for entry in (each for each in entries if each.source):
                    folder = join(base, cast("Entry", entry.source).text)
                    name = entry.name or posixpath.basename(self._tree.on_disk(folder))
                    reads = "copilot" if client == "agent-plugins" and entry.paths else client
                    yield Plugin(name, reads, path, base, folder, entry, kind == "marketplace")

    def _take_plugins(self) -> None:
        for path, (kind, _, _) in self._found.manifests.items():
            document = self._document(path, kind)
            self._found.documents[path] = document
            if kind == "marketplace":
                self._take(path, document)
        for plugin in self._found.packaging.plugins:
            id_, document, entry = f"plugin/{plugin.name}", self._found.documents[plugin.manifest], plugin.entry
            part = Part(id_, "plugin", plugin.name, document.root, document.file, entry.line, None, entry.description)
            self._found.parts.setdefault(id_, part)
            if not plugin.is_listing:
                self._found.documents[plugin.manifest] = document._replace(owner=id_)
            self._take_servers(document, entry.launches)

    def _take_servers(self, document: Document, launches: Launches) -> None:
        for name, line in launches.servers:
            part = Part(f"server/{name}", "server", name, document.root, document.file, line, document.plugin)
            self._found.parts.setdefault(part.id, part)

    def _read_configs(self) -> None:
        found: dict[str, str] = {}
        for path in self._tree.files:
            if (
                path.endswith((".json", "apm.yml"))
                and path not in self._found.documents
                and self._tree.is_in_root(path)
            ):
                listed, is_beside = (
                    self._found.packaging.listed_kind(path),
                    folder_of(path) in self._found.packaging.by_folder,
                )
                kind = listed[0] if listed else kinds.config_kind(path, in_plugin_folder=is_beside)
                if kind and (listed or kind == "package" or not self._is_bundled(path)):
                    found[path] = kind
        unlinked = self._unlinked(found)
        for wanted, reader in (("hooks", read_hooks), ("servers", read_servers)):
            paths = [path for path in unlinked if found[path] == wanted]
            commented = [path for path in paths if kinds.allows_comments(path)]
            read = self._read(reader, (path for path in paths if path not in commented))
            read |= self._read(read_commented_hooks, commented)
            for path in paths:
                document = self._document(path, cast("DocumentKind", wanted))
                launches = read[path][1] if path in read else Launches()
                self._take(path, document)
                self._take_servers(document, launches)
                self._found.scripts[path] = launches.scripts
        for path, (_, entries) in self._read(read_apm, (p for p in unlinked if found[p] == "package")).items():
            self._take(path, self._document(path, "package"))
            self._found.packages[path] = entries

    def _is_bundled(self, path: str) -> bool:
        """Whether a file comes with a skill. A skill that is a whole plugin or repository holds other parts too."""
        folder = nearest(folder_of(path), self._found.skills)
        if folder is None:
            return False
        plugin = self._found.packaging.around(path)
        return not (folder == "." or (plugin and below(plugin.folder, folder) is not None))

    def _read_prompts(self) -> None:
        found: dict[str, Prompt] = {}
        for path in self._tree.files:
            if (
                path.lower().endswith(tuple(_PROMPT_READERS))
                and path not in self._found.documents
                and (at := self._classify(path))
            ):
                found[path] = at
        paths = self._unlinked(found)
        read: dict[str, tuple[str, MarkdownFile]] = {}
        for ending, reader in _PROMPT_READERS.items():
            read |= self._read(reader, (e for e in paths if found[e].container and e.lower().endswith(ending)))
        texts = self._texts(e for e in paths if not found[e].container and self._tree.is_in_root(e))
        loose = []
        for path in (each for each in paths if found[each].container):
            (kind, container), (text, content) = found[path], read.get(path, ("", MarkdownFile()))
            document = self._document(path, kind, text, content)
            if self._is_loaded(path, kind, content) or path not in read:
                name = content.name if kind == "agent" or path.endswith(".js") else None
                self._take(path, self._as_linked(path, document._replace(name=name or kinds.prompt_stem(path))))
                self._found.containers[path] = container
            elif not path.endswith(".js"):
                loose.append((path, document._replace(kind="bundled")))
        loose += [(path, self._document(path, found[path].kind, text)) for path, text in texts.items()]
        for path, document in loose:
            self._take(path, self._as_linked(path, self._owned(path, document)))

    def _is_loaded(self, path: str, kind: DocumentKind, content: MarkdownFile) -> bool:
        """Whether a file among agents, commands or rules is one itself, and not a README or a text that they share."""
        # `INSTALL.md` is for people, while `install.md` is the command `/install`.
        name = path.rpartition("/")[2]
        is_for_people = "readme" in roles.name_roles(path) and (
            name[:6].isupper() or name.lower().startswith("readme.")
        )
        if is_for_people or name == "SKILL.md":
            return False
        if path.endswith(".js"):
            return bool(content.name)
        if kind != "agent" or content.name or content.description or path.endswith(".toml"):
            return True
        covers = self._found.packaging.covers(kind, path)
        return any(plugin.client == "claude-code" and depth <= 1 for plugin, depth in covers)

    def _classify(self, path: str) -> Prompt | None:
        """The kind of a file by its place. Only agents, commands and rules have a container."""
        name = posixpath.basename(path).lower()
        if name in kinds.INSTRUCTIONS and not self._is_bundled(path):
            return Prompt("instructions", "")
        if listed := self._found.packaging.listed_kind(path):
            return Prompt(cast("DocumentKind", listed[0]), folder_of(path) if listed[1] == path else listed[1])
        if not self._is_bundled(path) and (prompt := kinds.prompt_of(f"{self._above}{path}")):
            return Prompt(prompt[0], prompt[1][len(self._above) :] or ".")
        if not name.endswith(".md") or kinds.is_skill_file(*posixpath.split(path)):
            return None
        plugin = self._found.packaging.around(path)
        first = (below(path, plugin.folder) or "").partition("/")[0] if plugin else ""
        is_shared = first in _SHARED_FOLDERS or "/skills/" in f"/{path}".replace("docs/skills/", "")
        return Prompt("bundled", "") if is_shared or nearest(folder_of(path), self._found.skills) else None

    @cached_property
    def _above(self) -> str:
        """The top's own name, where that is what makes its files agents or commands."""
        name = posixpath.basename(self._tree.top)
        return f"{name}/" if name in ("agents", "commands") and not self._tree.has(".", name) else ""

    def _owned(self, path: str, document: Document) -> Document:
        """Gives a bundled file its owner: the skill around it, else the agent its folder names, else a plugin."""
        if document.kind != "bundled":
            return document
        for folder in lineage(folder_of(path)):
            owner = self._found.skills.get(folder) or self._found.documents.get(f"{folder}.md")
            if owner and owner.kind != "bundled":
                home = self._tree.from_root(folder)
                return document._replace(owner=owner.id, home=home, name=owner.name, plugin=owner.plugin)
        plugin = self._found.packaging.around(path)
        return document._replace(owner=f"plugin/{plugin.name}") if plugin else document

    def _as_linked(self, path: str, document: Document) -> Document:
        target = self._found.links.get(path)
        return document._replace(path=self._tree.from_root(folder_of(target))) if target else document
