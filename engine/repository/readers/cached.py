"""Runs a reader over files. What a file says depends on its bytes alone, so it is cached under their hash."""

import pickle
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from ...files.cache import cached_map
from ..contents import Contents
from ..files import File, read_text
from ..model import Problem, ProblemKind, Report

Content = TypeVar("Content")
Faults = list[tuple[ProblemKind, int, str]]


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
    parsed = cached_map(reader.__name__, lambda text: pickle.dumps(_with_faults(reader, text)), texts.values())
    found = {}
    for file, text in texts.items():
        content, faults = pickle.loads(parsed[text])
        problems += [Problem(kind, file.root, file.path, line, message) for kind, line, message in faults]
        found[file] = text, content
    return found


def _with_faults(reader: Callable[[str, Report], Any], text: str) -> tuple[Any, Faults]:
    faults: Faults = []
    return reader(text, lambda *fault: faults.append(fault)), faults
