"""Parses skills' files. What a file says depends on its bytes alone, so it is cached under their hash."""

import pickle
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

from ..cache import Cache, code_version
from .forking import map_forked, partition_work
from .model import Contract, DeclaredEdge, Field, ProblemKind, Report

Content = TypeVar("Content")
Faults = list[tuple[ProblemKind, int, str]]

_FILES_PER_PROCESS = 200


class SkillFile(NamedTuple):
    """A parsed SKILL.md. The body is the last `body_length` characters of the text."""

    name: str | None = None
    description: str | None = None
    fields: tuple[Field, ...] = ()
    edges: tuple[DeclaredEdge, ...] = ()
    body_length: int = 0
    body_line: int = 1


def read_skill_file(text: str, report: Report) -> SkillFile:
    from .edges import read_edges
    from .markdown.front_matter import flatten, read_document

    name, description, pairs, body, body_line = read_document(text, report)
    return SkillFile(name, description, flatten(pairs), read_edges(pairs, report), len(body), body_line)


def read_contract_file(text: str, report: Report) -> Contract | None:
    from .contracts import read_contract

    return read_contract(text, "", report)


def read_cached(
    reader: Callable[[str, Report], Content], texts: Mapping[str, str]
) -> dict[str, tuple[Content, Faults]]:
    """What the reader makes of each text, and the faults that it reports. Both are keyed by the file's hash."""

    def read(hashes: list[str]) -> dict[str, bytes]:
        return {keys[each]: pickle.dumps(_with_faults(reader, texts[each])) for each in hashes}

    if not texts:
        return {}
    cache, prefix = Cache("files"), f"{code_version()} {reader.__name__} "
    keys = {each: prefix + each[:32] for each in texts}
    saved = cache.get_many(keys.values())
    unread = [each for each, key in keys.items() if key not in saved]
    for fresh in map_forked(read, partition_work(unread, len(unread) // _FILES_PER_PROCESS)):
        cache.put_many(fresh)
        saved |= fresh
    return {each: pickle.loads(saved[key]) for each, key in keys.items()}


def _with_faults(reader: Callable[[str, Report], Any], text: str) -> tuple[Any, Faults]:
    faults: Faults = []
    return reader(text, lambda *fault: faults.append(fault)), faults
