"""Reads a library's test requests: each skill's `evals/evals.json`, or lines of `{"query", "skill"}`."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from skilllog.dsl import BadInput

from ..files.text_files import parse_fault, read_text
from ..graph import SkillGraph
from ..repository import Skill

_MAX_MEBIBYTES = 64
_QUERY_KEYS = ("query", "prompt", "question")
_SKILL_KEYS = ("skill", "expected_skill")
_LIST_KEYS = ("evals", "cases")


class RoutingCase(NamedTuple):
    """A request that `skill` should get or, without `should_match`, should not. With no skill, none should."""

    query: str
    skill: str | None
    should_match: bool
    origin: str


def own_cases(graph: SkillGraph, skills: Sequence[Skill], notes: list[str]) -> Iterator[RoutingCase]:
    """The cases that these skills bring."""
    for skill in skills:
        folder = skill.root / skill.path
        for file in (*_named(folder, "evals", "evals.json"), *_named(folder, "evals.json")):
            name = file.relative_to(skill.root).as_posix()
            if any(Path(os.path.realpath(file)).is_relative_to(each.resolve()) for each in (folder, *graph.roots)):
                yield from _cases(graph, file, name, skill, notes)
            else:
                notes.append(f"{name} is a link that leaves the library, and was not read")


def file_cases(graph: SkillGraph, file: Path, notes: list[str]) -> Iterator[RoutingCase]:
    """The cases in a file. Those that name no skill are about the one whose folder holds it."""
    real = Path(os.path.realpath(file))
    folders = {(skill.root / skill.path).resolve(): skill for skill in graph.skills.values()}
    owner = next((folders[folder] for folder in real.parents if folder in folders), None)
    return _cases(graph, file, str(file), owner, notes)


def _named(folder: Path, *steps: str) -> list[Path]:
    """What lies at these steps below a folder, in any letter case."""
    try:
        found = sorted(each for each in folder.iterdir() if each.name.lower() == steps[0])
    except OSError:
        return []
    return [file for each in found for file in _named(each, *steps[1:])] if steps[1:] else found


def _cases(graph: SkillGraph, file: Path, name: str, owner: Skill | None, notes: list[str]) -> Iterator[RoutingCase]:
    about, records = _records(read_text(file, name, _MAX_MEBIBYTES), name)
    if not records:
        notes.append(f"{name} holds no request")
    for origin, record in records:
        try:
            yield _case(graph, record, owner, about, origin)
        except BadInput as fault:
            raise BadInput(f"{origin}: {fault}") from None


def _records(text: str, name: str) -> tuple[object, list[tuple[str, object]]]:
    """The skill that the whole file is about, if it says, and each record with its place."""
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    try:
        whole = json.loads(text)
    except (ValueError, RecursionError) as fault:
        if name.lower().endswith(".json") and getattr(fault, "msg", "") != "Extra data":
            raise BadInput(f"{name} is not JSON: {parse_fault(fault)}") from None
        return None, [(f"{name}:{number}", _parsed(line, f"{name}:{number}")) for number, line in lines]
    header = _by_key(whole) if isinstance(whole, dict) else {}
    if any(key in header for key in _QUERY_KEYS):
        return None, [(f"{name}:{lines[0][0]}", whole)]
    listed: object = next((header[key] for key in _LIST_KEYS if key in header), [] if whole == {} else whole)
    if not isinstance(listed, list):
        raise BadInput(f"{name} is neither a list of requests nor has one under `evals`")
    return header.get("skill_name"), [(f"{name}, request {number}", each) for number, each in enumerate(listed, 1)]


def _parsed(line: str, origin: str) -> object:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        raise BadInput(f"{origin}: the line is not JSON") from None


def _case(graph: SkillGraph, written: object, owner: Skill | None, about: object, origin: str) -> RoutingCase:
    record = _by_key(written) if isinstance(written, dict) else {}
    query = next((record[key] for key in _QUERY_KEYS if key in record), None)
    if not isinstance(query, str) or not query.strip():
        raise BadInput("a request is an object with text under `query` or `prompt`")
    if not isinstance(should_match := record.get("should_trigger", True), bool):
        raise BadInput("`should_trigger` must be true or false")
    subject = owner.id if owner else None if about is None else _skill_id(graph, about, None)
    if not (key := next((key for key in _SKILL_KEYS if key in record), None)):
        if subject is None:
            raise BadInput("name the right skill under `skill`, or give null where none should fit")
        return RoutingCase(query, subject, should_match, origin)
    if record[key] is None:
        return RoutingCase(query, subject, False, origin)
    named = _skill_id(graph, record[key], owner)
    # A skill's own file may say that a request is not for it, but for a sibling.
    return RoutingCase(query, named, should_match or subject not in (None, named), origin)


def _skill_id(graph: SkillGraph, name: object, owner: Skill | None) -> str:
    if not isinstance(name, str):
        raise BadInput("a skill's name must be text")
    if owner and name.strip() == owner.name:
        return owner.id
    near = graph.resolver.resolve(name, owner)
    return near[0] if len(near) == 1 else graph.find(name).id


def _by_key(record: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in record.items()}
