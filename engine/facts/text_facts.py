"""The facts about any file: its size, lines and settings. A file is read only when a rule asks for it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING

from skilllog.dsl import BadInput, Row

from .. import repository
from ..repository.kinds import MARKDOWN_ENDINGS
from .inputs import Input, KeyedInput, Lines

if TYPE_CHECKING:
    from ..graph import SkillGraph
    from ..references.scanning import Scan
    from ..repository.readers.settings import Setting

_MAX_ROWS = 1_000_000
SETTING_ENDINGS = (".json", ".jsonc", ".yaml", ".yml", ".toml", ".md", ".mdc", ".mdx")
SETTING_ROWS: dict[str, Callable[[Setting], Row | None]] = {
    "setting": lambda each: None if each.value is None else (each.key, each.value),
    "setting_line": lambda each: None if each.value is None else (each.key, each.value, float(each.line)),
    "setting_key": lambda each: None if each.is_item else (each.key, each.type, float(each.line)),
    "setting_length": lambda each: None if each.is_item or each.length is None else (each.key, float(each.length)),
}


class PerFile(KeyedInput):
    """Rows that start with a file, so that a rule that names its file reads no other."""

    def __init__(self, files: Files, name: str, stated: Callable[[str], Lines], endings: tuple[str, ...] = ("",)):
        def keys() -> list[str]:
            return [file for file in files.all() if file.lower().endswith(endings)]

        super().__init__(keys, cache(lambda file: list(stated(file))), is_keyed=True)
        self._name = name

    def rows(self) -> Collection[Row]:
        if any(total > _MAX_ROWS for total in accumulate(len(list(self._of_key(file))) for file in self.keys())):
            cure = f'name the file, as in {self._name}("README.md", ...), or `exclude` some in skilllog.toml'
            raise BadInput(f"`{self._name}` has more than {_MAX_ROWS:,} rows; {cure}")
        return super().rows()


class Files:
    """The files of a library, by the names that rules know them by."""

    def __init__(self, graph: SkillGraph) -> None:
        self._graph = graph
        self.settings = cache(self._settings)

    def all(self) -> Iterator[str]:
        """Those in the roots. A file of the repository around them is read only where a rule names it."""
        for root, tree in self._graph.layout.trees.items():
            yield from (self._graph.file_fact(root, tree.from_root(e)) for e in tree.files if tree.is_in_root(e))

    def locate(self, file: str) -> tuple[repository.FileTree, str]:
        root, path = self._graph.split_file_fact(file)
        tree = self._graph.layout.trees[root]
        return tree, tree.from_top(path)

    def text(self, file: str) -> str:
        """A file's text, which is empty where it cannot be read."""
        return self._graph.layout.text_of(*self._graph.split_file_fact(file)) or ""

    def lines(self, file: str) -> Lines:
        numbered = enumerate(text.removesuffix("\n").split("\n"), 1) if (text := self.text(file)) else ()
        return (((float(number), line), number) for number, line in numbered)

    def scan(self, file: str) -> Scan:
        """The scan of a Markdown file, less its front matter. Any other file's is empty."""
        text = self.text(file) if file.lower().endswith(MARKDOWN_ENDINGS) else ""
        *front, body = repository.split_front_matter(text)
        return self._graph.scanner.scan_text(body, "".join(front).count("\n") + 1)

    def faults(self, file: str) -> Lines:
        """Why a file gives no rows, and whether that concerns all its "text" or only its "settings"."""
        tree, path = self.locate(file)
        try:
            tree.text(path)
        except OSError as error:
            return [((aspect, error.strerror or str(error)), 1) for aspect in ("text", "settings")]
        fault = self.settings(file)[1]
        return [(("settings", fault), 1)] if fault else []

    def _settings(self, file: str) -> tuple[list[Setting], str | None]:
        from ..repository.readers.settings import UnparsedError, read_settings

        try:
            return read_settings(file, self.text(file)), None
        except UnparsedError as error:
            return [], str(error)


def text_inputs(graph: SkillGraph) -> dict[str, Input]:
    files = Files(graph)

    def where(holds: Callable[[repository.FileTree, str], bool]) -> Callable[[str], Lines]:
        def stated(file: str) -> Lines:
            tree, path = files.locate(file)
            return [((), 1)] if path in tree.paths and holds(tree, path) else []

        return stated

    def size(file: str) -> Lines:
        found = repository.FileTree.size(*files.locate(file))
        return [] if found is None else [((float(found),), 1)]

    of_any: dict[str, Callable[[str], Lines]] = {
        "on_disk": where(lambda tree, path: True),
        "tracked": where(lambda tree, path: tree.secrecy.is_tracked(tree.on_disk(path))),
        "executable": where(repository.FileTree.is_executable),
        "file_size": size,
        "file_fault": files.faults,
        "line": files.lines,
    }
    return {
        **{name: PerFile(files, name, rows) for name, rows in of_any.items()},
        **_markdown_inputs(files),
        **{name: setting_input(files, name) for name in SETTING_ROWS},
    }


def setting_input(files: Files, name: str) -> Input:
    def rows(file: str) -> Lines:
        return ((row, each.line) for each in files.settings(file)[0] if (row := SETTING_ROWS[name](each)))

    return PerFile(files, name, rows, SETTING_ENDINGS)


def _markdown_inputs(files: Files) -> dict[str, Input]:
    def headings(file: str) -> Lines:
        return (((float(e.level), e.title, float(e.line)), e.line) for e in files.scan(file).headings)

    def links(file: str) -> Lines:
        return (((e.written, e.label, float(e.line)), e.line) for e in files.scan(file).links)

    def spans(file: str) -> Iterator[tuple[str, range]]:
        for language, text, line in files.scan(file).blocks:
            yield language, range(line, line + text.removesuffix("\n").count("\n") + bool(text))

    def blocks(file: str) -> Lines:
        return (((language, float(lines.start), float(lines.stop - 1)), lines.start) for language, lines in spans(file))

    def code_lines(file: str) -> Lines:
        return (((float(line),), line) for _, lines in spans(file) for line in lines)

    stated = {"heading": headings, "link": links, "code_block": blocks, "code_line": code_lines}
    return {name: PerFile(files, name, rows, MARKDOWN_ENDINGS) for name, rows in stated.items()}
