"""The facts on catalogues: the tables and lists of parts in a README or a guide, and the counts that texts give."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from ..references.scanning import Heading, Mention
from ..repository import Document, Part, below, folder_of, join, lineage
from ..repository.packaging import Plugin
from .inputs import FactSource, SourcedRows, of_file

_KINDS = ("skill", "agent", "command", "plugin")
_MIN_ENTRIES = 3
_NAME_FORMS = ("item", "code", "slash", "at", "plugin", "word", "phrase", "agent", "link")
_KIND = r"(?:sub-?)?(?P<kind>skill|agent|command|plugin)"
_NUMBER = r"(?P<number>\d{1,4})"
_COUNTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?<![\w.,+~<>#/$:\u2013-]){_NUMBER}\**+ (?:[a-z][\w.-]*+(?<!\.) ){{0,3}}?{_KIND}s\b(?![/-])",
        rf"\b{_KIND}s \({_NUMBER}(?: total)?\)",
        rf"/badge/{_KIND}s-{_NUMBER}-",
    )
]
_FOLDER_LINE = re.compile(rf"\W*+{_KIND}s/\s\W*+{_NUMBER} (?:\S++ ){{0,3}}?{_KIND.replace('?P<kind>', '?:')}")
_DIGIT = re.compile(r"\d")
_WORD_START, _WORD_END = re.compile(r"(?<![a-z0-9-])"), re.compile(r"(?!-?[a-z0-9])")
_WORDS_BEFORE = 40
_STEP = re.compile(
    r"(?P<word>[^\W\d]++ ?)?(?P<number>\d{1,2}+[a-z]?+(?:\.\d++[a-z]?+)*+)(?:[.:)\uff1a\u3001]| [-\u2013\u2014]) ?\S"
)
_NUMBERED_LINE = re.compile(r"\n(#++) \W*+([^\W\d]++ ?)?(\d[\d.]*+[a-z]?)")
_CELL_NUMBER = re.compile(r"\| *+(\d++) *+(?=\||$)", re.MULTILINE)
_COUNT_COLUMN = re.compile(r"\W*+(?P<kind>skill|agent|command)s\W*+", re.IGNORECASE)


class Entry(NamedTuple):
    """The name at the head of a row, an item or a heading, and the parts that it can mean."""

    mention: Mention
    parts: list[Part]


class Claim(NamedTuple):
    """A count of parts: the words that give it, and those before them on their line."""

    written: str
    before: str
    kind: str
    number: float


class CatalogueFacts(FactSource):
    def shelved(self) -> SourcedRows:
        for part in self._parts:
            yield (part.id, part.kind, part.name, self._shelf_of(part)[1]), self._graph.location(part, part.line)

    def catalogue_entry(self) -> SourcedRows:
        for document, lists in self._lists:
            for entries in lists:
                file, first = self._file_of(document), float(entries[0].mention.line)
                for mention, parts in entries:
                    yield from (of_file(file, first, part.id, line=mention.line) for part in parts)

    def never_names(self) -> SourcedRows:
        for document, lists in self._lists:
            listed = {part for entries in lists for entry in entries for part in entry.parts}
            shelves = {shelf for shelf, count in Counter(map(self._shelf_of, listed)).items() if count > 1}
            text = _key(document.body)
            for part in (each for shelf in shelves for each in self._shelves[shelf] if each not in listed):
                is_own = below(document.file, self._place_of(part)) is not None
                if not is_own and not any(_has_word(text, key) for key in self._keys(part)):
                    yield of_file(self._file_of(document), part.id)

    def repeated_step(self) -> SourcedRows:
        for document in self._graph.scanner.scanned.values():
            # Few documents repeat a number at all, and only those are worth reading the headings of.
            numbers = sorted(_NUMBERED_LINE.findall(document.body), key=lambda each: each[:2])
            if document.kind == "guide" or all(earlier != later for earlier, later in pairwise(numbers)):
                continue
            for steps in _runs_of_steps(self._graph.scanner.scan(document).headings):
                pairs = [(earlier, later) for earlier, later in pairwise(steps) if earlier[0] == later[0]]
                counts = float(len({number for number, _ in steps})), float(len(pairs))
                for (_, earlier), (number, later) in pairs:
                    yield self._at(document, later.line, number, later.title, earlier.title, *counts)

    def stated_count(self) -> SourcedRows:
        return self._stated_counts

    def plugin_holds(self) -> SourcedRows:
        # A marketplace may list hundreds of plugins that all have the repository for their folder.
        counted = {scope for (*_, scope, _), _ in self._stated_counts}
        plugins = defaultdict(list)
        for name, folder in self._plugin_folders.items():
            if f"plugin/{name}" in counted:
                plugins[folder].append(f"plugin/{name}")
        for part in self._layout.parts.values() if plugins else ():
            around = (plugin for folder in lineage(part.file) for plugin in plugins.get(folder, ()))
            place = self._graph.location(part, part.line)
            yield from (((plugin, part.id), place) for plugin in around)

    @cached_property
    def _stated_counts(self) -> SourcedRows:
        return list(self._all_counts())

    def _all_counts(self) -> SourcedRows:
        for document in self._documents:
            yield from self._counts_in_text(document)
        for components in self._layout.components.values():
            for plugin in components.packaging.plugins:
                if components.tree.is_in_root(plugin.manifest):
                    yield from self._counts_in_manifest(components.documents[plugin.manifest], plugin)
        for document, lists in self._lists:
            yield from self._counts_in_columns(document, [entry for entries in lists for entry in entries])

    def _counts_in_text(self, document: Document) -> SourcedRows:
        scope, is_front_page = self._scope_of(document), self._is_front_page(document)
        headings = cache(lambda: self._graph.scanner.scan(document).headings)
        for line, text in enumerate(document.body.split("\n"), document.body_line):
            if ("kills" in text or "gents" in text or "ommands" in text or "lugins" in text) and _DIGIT.search(text):
                in_tree = _count_beside_folder(text)
                for written, before, kind, number in in_tree or (_counts(text) if is_front_page else ()):
                    above = [each.title for each in headings() if each.line <= line][1:]
                    where = "tree" if in_tree else "text" if above else "lead"
                    yield self._at(document, line, written, before, "".join(above[-1:]), kind, number, scope, where)

    def _counts_in_manifest(self, document: Document, plugin: Plugin) -> SourcedRows:
        start = plugin.entry.line if plugin.is_listing else 1
        for written, before, kind, number in _counts(plugin.entry.description or ""):
            lines = enumerate((self._layout.text_of(document.root, document.file) or "").split("\n"), 1)
            line = next((each for each, text in lines if each >= start and written in text), start)
            yield self._at(document, line, written, before, "", kind, number, f"plugin/{plugin.name}", "lead")

    def _counts_in_columns(self, document: Document, entries: list[Entry]) -> SourcedRows:
        """The numbers in a table of plugins, under a title such as "Skills"."""
        plugins: dict[int, list[str]] = defaultdict(list)
        for mention, parts in entries:
            for part in parts:
                if part.kind == "plugin":
                    plugins[mention.line].append(part.id)
        numbers = set(_CELL_NUMBER.findall(document.body)) if plugins else ()
        for cell in self._graph.scanner.scan(document).find(numbers):
            is_whole = not (cell.before.rpartition("|")[2] + cell.after.partition("|")[0]).strip()
            if is_whole and (title := _COUNT_COLUMN.fullmatch(cell.column_title)):
                kind = title["kind"].lower()
                said = f"{cell.written} {kind}s", "", "", kind, float(cell.written)
                for plugin in plugins[cell.line]:
                    yield self._at(document, cell.line, *said, plugin, "column")

    @cached_property
    def _parts(self) -> list[Part]:
        """The parts that a catalogue could list: no copies."""
        documents = self._layout.documents
        parts = (part for part in self._layout.parts.values() if part.kind in _KINDS)
        return [part for part in parts if part.kind == "plugin" or not self._layout.copy_of(documents[part.id])]

    @cached_property
    def _documents(self) -> list[Document]:
        """Those that describe the repository to its readers."""
        documents = self._graph.scanner.scanned.values()
        return [each for each in documents if each.kind in ("guide", "instructions") or each.file == "README.md"]

    @cached_property
    def _by_key(self) -> dict[str, list[Part]]:
        return self._index(self._keys)

    @cached_property
    def _by_place(self) -> dict[str, list[Part]]:
        return self._index(
            lambda part: {self._graph.file_fact(part.root, each) for each in (part.file, self._place_of(part))}
        )

    @cached_property
    def _shelves(self) -> dict[tuple[str, str], list[Part]]:
        return self._index(lambda part: [self._shelf_of(part)])

    def _index(self, keys_of: Callable[[Part], Iterable[Hashable]]) -> dict[Any, list[Part]]:
        found = defaultdict(list)
        for part in self._parts:
            for key in keys_of(part):
                found[key].append(part)
        return found

    @cached_property
    def _lists(self) -> list[tuple[Document, list[list[Entry]]]]:
        """Each document that lists parts, with the entries of each list, column and run of headings."""
        found = []
        for document in self._documents:
            scan = self._graph.scanner.scan(document)
            hits = (hit for hit in scan.hits if hit[2] in _NAME_FORMS and hit[3] != "block")
            named = [Entry(Mention(scan, hit), parts) for hit in hits if (parts := self._meant(*hit[1:3], document))]
            lists = defaultdict(list)
            for entry in named if len(named) >= _MIN_ENTRIES else ():
                if group := _group_of(entry.mention):
                    lists[group].append(entry)
            if lists:
                found.append((document, list(lists.values())))
        return found

    def _meant(self, written: str, form: str, document: Document) -> list[Part]:
        if form == "link":
            target = join(document.path, written.partition("#")[0]).removesuffix("/README.md")
            return self._by_place.get(self._graph.file_fact(document.root, target), [])
        parts = self._by_key.get(_key(written.lstrip("/@$"))) or self._by_key.get(_key(written.rpartition(":")[2]), [])
        return [part for part in parts if part.plugin == document.plugin] or parts

    def _keys(self, part: Part) -> set[str]:
        """The ways in which a catalogue may spell a part."""
        own = self._place_of(part).rpartition("/")[2].removesuffix(".md")
        names = {part.name, part.name.rpartition(":")[2], own} - {"", "."}
        return {_key(key) for name in names for key in (name, f"{part.plugin or ''}-{name}".lstrip("-"))}

    def _place_of(self, part: Part) -> str:
        """A skill's or a plugin's folder, or another part's file."""
        if part.kind == "plugin":
            return self._plugin_folders.get(part.name, part.file)
        return folder_of(part.file) if part.kind == "skill" else part.file

    def _shelf_of(self, part: Part) -> tuple[str, str]:
        return part.kind, self._graph.file_fact(part.root, folder_of(self._place_of(part)))

    @cached_property
    def _plugin_folders(self) -> dict[str, str]:
        return {
            plugin.name: components.tree.from_root(plugin.folder)
            for components in self._layout.components.values()
            for plugin in reversed(components.packaging.plugins)
        }

    def _scope_of(self, document: Document) -> str:
        """The plugin that a document describes, or "" for the whole repository."""
        return f"plugin/{document.plugin}" if self._plugin_folders.get(document.plugin or "", ".") != "." else ""

    def _is_front_page(self, document: Document) -> bool:
        """Whether it is the README, or the instructions for agents, of the repository or of a plugin."""
        is_named_so = document.kind == "instructions" or document.file.rpartition("/")[2].lower().startswith("readme")
        return is_named_so and document.path in (".", self._plugin_folders.get(document.plugin or ""))


