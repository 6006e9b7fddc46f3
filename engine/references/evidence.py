"""What a repository shows about each name and path that leads nowhere. How much that weighs is for the rules to say."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from difflib import get_close_matches
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from ..files.forking import partition_work
from ..repository.model import Document
from ..repository.paths import below, folder_of, join, lineage
from .forms import EXACT_FORMS, kind_named
from .guesses import Guess
from .habits import Peers, name_keys, name_prefix, path_keys, path_prefix, peers_of
from .history import GitHistory, Removal
from .names import is_under_skills, name_in
from .path_guesses import PathGuesser
from .resolver import is_markdown, link_path, split_anchor
from .scanner import DocumentFacts, ReferenceScanner
from .scanning import Mention, Scan, anchor_of

_PLACEHOLDER = re.compile(r"[{}<>$*\[\]|\u2026]|\.\.\.|\b(?:N{3,}|X{3,}|YYYY)|xxx|path/to/")
_MADE_UP = re.compile(r"\b(?:foo|my|your|some|other|(?:skill|agent|command|plugin|file)[-_]?name)\b|^name$")
_PLACEHOLDER_NEXT = re.compile(r"[-_.:/]?\{|[-_.:/](?:[<$\[]|\*(?!\*))")
# What follows an entry of a list or a column, and not the first word of a sentence.
_ENTRY_END = re.compile(r"\**+\s*+(?:$|[^\w\s]|(?:and|or)\s)")
_LINE_FRAGMENT = re.compile(r"L\d++(?:-L?\d++)?|top|readme|:~:.*+|")
_HEADING = re.compile(r"^#{1,6} ++(.+)", re.MULTILINE)
_NOT_ALPHANUMERIC = re.compile(r"[\W_]")
_ALPHANUMERIC = re.compile(r"[^\W_]")
_MIN_ANCHOR_SIMILARITY = 0.75
_MAX_ANCHORS_COMPARED = 300
_REACH = 120
_CHARACTERS_PER_PROCESS = 300_000


class Miss(NamedTuple):
    """A mention that leads nowhere, with the evidence on it. `written` is what a finding quotes.

    `prefix` is what it shares with others all over the repository, such as `/`, `kit:` or `references/`.
    """

    written: str
    form: str
    mention: Mention
    surroundings: tuple[str, str, str]
    traits: Set[str]
    guess: Guess | None
    removal: Removal | None = None
    peers: Sequence[Peers] = ()
    prefix: str = ""


class Misses(NamedTuple):
    names: list[Miss]
    paths: list[Miss]
    anchors: list[Miss]


class Evidence:
    def __init__(self, scanner: ReferenceScanner) -> None:
        self._scanner, self._layout = scanner, scanner.layout
        self._misses: dict[str, Misses] = {}
        self._traits_of_name = cache(lambda written: frozenset(scanner.names.traits(written)))
        self._is_near_a_name = cache(scanner.names.is_near)
        self._scan_at = cache(self._scan_file)

    def of(self, document: Document) -> Misses:
        if document.id not in self._misses:
            facts = self._scanner.of(document)
            found = self._names(document, facts), self._paths(document, facts), self._anchors(document, facts)
            self._misses[document.id] = Misses(*map(list, found))
        return self._misses[document.id]

    def gather_all(self) -> None:
        """Does for every document what `of` would, on several cores where that pays."""

        def gather(share: list[Document]) -> tuple[dict[str, Misses], dict[str, DocumentFacts]]:
            return {each.id: self.of(each) for each in share}, {each.id: scanner.of(each) for each in share}

        scanner, layout = self._scanner, self._layout
        if not (waiting := [each for each in scanner.scanned.values() if each.id not in self._misses]):
            return
        scanner.scan_all()
        size = sum(len(each.body) for each in waiting)
        for misses, facts in layout.map_forked(gather, partition_work(waiting, size // _CHARACTERS_PER_PROCESS)):
            self._misses |= misses
            scanner.resolved |= facts

    @cached_property
    def histories(self) -> dict[Path, GitHistory]:
        return {root: GitHistory(tree) for root, tree in self._layout.trees.items()}

    def removals(self) -> Iterator[tuple[Document, Miss, Removal, str]]:
        """Each miss that once led somewhere, with the widest thing that went, and the age of its own words.

        They are "older" than the removal or "newer", or stand in a "new_file".
        """
        for root, history in self.histories.items():
            tree, documents = self._layout.trees[root], (e for e in self._scanner.scanned.values() if e.root == root)
            stale = [
                (document, miss, miss.removal, (miss.removal.commit, tree.from_top(document.file)))
                for document in documents
                for miss in (*self.of(document).names, *self.of(document).paths)
                if miss.removal
            ]
            texts = history.texts_before({key for *_, key in stale}) if stale else {}
            for document, miss, removal, key in stale:
                text, start, end = miss.mention.scan.text, miss.mention.start, miss.mention.end
                # A sentence that the removal rewrote may now tell of it, so the words before it count too.
                words = text[max(start - _REACH // 4, 0) : end].rpartition("\n")[2]
                age = "new_file" if key not in texts else "older" if words in texts[key] else "newer"
                yield document, miss, history.widest(removal) if miss.mention.target else removal, age

    def _names(self, document: Document, facts: DocumentFacts) -> Iterator[Miss]:
        history, names = self.histories[document.root], self._scanner.names
        shorthand = [each for each in facts.names if "fits_otherwise" in self._traits_of_name(each.written)]
        all_peers = peers_of([*facts.referrals, *shorthand], facts.names, name_keys)
        for each in facts.names:
            name, form, peers = name_in(each.written), each.form, all_peers.get(each, ())
            traits = self._traits_of_name(each.written)
            if each.markup == "link_text" or not (name.islower() or form in EXACT_FORMS):
                continue
            if form == "path" and traits.isdisjoint(("known_prefix", "fits_otherwise")):  # such as `and/or`
                continue
            removal = history.of_name(name, is_invoked=form == "slash")
            if removal or peers or self._may_be_part(each, name, traits):
                guess = None if each.candidates else names.guess(each.written, document, form)
                traits = traits.union(_traits_of(each), _traits_of_name(each))
                if _MADE_UP.search(name) and not removal:
                    traits |= {"placeholder"}
                prefix = name_prefix(each.written)
                yield Miss(each.written, form, each, _surroundings(each), traits, guess, removal, peers, prefix)

    def _may_be_part(self, mention: Mention, name: str, traits: Set[str]) -> bool:
        """Whether anything speaks for a name being a part's. Most are keys, values and tools, and would swamp rules."""
        if mention.form == "word":
            return bool(mention.scan.field)
        if mention.form in (*EXACT_FORMS, "phrase", "agent", "path") or "not_shipped" in traits:
            return True
        if mention.form == "slash":
            return "compound" in traits or ":" in name
        if mention.form == "plugin":
            return "other_prefix" not in traits or "fits_otherwise" in traits
        return self._is_near_a_name(name) or (mention.form != "code" and is_under_skills(mention))

    def _paths(self, document: Document, facts: DocumentFacts) -> Iterator[Miss]:
        tree, history = self._layout.trees[document.root], self.histories[document.root]
        folder, home = tree.from_top(document.path), tree.from_top(document.home)
        guesser = self._guessers[document.root]
        all_peers = peers_of(facts.files, facts.paths, path_keys)
        above = list(dict.fromkeys([folder, home, *lineage(folder)]))
        for each in (each for each in facts.paths if each.markup != "link_text"):
            is_link, peers = each.form == "link", all_peers.get(each, ())
            anchor, path = split_anchor(link_path(each.written) if is_link else each.written.removeprefix("@"))
            is_text = each.form in ("path", "command") and not anchor
            start = folder if is_text or (is_link and not anchor and path[0] != "/") else _start_of(each.target, path)
            path = path.lstrip("/")
            # A path in a text may have started at the skill's folder, or at any above it.
            starts = above if is_text and "/" in path else [start]
            removal = history.of_path_from(starts, path)
            if is_text and document.kind == "guide" and not (removal or peers):
                continue
            if is_text and "/" not in path:
                # A bare name is most often one of the user's files, so only another letter case is a guess.
                spelling = guesser.spelling(folder, path) if path.lower().endswith(".md") else None
                guess = Guess(spelling, "case") if spelling and spelling not in each.sentence else None
                if not (guess or removal):
                    continue
            else:
                now = history.successor(removal.path) if removal else None
                origin = _start_of(removal.path, path) if removal and now and is_text and path[0] != "." else start
                guess = guesser.guess(origin, home, path, each.written, is_link=is_link and not anchor, now=now)
            traits = {*_traits_of(each), *self._traits_of_path(document, each, start, path)}
            if anchor:
                traits.add(f"{anchor}_folder")
            if _MADE_UP.search(path) and not (removal or guess):
                traits.add("placeholder")
            if guess and guess.typo_kind == "case":
                removal = None
            if removal and below(removal.path, home) and document.kind in ("skill", "bundled"):
                traits.add("was_own")
            # What follows a skill's own variable is quoted alone, as baselines have it.
            written = path if anchor == "skill" else each.written
            yield Miss(
                written, each.form, each, _surroundings(each), traits, guess, removal, peers, path_prefix(written)
            )

    def _traits_of_path(self, document: Document, mention: Mention, start: str, path: str) -> Iterator[str]:
        tree = self._layout.trees[document.root]
        target, home = mention.target, tree.from_top(document.home)
        if _PLACEHOLDER.search(path) or path[0] == "~":
            yield "placeholder"
        if below(target, "..") is not None:
            yield "outside"
            return
        if any(tree.ignore_rules.ignores(each) for each in {target, join(home, path)} if below(each, "..") is None):
            yield "ignored"
        if "/" in path and any(tree.has(each, folder_of(path)) for each in (start, home)):
            yield "folder_exists"
        if mention.form == "link":
            # Git keeps no empty folder, but for a submodule that was not fetched.
            nearest = next(each for each in lineage(target) if tree.has(".", each))
            if not tree.folders.names_in(tree.on_disk(nearest)):
                yield "unfetched"
        inner = below(target, home)
        for twin in self._twins(document):
            is_named = any(each.written == mention.written for each in self._scanner.of(twin).files)
            if is_named or (inner and twin.kind == "skill" and tree.has(tree.from_top(twin.home), inner)):
                yield "twin_has"

    def _twins(self, document: Document) -> list[Document]:
        """The other parts with the name and kind of a document's own. It may be built from one, or laid over it."""
        if not (owner := self._layout.documents.get(document.owner)) or not owner.name:
            return []
        others = (self._layout.documents.get(each.id) for each in self._scanner.names.named(owner.name))
        return [e for e in others if e and e.id != owner.id and (e.kind, e.root) == (owner.kind, owner.root)]

    def _anchors(self, document: Document, facts: DocumentFacts) -> Iterator[Miss]:
        links = [each for each in facts.files if each.form == "link" and "#" in each.written]
        judged = []
        for each in links:
            fragment = unquote(each.written.partition("#")[2]).removeprefix("user-content-")
            if not _LINE_FRAGMENT.fullmatch(fragment) and (scan := self._scan_of(document, each)):
                is_there = fragment.lower() in scan.anchors or anchor_of(fragment) in scan.anchors
                judged.append((each, fragment, scan, is_there and " " not in fragment))
        counts = Counter(is_there for _, is_there in {(each[0].written, each[3]) for each in judged})
        peers = (Peers("document", counts[True], counts[False]),)
        for each, fragment, scan, is_there in judged:
            # A link with no word for its text is the mark that a site puts beside a heading.
            if not is_there and _ALPHANUMERIC.search(each.label):
                traits = {*_traits_of(each), *(["placeholder"] if _PLACEHOLDER.search(fragment) else [])}
                if any(fragment.lower() in other.anchors for other in self._twin_scans(document, each.target)):
                    traits.add("twin_has")
                if fragment.lower() in _lines_like_headings(scan.text):
                    traits.add("fenced_heading")
                guess = _near_anchor(fragment, scan.anchors)
                meant = guess and guess._replace(name=f"{each.written.partition('#')[0]}#{guess.name}")
                yield Miss(each.written, "link", each, _surroundings(each), traits, meant, None, peers)

    def _twin_scans(self, document: Document, target: str) -> Iterator[Scan]:
        tree = self._layout.trees[document.root]
        if inner := below(target, tree.from_top(document.home)):
            paths = (join(tree.from_top(twin.home), inner) for twin in self._twins(document))
            yield from filter(None, (self._scan_at(document.root, path) for path in paths))

    def _scan_of(self, document: Document, link: Mention) -> Scan | None:
        return link.scan if link.written[0] == "#" else self._scan_at(document.root, link.target)

    def _scan_file(self, root: Path, path: str) -> Scan | None:
        """The scan of a Markdown file."""
        components = self._layout.components[root]
        if known := components.documents.get(path):
            return self._scanner.scan(known) if known.body else None
        text = is_markdown(path) and self._layout.text_of(root, components.tree.from_root(path))
        return self._scanner.scan_text(text) if text else None

    @cached_property
    def _guessers(self) -> dict[Path, PathGuesser]:
        return {root: PathGuesser(tree, self._layout.copies[root]) for root, tree in self._layout.trees.items()}


