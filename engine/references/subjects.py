"""Gathers a part's mentions by what they are about, since all mentions of one thing are judged together."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..repository.model import Document
from ..repository.path_patterns import is_data_file
from .features import letter_runs, path_features, rounded
from .scanner import ReferenceScanner
from .scanning import Mention

_STEP_FILE = re.compile(r"/(?:step|phase|stage|workflow)s?[/-]")
# A text that names one thing more often than this has long since said what it is.
_MAX_MENTIONS = 12
_SHORT_TEXT = 1000


class Place(NamedTuple):
    document: Document
    mention: Mention


class Subject(NamedTuple):
    """What a part says of one thing: another skill for an "edge", a "file", or a "reference" that leads nowhere.

    `features` are those of all its mentions together.
    """

    kind: str
    source: str
    target: str
    places: list[Place]
    features: set[str]


def instructions(scanner: ReferenceScanner) -> dict[str, list[Document]]:
    """For each skill, agent and command: its own file, then the steps that it bundles."""
    documents = scanner.scanned.values()
    found = {each.owner: [each] for each in documents if each.kind in ("skill", "agent", "command")}
    for each in documents:
        if each.kind == "bundled" and each.owner in found and _STEP_FILE.search(each.file.removeprefix(each.home)):
            found[each.owner].append(each)
    return found


def named_skills(scanner: ReferenceScanner, documents: Sequence[Document]) -> Iterator[Subject]:
    """The other skills that a part's instructions name."""
    main = documents[0]
    places = (Place(one, each) for one in documents for each in scanner.skills_named(one))
    # A link with no text says nothing.
    named = _by_target(
        (each.mention.target, each) for each in places if each.mention.form != "link" or each.mention.label
    )
    own_words = letter_runs(main.name)
    for target, said in named.items():
        skill = scanner.resolver.skill(target)
        words = letter_runs(skill.name)
        features = {*_of_all(said, main), f"skills_named {rounded(len(named))}"}
        features.update(f"source_name {word}" for word in own_words)
        features.update(f"target_name {word}" for word in words)
        features.add(f"shared_words {len({*own_words} & {*words})}")
        features.add(f"name_length {min(len(words), 2)}")
        features.add(f"named_back {bool(main.name) and main.name in skill.body + (skill.description or '')}")
        yield Subject("edge", main.owner, target, said, features)


def named_files(scanner: ReferenceScanner, documents: Sequence[Document]) -> Iterator[Subject]:
    """The documents and data files that a part's instructions name, less those that it bundles itself."""
    main = documents[0]
    paths = (Place(one, each) for one in documents for scan in scanner.scans(one) for each in scan.paths)
    named = _by_target((each.mention.written, each) for each in paths if is_data_file(each.mention.written))
    present = {each.written: each.target for one in documents if named for each in scanner.of(one).files}
    home = scanner.layout.trees[main.root].from_top(main.home)
    tools = " ".join(field.value for field in main.fields if field.key in ("allowed-tools", "tools"))
    may_write = "unsaid" if not tools else "Write" in tools or "Edit" in tools
    own_words = set(letter_runs(main.name))
    for written, places in named.items():
        if main.kind in ("skill", "bundled") and present.get(written, "").startswith(f"{home}/"):
            continue
        features = {*_of_all(places, main), *path_features(written), f"files_named {rounded(len(named))}"}
        features |= {f"in_repository {written in present}", f"may_write {may_write}"}
        features.add(f"like_own_name {not own_words.isdisjoint(letter_runs(written.rpartition('.')[0]))}")
        features.update(f"source_name {word}" for word in own_words)
        yield Subject("file", main.owner, written, places, features)


def unresolved(scanner: ReferenceScanner, documents: Sequence[Document]) -> Iterator[Subject]:
    """The names and paths that lead nowhere in one document."""
    document, facts = documents[0], scanner.of(documents[0])
    named = _by_target((each.written, Place(document, each)) for each in (*facts.names, *facts.paths))
    return (Subject("reference", document.id, written, places, set()) for written, places in named.items())


def _by_target(places: Iterable[tuple[str, Place]]) -> dict[str, list[Place]]:
    """One place for each line, since a link and its text are one name twice."""
    found: dict[str, dict[tuple[str, int], Place]] = defaultdict(dict)
    for target, place in places:
        if len(found[target]) < _MAX_MENTIONS:
            found[target].setdefault((place.document.id, place.mention.line), place)
    return {target: list(by_line.values()) for target, by_line in found.items()}


def _of_all(places: list[Place], main: Document) -> set[str]:
    found = {"always", f"mentions {rounded(len(places))}", *(f"some_in {each.mention.layout}" for each in places)}
    return found | {f"source_kind {main.kind}", f"source_length {rounded(len(main.body) // _SHORT_TEXT)}"}