def _runs_of_steps(headings: list[Heading]) -> Iterable[list[tuple[str, Heading]]]:
    """The numbered headings under each heading, with their numbers. "Phase 2" and "Step 2" are in different runs."""
    runs: dict[Hashable, list[tuple[str, Heading]]] = defaultdict(list)
    parents: dict[int, int] = {}
    for heading in headings:
        parents = {level: line for level, line in parents.items() if level < heading.level}
        if match := _STEP.match(heading.title):
            runs[heading.level, *parents.values(), match["word"]].append((match["number"], heading))
        parents[heading.level] = heading.line
    return runs.values()


def _key(text: str) -> str:
    """Catalogues write `git:commit` for `git-commit`, and the other way round."""
    return text.lower().replace(":", "-").replace("_", "-")


def _group_of(mention: Mention) -> Hashable | None:
    if mention.layout == "heading":
        return None if mention.before.strip("#*[ ") else tuple(mention.headings[:-1]) or "top"
    return mention.group if mention.is_head else None


def _has_word(text: str, word: str) -> bool:
    start = text.find(word)
    while start >= 0 and not (_WORD_START.match(text, start) and _WORD_END.match(text, start + len(word))):
        start = text.find(word, start + 1)
    return start >= 0


def _counts(line: str) -> Iterator[Claim]:
    for match in (each for pattern in _COUNTS for each in pattern.finditer(line)):
        written = match[0].replace("*", "").removeprefix("/badge/").rstrip("-")
        yield Claim(written, line[: match.start()][-_WORDS_BEFORE:], match["kind"].lower(), float(match["number"]))


def _count_beside_folder(line: str) -> list[Claim]:
    if not (match := _FOLDER_LINE.match(line)):
        return []
    written = " ".join(line[match.start("number") :].partition("(")[0].split())
    return [Claim(written, "", match["kind"], float(match["number"]))]