def _surroundings(mention: Mention) -> tuple[str, str, str]:
    """The sentence before it and after it, and the titles that it stands under."""
    tag = mention.tag
    titles = tag and f"<{tag}>", mention.heading, mention.lead[-_REACH:]
    return mention.before[-_REACH:], mention.after[:_REACH], " > ".join(filter(None, titles))


def _traits_of(mention: Mention) -> Iterator[str]:
    if mention.markup:
        yield mention.markup
    if mention.scan.field:
        yield mention.scan.field
    if mention.markup == "code" and mention.marked.strip("` ").partition("#")[0] != mention.written:
        yield "in_command"
    elif mention.is_head and _ENTRY_END.match(mention.after):
        yield "entry"
    if mention.form != "link" and _PLACEHOLDER_NEXT.match(mention.scan.text, mention.end):
        yield "placeholder"


def _traits_of_name(mention: Mention) -> Iterator[str]:
    if mention.form == "slash" and mention.is_head:  # it may have its arguments
        yield "entry"
    if (mention.form == "item" or mention.is_head) and is_under_skills(mention):
        yield "under_skills"
    if kind := {"phrase": "skill", "agent": "agent"}.get(mention.form) or kind_named(mention.scan.text, mention.end):
        yield f"called_{kind}"


def _start_of(target: str, path: str) -> str:
    """The folder from which a path led to its target."""
    rest = posixpath.normpath(path.lstrip("/"))
    return (target.removesuffix(rest).rstrip("/") or ".") if f"/{target}".endswith(f"/{rest}") else folder_of(target)


@lru_cache(maxsize=16)
def _lines_like_headings(text: str) -> set[str]:
    """The anchors that a text would have if its blocks of code were Markdown too."""
    return set(map(anchor_of, _HEADING.findall(text)))


def _near_anchor(fragment: str, anchors: set[str]) -> Guess | None:
    letters = _NOT_ALPHANUMERIC.sub("", fragment.lower())
    same = [each for each in anchors if _NOT_ALPHANUMERIC.sub("", each) == letters]
    if len(same) == 1:
        return Guess(same[0], "punctuation")
    near = get_close_matches(fragment.lower(), sorted(anchors)[:_MAX_ANCHORS_COMPARED], 1, _MIN_ANCHOR_SIMILARITY)
    longer = [each for each in anchors if each.startswith(f"{fragment.lower()}-")]
    return Guess((longer if len(longer) == 1 else near)[0], "resemblance") if near or len(longer) == 1 else None
