"""Changes the names and edges in a skill's files. Each change is read back as `check` would read it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from skilllog.dsl import BadInput

from .. import repository
from ..files import YamlEditError, edit_yaml, load_yaml
from ..repository import DeclaredEdge, Skill, edge_type_of, is_generated, split_front_matter
from .edits import Edit, as_read, edited, is_text, split_lines

# An edge as it is declared: its type, and the name that is written.
Declaration = tuple[str, str]

# The end of a list that is written out inside a text, since `metadata` holds only text.
_LIST_END = re.compile(r"""(\[|["'])?\s*+\]\s*+\Z""")


class NameChange(NamedTuple):
    line: int
    old: str
    new: str


def read_back(data: bytes) -> repository.FrontMatter:
    """Parses a SKILL.md's bytes as the reader would, leaving its faults for `check` to report."""
    return repository.read_document(as_read(data), lambda *fault: None)


def edges_in(data: bytes) -> tuple[DeclaredEdge, ...]:
    return repository.read_edges(read_back(data).pairs, lambda *fault: None)


def is_marked_generated(data: bytes) -> bool:
    """Whether a file says that it is generated: at its top, or below its front matter."""
    text = data.decode("utf-8-sig", "replace")
    return is_generated(text) or is_generated(split_front_matter(text)[-1])


def name_edits(
    lines: list[str], names_in: Callable[[bytes], list[str]], changes: Mapping[int, NameChange], file: str
) -> list[Edit]:
    """The edits that replace some of the names that `names_in` reads. `changes` are by a name's position.

    The YAML editor cannot do this. One SKILL.md in sixty is not valid YAML, though clients load it, and a name may lie
    in JSON inside a text, beside a tool of that name. So each place is tried, until the text reads back right.
    """
    data = "".join(lines).encode("utf-8", "surrogateescape")
    wanted = names_in(data) if changes else []
    edits: list[Edit] = []
    for index, change in changes.items():
        wanted[index : index + 1] = [change.new]
        for edit in _possible_edits(lines, change):
            if names_in(edited(data, [*edits, edit], file)) == wanted:
                edits.append(edit)
                break
        else:
            cause = "is written in a way that cannot be changed safely"
            raise BadInput(f"`{change.old}` in {file} {cause}; edit it by hand")
    return edits


def _possible_edits(lines: list[str], change: NameChange) -> Iterator[Edit]:
    """An edit for each place, from the name's line on, where it stands as a whole word."""
    word = re.compile(rf"(?<![\w-]){re.escape(change.old)}(?![\w-])")
    for number, text in enumerate(lines[change.line - 1 :], change.line):
        for match in word.finditer(text):
            yield Edit(number, match.start(), change.old, change.new)


def edge_edits(skill: Skill, data: bytes, new_name: Callable[[DeclaredEdge], str | None]) -> list[Edit]:
    """The edits that give a new name to each edge that has one."""
    changes = {}
    for index, edge in enumerate(skill.edges):
        if new := new_name(edge):
            changes[index] = NameChange(edge.line, edge.written, new)
    head = split_lines(data)[: skill.body_line - 1]
    return name_edits(head, lambda after: [each.written for each in edges_in(after)], changes, skill.file)


def with_edges(data: bytes, added: Iterable[Declaration], removed: Iterable[Declaration] = ()) -> bytes:
    """A SKILL.md with more or fewer edges, and no other change. Raises YamlEditError."""
    if not is_text(data):
        raise YamlEditError("it is not UTF-8 text")
    opening, text, closing, body = split_front_matter(data.decode())
    if not opening:
        raise YamlEditError("it has no front matter between `---` lines")
    front, wanted = load_yaml(text), Counter[Declaration](each[:2] for each in edges_in(data))
    for edge in removed:
        _remove_edge(front, *edge)
        wanted[edge] -= 1
    for edge in added:
        _add_edge(front, *edge)
        wanted[edge] += 1
    after = (opening + edit_yaml(text, front) + closing + body).encode()
    if Counter(each[:2] for each in edges_in(after)) != wanted:
        raise YamlEditError("its edges are written in a way that cannot be changed safely")
    return after


def _edge_keys(front: dict[Any, Any]) -> list[tuple[dict[Any, Any], str]]:
    """Each key that lists only skills, with the mapping that holds it."""
    mappings = [each for each in (front, front.get(_metadata_key(front))) if isinstance(each, dict)]
    return [(mapping, key) for mapping in mappings for key in mapping if edge_type_of(str(key))]


def _metadata_key(front: dict[Any, Any]) -> str:
    return next((key for key in map(str, front) if key.lower() == "metadata"), "metadata")


def _add_edge(front: dict[Any, Any], edge_type: str, name: str) -> None:
    """Adds to the type's key, or else makes one beside the other edges, or else under `metadata`."""
    keys = _edge_keys(front)
    for mapping, key in keys:
        if edge_type_of(key) == edge_type:
            mapping[key] = _extended(mapping[key], name)
            return
    new_key = edge_type if any("_" in key for _, key in keys) else edge_type.replace("_", "-")
    if keys:
        mapping, model = keys[0]
        mapping[new_key] = [name] if isinstance(mapping[model], list) else name
    elif isinstance(metadata := front.get(_metadata_key(front)) or {}, dict):
        front[_metadata_key(front)] = metadata | {new_key: name}
    else:
        raise YamlEditError("its `metadata` is not a mapping")


def _extended(names: Any, name: str) -> Any:
    if isinstance(names, list):
        return [*names, name]
    if not isinstance(names, str | None):
        raise YamlEditError("it gives such edges as neither a text nor a list")
    if not names or not names.strip():
        return name
    if end := _LIST_END.search(names):
        quote, position = end[1] or "", end.start() + len(end[1] or "")
        return names[:position] + (name if quote == "[" else f", {quote}{name}{quote}") + names[position:]
    return f"{names.rstrip()}, {name}{names[len(names.rstrip()) :]}"


def _remove_edge(front: dict[Any, Any], edge_type: str, name: str) -> None:
    item = rf"""["']?{re.escape(name)}["']?"""
    for mapping, key in _edge_keys(front):
        names = kept = mapping[key]
        if isinstance(names, list):
            listed = [each.get("skill") or each.get("name") if isinstance(each, dict) else each for each in names]
            kept = [each for place, each in enumerate(names) if name not in listed or place != listed.index(name)]
        elif isinstance(names, str):
            kept = re.sub(rf",\s*{item}(?=\s*(?:[,\]]|$))|(?:^|(?<=\[)){item}\s*(?:,\s*|$|(?=\]))", "", names, count=1)
        if edge_type_of(key) == edge_type and kept != names:
            mapping[key] = kept
            if not kept:
                del mapping[key]
            if not mapping:
                front.pop(_metadata_key(front), None)
            return
