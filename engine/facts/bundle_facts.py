"""The facts on the files that skills bundle: how scripts are run, which nothing names, and which copies differ."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from itertools import groupby

from skilllog.dsl import Location

from ..references.scanning import Mention
from ..repository import Document, FileTree, below, folder_of, join
from ..repository.paths import nearest
from .inputs import FactSource, SourcedRows

_SCRIPTS = (".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb")
_STARTS_COMMAND = re.compile(r"(?:^|&&|\|\||[;|]|\$\()\s*+(?:\$ )?(?:\w++=\S*+ ++)*+[\"']?\Z")
_AFTER_INTERPRETER = re.compile(r"(?:^|[\s;&|(])(?:python[\d.]*+|(?:ba|z)?sh|node|bun|tsx|ruby|uv run) ++[\"']?\Z")
_ARGUMENTS = re.compile(r"""["']?(?P<words>(?:"[^"\n]*+"|'[^'\n]*+'|\\\n|<[\w .|-]++>|[^\n"'|;&<>#`)(])*+)""")
_QUOTED = re.compile(r""""[^"\n]*+"|'[^'\n]*+'""")
_OPTION = re.compile(r"(?<![^\s\[])--[a-z][\w-]*+")
_DEFINED_OPTION = re.compile(r"""(?:["'|(]|^[ \t]*+)(--[a-z][\w-]*+)["'|)=/]""", re.MULTILINE)
# A script with one of these may take options that it does not spell out.
_HANDS_ON = re.compile(
    r"parse_known_args|REMAINDER|ignore_unknown_options|allowUnknownOption|\$\{?[@*]|\*sys\.argv|\+ sys\.argv"
    r"|\.\.\.(?:process\.argv|argv|args|rest)|\+=\(\"\$1\"\)|f[\"']--\{|`--\$\{|[\"']--[\"']"
)
_SHELLS = ("bash", "sh", "shell", "zsh", "console")


class BundleFacts(FactSource):
    def run_directly(self) -> SourcedRows:
        for document, mention, _, is_direct in self._commands:
            if is_direct and "chmod" not in document.body:
                script = self._file(self._layout.trees[document.root], mention.target)
                yield self._at(document, mention.line, mention.written, script)

    def option_not_in_script(self) -> SourcedRows:
        for document, mention, words, _ in self._commands:
            tree = self._layout.trees[document.root]
            for option in _OPTION.findall(_QUOTED.sub('""', words).partition(" -- ")[0]):
                if self._lacks(tree, mention.target, option):
                    line = mention.line + words.count("\n", 0, words.find(option))
                    yield self._at(document, line, mention.written, self._file(tree, mention.target), option)

    def unnamed_file(self) -> SourcedRows:
        named = {(each.root, file.target) for each in self._scanned for file in self._graph.scanner.of(each).files}
        for tree, skill, files in self._bundles:
            folders = defaultdict(list)
            for path in () if self._layout.copy_of(skill) else files:
                if path.endswith((".md", *_SCRIPTS)) and folder_of(path) != tree.from_top(skill.home):
                    folders[folder_of(path)].append(path)
            for siblings in folders.values():
                left = [path for path in siblings if (tree.root, path) not in named]
                # Where most are not named by their path, the skill has another way to find them.
                for path in left if len(left) < len(siblings) / 2 else ():
                    if not any(_stem(path) in text for text in self._texts_around(tree, skill, files, path)):
                        file, total = self._file(tree, path), float(len(siblings))
                        yield (skill.id, file, total - len(left), total), Location(file, 1)

    def mirrored_file_differs(self) -> SourcedRows:
        for tree, skill, files in self._bundles:
            documents, copy = self._layout.components[tree.root].documents, self._layout.copy_of(skill)
            if not (copy and copy.original and copy.why == "mirror" and documents[copy.original].body == skill.body):
                continue
            for path in (each for each in files if each not in documents):
                original = join(folder_of(copy.original), below(path, tree.from_top(skill.home)) or "")
                if original in tree.paths and not _are_alike(tree, path, original):
                    file = self._file(tree, path)
                    yield (skill.id, file, self._file(tree, original)), Location(file, 1)

    @cached_property
    def _scanned(self) -> list[Document]:
        self._graph.scanner.scan_all()
        return list(self._graph.scanner.scanned.values())

    @cached_property
    def _bundles(self) -> list[tuple[FileTree, Document, list[str]]]:
        """Each skill of the roots, with its files."""
        found = []
        for components in self._layout.components.values():
            tree, by_skill = components.tree, defaultdict[str | None, list[str]](list)
            for folder, paths in groupby(tree.files, folder_of):
                by_skill[nearest(folder, components.skills)] += paths
            skills = (each for each in components.skills.items() if each[1].id in self._graph.skills)
            found += [(tree, skill, by_skill[home]) for home, skill in skills]
        return found

    @cached_property
    def _scripts_by_stem(self) -> dict[tuple[FileTree, str], list[str]]:
        found = defaultdict(list)
        for tree in self._layout.trees.values():
            for path in (each for each in tree.files if each.endswith(_SCRIPTS)):
                found[tree, _stem(path)].append(path)
        return found

    @cached_property
    def _commands(self) -> list[tuple[Document, Mention, str, bool]]:
        """Each place where code runs a script of the repository, its arguments, and whether it has no interpreter."""
        return [(document, *command) for document in self._scanned for command in self._commands_in(document)]

    def _commands_in(self, document: Document) -> Iterator[tuple[Mention, str, bool]]:
        for mention in self._graph.scanner.of(document).files:
            if mention.markup not in ("code", "block") or not mention.target.endswith(_SCRIPTS):
                continue
            text, is_block = mention.scan.text, mention.markup == "block"
            before = text[text.rfind("\n" if is_block else "`", 0, mention.start) + 1 : mention.start]
            arguments = _ARGUMENTS.match(text, mention.end)
            words = arguments["words"] if arguments else ""
            if _AFTER_INTERPRETER.search(before):
                yield mention, words, False
            elif _STARTS_COMMAND.search(before) and "/" in mention.written and _is_command(mention, words):
                yield mention, words, True

    def _lacks(self, tree: FileTree, script: str, option: str) -> bool:
        """Whether a script spells out its options, and neither it nor code that it names has this one's word."""
        source = self._source(tree, script)
        if option in source or _HANDS_ON.search(source) or not _DEFINED_OPTION.search(source):
            return False
        if re.search(re.sub(r"[-_]+", "[-_]?", option[2:].removeprefix("no-")), source, re.IGNORECASE):
            return False
        stems = set(re.findall(r"[\w-]++", source))
        others = (path for stem in stems for path in self._scripts_by_stem.get((tree, stem), ()))
        return not any(option in self._source(tree, path) for path in others)

    def _texts_around(self, tree: FileTree, skill: Document, files: list[str], path: str) -> Iterator[str]:
        """All that could name a skill's file, the cheapest first: its plugin's documents, and its other files."""
        own = tree.from_root(path)
        for each in self._scanned:
            if (each.owner == skill.id or (each.plugin and each.plugin == skill.plugin)) and each.file != own:
                yield each.body
        others = (each for each in files if each != path and self._file(tree, each) not in self._graph.scanner.scanned)
        yield from (self._source(tree, each) for each in others)

    @cached_property
    def _source(self) -> Callable[[FileTree, str], str]:
        return cache(lambda tree, path: self._layout.text_of(tree.root, tree.from_root(path)) or "")


def _stem(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]


def _is_command(mention: Mention, words: str) -> bool:
    """Whether a path that stands first is run, and not only named, as in a list of files."""
    if mention.markup == "code":
        return bool(words.strip()) and mention.written.startswith(("./", "$", "{"))
    text = mention.scan.text
    is_continued = text[: text.rfind("\n", 0, mention.start) + 1].rstrip().endswith("\\")
    blocks = (each for each in reversed(mention.scan.blocks) if each.line <= mention.line)
    return not is_continued and next(blocks).language in _SHELLS


def _are_alike(tree: FileTree, path: str, other: str) -> bool:
    """Whether two files say the same, whatever their line endings. One that is withheld is not compared."""
    files = [file for each in (path, other) if (file := tree.file(each))]
    try:
        if len(files) < 2 or len({tree.contents.hash_of(file.real_path) for file in files}) == 1:
            return True
        return len({tree.contents.read(file).replace(b"\r\n", b"\n").rstrip() for file in files}) == 1
    except OSError:
        return True
    finally:
        tree.contents.release()
