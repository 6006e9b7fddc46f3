"""Runs a reader over files. What a file says depends on its bytes alone, so it is cached under their hash."""

import pickle
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from ...files.cache import Cache, code_version
from ..contents import Contents
from ..files import File, read_text
from ..forking import map_forked, partition_work
from ..model import Problem, ProblemKind, Report

Content = TypeVar("Content")
Faults = list[tuple[ProblemKind, int, str]]

_FILES_PER_PROCESS = 200


def read_files(
    reader: Callable[[str, Report], Content],
    files: Iterable[File],
    contents: Contents,
    problems: list[Problem],
    *,
    report_mark: bool = False,
) -> dict[File, tuple[str, Content]]:
    """The text of each file that has one, and what the reader makes of it."""
    texts = {}
    for file in files:
        if (text := read_text(file, contents.read, file.reporter(problems), report_mark=report_mark)) is not None:
            texts[file] = text
    parsed = _read_cached(reader, {contents.hash_of(file.real_path): text for file, text in texts.items()})
    found = {}
    for file, text in texts.items():
        content, faults = parsed[contents.hash_of(file.real_path)]
        problems += [Problem(kind, file.root, file.path, line, message) for kind, line, message in faults]
        found[file] = text, content
    return found


def _read_cached(
    reader: Callable[[str, Report], Content], texts: Mapping[str, str]
) -> dict[str, tuple[Content, Faults]]:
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
