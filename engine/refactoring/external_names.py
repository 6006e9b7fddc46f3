"""Records in a copied set's config the skills, agents and commands that it names and that stayed behind."""

import json
import tomllib
from collections.abc import Container, Iterator
from pathlib import Path

from ..files import replace_file
from ..graph import SkillGraph
from ..references import bare_name
from ..workspace import CONFIG_NAME
from .carrying import Carrier

_HEADING = "# Written by `skilllog select`: what these skills name, and was not selected with them.\n"


def left_behind(graph: SkillGraph, carrier: Carrier, taken: Container[str]) -> set[str]:
    """The names in the copied documents that lead to a part in the library, and to none among the copies."""
    names = set()
    for document in graph.layout.documents.values():
        if carrier.place_of(carrier.files.path(document.root, document.file)):
            facts = graph.scanner.of(document)
            # A plugin's prefix or a category's folder is lost even where the skill was taken.
            names |= {
                bare_name(e.written) for e in facts.referrals if e.target not in taken or _is_qualified(e.written)
            }
            names |= {bare_name(each.written) for each in facts.names if "shortened" in each.cues}
            own = (document.home, f"{document.home}/") if "/" in document.home else ()
            names |= {each for each in own if f"`{each}`" in document.body}
            if document.id in taken and (skill := graph.skills.get(document.id)):
                edges = ((each, graph.resolver.resolve(each.written, skill)) for each in skill.edges)
                names |= {each.written for each, found in edges if found and found[0] not in taken}
    return {name for name in names if "," not in name}


def lost_prefixes(graph: SkillGraph, carrier: Carrier, taken: Container[str]) -> Iterator[str]:
    """A note for each `plugin:name` whose part was copied, since the copies are no plugin."""
    for document in graph.layout.documents.values():
        if place := carrier.place_of(carrier.files.path(document.root, document.file)):
            for each in graph.scanner.of(document).referrals:
                if each.target in taken and ":" in each.written:
                    yield f"{place}:{each.line} names `{each.written}`, whose copy has no plugin's prefix"


def declare_external(out: Path, names: set[str]) -> Iterator[str]:
    """Lists the names under `external`. A config that someone has written or changed gets a note instead."""
    file = out / CONFIG_NAME
    if not names:
        return
    text = file.read_text("utf-8", "replace") if file.is_file() else _config([])
    try:
        known = list(map(str, tomllib.loads(text).get("external", ())))
    except (ValueError, TypeError):
        known = []
    if text == _config(known):
        replace_file(file, _config(sorted(names.union(known))).encode(errors="replace"))
    elif new := sorted(names.difference(known)):
        yield f"{file} does not list under `external` what was not selected: {', '.join(new)}"


def _is_qualified(written: str) -> bool:
    return not {":", "/"}.isdisjoint(bare_name(written))


def _config(names: list[str]) -> str:
    return _HEADING + "external = [\n" + "".join(f"    {json.dumps(e, ensure_ascii=False)},\n" for e in names) + "]\n"
