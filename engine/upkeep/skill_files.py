"""Changes the body or the edges of a SKILL.md, and leaves the rest as it was written."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence

from skilllog.dsl import BadInput

from ..refactoring.edits import split_lines
from ..refactoring.front_matter import as_read, ignore_problem
from ..repository import Skill, read_document, read_edges

_EDGE_KEY = re.compile(
    r"""\s*["']?(depends.?on|specializes|composes.?with|similar.?to|conflicts.?with|prerequisite.?skills)["']?\s*:""",
    re.IGNORECASE,
)
_METADATA = re.compile(r"metadata\s*:\s*(?P<value>[^\s#].*)?", re.IGNORECASE)


def new_skill_file(skill: Skill) -> bytes:
    description = json.dumps(skill.description, ensure_ascii=False)
    text = f"---\nname: {json.dumps(skill.name)}\ndescription: {description}\n---\n{skill.body}"
    return text.encode(errors="replace")


def with_body(data: bytes, skill: Skill) -> bytes:
    head = as_read(split_lines(data)[: skill.body_line - 1])
    return _as_saved(head + "\n" * (head[-1:] not in ("", "\n")) + skill.body, data)


def with_edges(data: bytes, skill: Skill, edges: Mapping[str, Sequence[str]]) -> bytes:
    """Declares exactly these names, by type of edge, under `metadata`. Keys that also list tools are left alone."""
    text = as_read(split_lines(data))
    body = read_document(text, ignore_problem).body
    head = text.removesuffix(body).removesuffix("\n").split("\n") if body != text else ["---", "---"]
    keys = {type_.replace("_", "-"): json.dumps(", ".join(names), ensure_ascii=False) for type_, names in edges.items()}
    front = _with_metadata(list(_without_edges(_in_block_style(head[:-1]))), keys)
    after = "\n".join([*front, head[-1], body])
    read = read_edges(read_document(after, ignore_problem).pairs, ignore_problem)
    if {(e.type, e.written) for e in read if not e.optional} != {(t, name) for t in edges for name in edges[t]}:
        raise BadInput(f"the edges in {skill.file} are written in a way that cannot be changed safely; simplify them")
    return _as_saved(after, data)


def _in_block_style(lines: list[str]) -> Iterator[str]:
    import yaml

    for line in lines:
        value = (match := _METADATA.fullmatch(line)) and match["value"]
        try:
            pairs = yaml.load(value, yaml.BaseLoader) if value and value.startswith("{") else None
        except yaml.YAMLError:
            pairs = None
        if isinstance(pairs, dict):
            yield "metadata:"
            yield from (f"  {json.dumps(key)}: {json.dumps(each, ensure_ascii=False)}" for key, each in pairs.items())
        else:
            yield line


def _without_edges(lines: Iterator[str]) -> Iterator[str]:
    dropping, parent = None, ""
    for line in lines:
        depth = _depth(line)
        if dropping is not None and (depth > dropping or not line.strip() or line.startswith("- ", dropping)):
            continue
        parent = line if line[:1].strip() and not line.startswith("#") else parent
        dropping = depth if _EDGE_KEY.match(line) and (not depth or _METADATA.match(parent)) else None
        if dropping is None:
            yield line


def _with_metadata(lines: list[str], keys: Mapping[str, str]) -> list[str]:
    place = next((number for number, line in enumerate(lines) if _METADATA.match(line)), None)
    if place is None:
        return [*lines, *["metadata:"] * bool(keys), *(f"  {key}: {value}" for key, value in keys.items())]
    depth = next((_depth(line) for line in lines[place + 1 :] if line.strip() and not line.strip().startswith("#")), 0)
    added = [f"{' ' * (depth or 2)}{key}: {value}" for key, value in keys.items()]
    return [*lines[: place + bool(depth or keys)], *added, *lines[place + 1 :]]


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _as_saved(text: str, original: bytes) -> bytes:
    return text.replace("\n", "\r\n" if b"\r\n" in original else "\n").encode("utf-8", "replace")
