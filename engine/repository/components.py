"""All that a root holds besides its skills' own files, read into documents and parts."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, cast

from . import kinds, roles
from .files import File
from .model import Document, DocumentKind, Entry, Part, Problem, Report, Skill
from .packaging import Packaging, Plugin
from .paths import below, folder_of, join, lineage, nearest
from .readers.apm import read_apm
from .readers.cached import Content, read_files
from .readers.hooks import Launches, Script, read_commented_hooks, read_hooks, read_servers
from .readers.manifests import read_marketplace, read_plugin
from .readers.markdown import MarkdownFile, read_prompt_file
from .tree import FileTree

_MANIFEST_NAMES = ("plugin.json", "marketplace.json", "gemini-extension.json")
# Beside its parts, a plugin's Markdown in these folders is for its agents to read.
_SHARED_FOLDERS = ("references", "reference", "shared", "_shared", "resources")


class Prompt(NamedTuple):
    """An agent's or a command's file, and the folder of those that it lies in."""

    kind: DocumentKind
    container: str


class Components:
    """One root's documents and parts, by their paths in its tree. Those outside the root only give names their meaning.

    `skills` are the root's own, as documents, and `file_id` gives the id of any other file from its path in the root.
    """

    def __init__(self, tree: FileTree, skills: Iterable[tuple[Skill, Document]], file_id: Callable[[str], str]) -> None:
        self.tree, self._file_id = tree, file_id
        self.documents: dict[str, Document] = {}
        self.parts: dict[str, Part] = {}
        self.problems: list[Problem] = []
        self.links: dict[str, str] = {}
        self.scripts: dict[str, Sequence[Script]] = {}
        self.packages: dict[str, Sequence[Entry]] = {}
        self.containers: dict[str, str] = {}
        self.skills: dict[str, Document] = {}  # by folder
        self.aliases: dict[str, list[str]] = {}
        for skill, document in skills:
            self._take_skill(tree.from_top(skill.file), document)
            self.aliases[skill.id] = list(map(tree.from_top, skill.aliases))
        self.packaging = Packaging(())  # until the manifests are read
        self._read_outer_skills()
        self.packaging = Packaging(self._read_manifests())
        self._take_plugins()
        self._read_configs()
        self._read_markdown()
        self.problems = [each for each in self.problems if tree.is_in_root(tree.from_top(each.file))]

    def own(self) -> Iterator[tuple[str, Document]]:
        """The documents in the root."""
        return (each for each in self.documents.items() if self.tree.is_in_root(each[0]))

    def named(self, name: str) -> list[Part]:
        """The skills, agents and commands that have this name, with or without their plugin's."""
        return self._by_name.get(name, [])

    def part_at(self, path: str) -> str | None:
        """The id of the part that a file or folder belongs to."""
        path = self.links.get(path, path)
        if document := self.documents.get(path):
            return document.owner
        return self.skills[folder].id if (folder := nearest(path, self.skills)) else None

    def roles(self, path: str) -> Iterator[str]:
        document, file = self.documents[path], self.documents[path].file
        if document.kind == "skill":
            yield from roles.folder_roles(folder_of(document.home))
            yield from roles.skill_roles(document.home)
        else:
            yield from roles.folder_roles(folder_of(document.home if self._skill_of(path) else file))
        if document.kind == "bundled":
            yield from roles.name_roles(file)
        elif document.kind == "instructions":
            yield from roles.instruction_roles(file)
        # A skill inside another's samples is no more meant to be loaded than they are.
        outer = nearest(folder_of(self.tree.from_top(document.home)), self.skills) if self._skill_of(path) else None
        for home in filter(None, {outer, self._skill_of(path)}):
            inner = folder_of(below(path, home) or ".")
            is_nested = home == outer and home != self._skill_of(path)
            yield from roles.folder_roles(folder_of(inner) if is_nested else inner, in_skill=home != ".")
        if roles.is_generated(document.body):
            yield "generated"

    def _skill_of(self, path: str) -> str | None:
        return nearest(folder_of(path), self.skills) if self.documents[path].kind in ("skill", "bundled") else None

    @cached_property
    def _by_name(self) -> dict[str, list[Part]]:
        found = defaultdict(list)
        for path, document in self.documents.items():
            if document.kind in ("skill", "agent", "command"):
                names = {document.name, posixpath.basename(folder_of(path))} if document.kind == "skill" else set()
                if container := self.containers.get(path):
                    inner = below(folder_of(path), container)
                    names = {document.name, kinds.prompt_stem(path)}
                    names |= {f"{inner.replace('/', ':')}:{name}" for name in names if inner}
                plugins = {e.name for folder in lineage(path) for e in self.packaging.by_folder.get(folder, ())}
                for name in names | {f"{plugin}:{name}" for plugin in plugins for name in names}:
                    found[name].append(self.parts[document.id])
        return found

    def _take_skill(self, path: str, document: Document) -> None:
        self.skills[folder_of(path)] = document
        self._take(path, document)
        if target := self.tree.link_target(path):
            self.links[path] = target

    def _take(self, path: str, document: Document) -> None:
        self.documents[path] = document
        if document.owner == document.id:
            id_, kind, root, file = document[:4]
            self.parts[id_] = Part(id_, kind, document.name, root, file, 1, document.plugin, document.description)

    def _document(self, path: str, kind: DocumentKind, text: str = "", content: MarkdownFile | None = None) -> Document:
        """A document that is a part of its own."""
        file, folder = self.tree.from_root(path), self.tree.from_root(folder_of(path))
        id_, plugin = self._file_id(file), self.packaging.around(path)
        content = content or MarkdownFile(body_length=len(text))
        said = content.description, content.fields, content.body_of(text), content.body_line
        return Document(id_, kind, self.tree.root, file, folder, id_, folder, file, plugin and plugin.name, *said)

    def _read(self, reader: Callable[[str, Report], Content], paths: Iterable[str]) -> dict[str, tuple[str, Content]]:
        files, problems = self._files(paths), list[Problem]()
        read = read_files(reader, files.values(), self.tree.contents, problems)
        self.problems += (e._replace(kind="unreadable_document") if e.kind == "unreadable" else e for e in problems)
        return {path: read[file] for path, file in files.items() if file in read}

    def _files(self, paths: Iterable[str]) -> dict[str, File]:
        return {path: file for path in paths if (file := self.tree.file(path))}

    def _unlinked(self, paths: Iterable[str]) -> list[str]:
        """The paths, less the links to others among them, which are recorded."""
        wanted = dict.fromkeys(paths)
        targets = {path: self.tree.link_target(path) for path in wanted}
        self.links |= {path: target for path, target in targets.items() if target}
        return [path for path, target in targets.items() if target not in wanted and target not in self.documents]

    def _read_outer_skills(self) -> None:
        outer = [path for path in self.tree.named("SKILL.md") if not self.tree.is_in_root(path)]
        for path, (_, content) in self._read(read_prompt_file, outer).items():
            name = content.name or posixpath.basename(folder_of(path))
            self._take_skill(path, self._document(path, "skill", "", content)._replace(name=name))

    def _read_manifests(self) -> Iterator[Plugin]:
        def has_parts(folder: str) -> bool:
            return any(self.tree.has(folder, name) for name in ("skills", "agents"))

        named = (path for name in _MANIFEST_NAMES for path in self.tree.named(name))
        manifests = {path: manifest for path in named if (manifest := kinds.manifest_of(path, has_parts))}
        self.manifests = {path: manifests[path] for path in self._unlinked(manifests)}
        for wanted, reader in (("plugin", read_plugin), ("marketplace", read_marketplace)):
            paths = [path for path, (kind, _, _) in self.manifests.items() if kind == wanted]
            for path, (_, entries) in self._read(reader, paths).items():
                kind, client, base = self.manifests[path]
                for entry in (each for each in entries if each.source):
                    folder = join(base, cast("Entry", entry.source).text)
                    name = entry.name or posixpath.basename(self.tree.on_disk(folder))
                    reads = "copilot" if client == "agent-plugins" and entry.paths else client
                    yield Plugin(name, reads, path, base, folder, entry, kind == "marketplace")

    def _take_plugins(self) -> None:
        for path, (kind, _, _) in self.manifests.items():
            document = self._document(path, kind)
            self.documents[path] = document
            if kind == "marketplace":
                self._take(path, document)
        for plugin in self.packaging.plugins:
            id_, document, entry = f"plugin/{plugin.name}", self.documents[plugin.manifest], plugin.entry
            part = Part(id_, "plugin", plugin.name, document.root, document.file, entry.line, None, entry.description)
            self.parts.setdefault(id_, part)
            if not plugin.is_listing:
                self.documents[plugin.manifest] = document._replace(owner=id_)
            self._take_servers(document, entry.launches)

    def _take_servers(self, document: Document, launches: Launches) -> None:
        for name, line in launches.servers:
            part = Part(f"server/{name}", "server", name, document.root, document.file, line, document.plugin)
            self.parts.setdefault(part.id, part)

    def _read_configs(self) -> None:
        found: dict[str, str] = {}
        for path in self.tree.files:
            if path.endswith((".json", "apm.yml")) and path not in self.documents and self.tree.is_in_root(path):
                listed, is_beside = self.packaging.listed_kind(path), folder_of(path) in self.packaging.by_folder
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
                self.scripts[path] = launches.scripts
        for path, (_, entries) in self._read(read_apm, (p for p in unlinked if found[p] == "package")).items():
            self._take(path, self._document(path, "package"))
            self.packages[path] = entries

    def _is_bundled(self, path: str) -> bool:
        """Whether a file comes with a skill. A skill that is a whole plugin or repository holds other parts too."""
        folder = nearest(folder_of(path), self.skills)
        if folder is None:
            return False
        plugin = self.packaging.around(path)
        return not (folder == "." or (plugin and below(plugin.folder, folder) is not None))

    def _read_markdown(self) -> None:
        found: dict[str, Prompt] = {}
        for path in self.tree.files:
            if path.lower().endswith((".md", ".toml")) and path not in self.documents and (at := self._placed(path)):
                found[path] = at
        paths = self._unlinked(found)
        prompts = [path for path in paths if found[path].container and path.lower().endswith(".md")]
        others = [path for path in paths if not found[path].container and self.tree.is_in_root(path)]
        read, texts = self._read(read_prompt_file, prompts), self._read(_whole, others)
        loose = []
        for path in (each for each in paths if found[each].container):
            (kind, container), (text, content) = found[path], read.get(path, ("", MarkdownFile()))
            document = self._document(path, kind, text, content)
            is_agent = bool(content.description or content.name) or path not in read
            if "readme" in roles.name_roles(path) or (kind == "agent" and not is_agent) or path.endswith("/SKILL.md"):
                loose.append((path, document._replace(kind="bundled")))
            else:
                name = (kind == "agent" and content.name) or kinds.prompt_stem(path)
                self._take(path, self._as_linked(path, document._replace(name=name)))
                self.containers[path] = container
                if kind == "agent" and content.name and not content.description:
                    message = f"the agent `{name}` has no `description`"
                    self.problems.append(Problem("undescribed_agent", document.root, document.file, 1, message))
        loose += [(path, self._document(path, found[path].kind, text)) for path, (text, _) in texts.items()]
        for path, document in loose:
            self._take(path, self._as_linked(path, self._owned(path, document)))

    def _placed(self, path: str) -> Prompt | None:
        """The kind of a Markdown or TOML file by its place. Only agents and commands have a container."""
        name, is_toml = posixpath.basename(path).lower(), path.endswith(".toml")
        if name in kinds.INSTRUCTIONS and not self._is_bundled(path):
            return Prompt("instructions", "")
        if listed := self.packaging.listed_kind(path):
            return Prompt(cast("DocumentKind", listed[0]), folder_of(path) if listed[1] == path else listed[1])
        if not self._is_bundled(path) and (prompt := kinds.prompt_of(f"{self._above}{path}")):
            return Prompt(prompt[0], prompt[1][len(self._above) :] or ".")
        if is_toml or kinds.is_skill_file(*posixpath.split(path)):
            return None
        plugin = self.packaging.around(path)
        first = (below(path, plugin.folder) or "").partition("/")[0] if plugin else ""
        is_shared = first in _SHARED_FOLDERS or "/skills/" in f"/{path}".replace("docs/skills/", "")
        return Prompt("bundled", "") if is_shared or nearest(folder_of(path), self.skills) else None

    @cached_property
    def _above(self) -> str:
        """The top's own name, where that is what makes its files agents or commands."""
        name = posixpath.basename(self.tree.top)
        return f"{name}/" if name in ("agents", "commands") and not self.tree.has(".", name) else ""

    def _owned(self, path: str, document: Document) -> Document:
        """A bundled file belongs to the skill around it, else to the agent whose name its folder has, else a plugin."""
        if document.kind != "bundled":
            return document
        for folder in lineage(folder_of(path)):
            owner = self.skills.get(folder) or self.documents.get(f"{folder}.md")
            if owner and owner.kind != "bundled":
                home = self.tree.from_root(folder)
                return document._replace(owner=owner.id, home=home, name=owner.name, plugin=owner.plugin)
        plugin = self.packaging.around(path)
        return document._replace(owner=f"plugin/{plugin.name}") if plugin else document

    def _as_linked(self, path: str, document: Document) -> Document:
        target = self.links.get(path)
        return document._replace(path=self.tree.from_root(folder_of(target))) if target else document


def _whole(text: str, report: Report) -> None:
    """The reader of a file whose text is all that is needed."""
