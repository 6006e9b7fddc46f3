"""A repository's own habits: how often the names and paths that are written as a missing one is do lead somewhere."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from ..repository.model import Document
from .scanner import ReferenceScanner
from .scanning import Mention

_PREFIX = re.compile(r".*[:/]|[@$]|")

# Each scope that a mention stands in, with a key that it shares with those that are written as it is.
_Keys = list[tuple[str, Hashable]]
_KeysOf = Callable[[Mention], _Keys]


class Peers(NamedTuple):
    """How many distinct names or paths resolve, and how many do not, in a "list", a "passage" or a "document"."""

    scope: str
    found: int
    missed: int


def prefix_habits(scanner: ReferenceScanner) -> Iterator[tuple[str, int, int]]:
    """For each prefix: how many of the repository's mentions that have it resolve, and how many do not."""
    found, missed = Counter[str](), Counter[str]()
    for document in scanner.scanned.values():
        if scanner.layout.copy_of(document):
            continue
        facts = scanner.of(document)
        for counts, names, paths in ((found, facts.referrals, facts.files), (missed, facts.names, facts.paths)):
            # One plain word, such as `/tmp`, could be anything.
            counts.update(name_prefix(each) for each in _distinct(names) if "-" in each or ":" in each)
            counts.update(map(path_prefix, _distinct(paths) if document.kind == "skill" else ()))
    return ((prefix, found[prefix], missed[prefix]) for prefix in missed if prefix)


def copied_links(scanner: ReferenceScanner) -> Iterator[tuple[Document, Mention]]:
    """Each link that leads nowhere, and whose very sentence stands in a document from which it does lead somewhere."""
    facts = [(document, scanner.of(document)) for document in scanner.scanned.values()]
    missed = [(document, each) for document, own in facts for each in own.paths if each.form == "link"]
    written = _distinct(each for _, each in missed)
    working = {(each.written, each.sentence) for _, own in facts for each in own.files if each.written in written}
    return ((document, each) for document, each in missed if (each.written, each.sentence) in working)


@lru_cache(maxsize=2**15)
def name_prefix(written: str) -> str:
    """What a name's writing shares with others: its sign, and its plugin or folder."""
    prefix = _PREFIX.match(written.removesuffix("/SKILL.md").removesuffix("/"))
    return prefix[0] if prefix else ""


def path_prefix(written: str) -> str:
    first, slash, _ = written.removeprefix("./").partition("/")
    return first + slash if slash else ""


def _distinct(mentions: Iterable[Mention]) -> set[str]:
    return {each.written for each in mentions}


def peers_of(found: list[Mention], missed: list[Mention], keys: _KeysOf) -> dict[Mention, list[Peers]]:
    """For each miss that stands beside something that resolves: the counts in each scope where it does."""
    if not (found and missed):
        return {}
    hits: dict[Hashable, set[str]] = defaultdict(set)
    for each in found:
        for key in keys(each):
            hits[key].add(each.written)
    misses: dict[tuple[str, Hashable], list[Mention]] = defaultdict(list)
    for each in missed:
        for key in keys(each):
            if key in hits and each.written not in hits[key]:
                misses[key].append(each)
    peers = defaultdict(list)
    for key, mentions in misses.items():
        counts = Peers(key[0], len(hits[key]), len(_distinct(mentions)))
        for each in mentions:
            peers[each].append(counts)
    return peers


def name_keys(mention: Mention) -> _Keys:
    if mention.form == "word":
        return []
    prefix = name_prefix(mention.written)
    shape = mention.markup, prefix[:1] == "/", ":" in prefix, "/" in prefix[1:], mention.scan.field
    scope, place = _place_of(mention)
    return [(scope, (place, shape)), ("document", prefix)] if prefix else [(scope, (place, shape))]


def path_keys(mention: Mention) -> _Keys:
    if mention.form == "link":
        return [] if mention.written[0] == "#" else [("document", "link")]
    scope, place = _place_of(mention)
    return [(scope, (place, mention.written.removeprefix("./").rpartition("/")[0]))]


def _place_of(mention: Mention) -> tuple[str, Hashable]:
    """The list or column that a mention is an entry of, or else its passage. Headings of one level are a list too."""
    layout = mention.layout
    if layout != "paragraph" and (mention.is_head or (layout == "row" and mention.form in ("item", "slash"))):
        return "list", mention.group or mention.scan.text.count("#", mention.passage, mention.start)
    return "passage", mention.passage
