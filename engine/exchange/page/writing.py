"""Joins the page's template, style, script and data.

The library's text is only in the data, which the script shows as text. The page's policy lets nothing else run or load.
"""

import json
from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from importlib.resources import files
from string import Template

from ...check import Finding
from ...printing import printable
from ...views import LibraryMap, MapGroup, map_of
from ...workspace import Session


def as_html(session: Session, findings: Iterable[Finding]) -> str:
    map_, documents = map_of(session), session.graph.layout.documents
    found = map_.findings_by_part(findings)
    nodes = [
        {
            "id": node.id,
            "kind": node.kind,
            "name": printable(node.id if node.is_copy else node.name),
            "description": printable(node.description, keep="\n"),
            "files": [printable(file) for file in (node.file, *node.files)],
            # A config's text may hold secrets, and the page is made to be shared.
            "text": _shown(documents[node.id].body) if node.is_runnable_original and node.id in documents else "",
            "inDegree": map_.in_degree(node.id),
            "findings": [(each.severity, printable(each.message), each.rule) for each in found.get(node.id, ())],
        }
        for node in map_.nodes.values()
    ]
    edges = [
        (e.source, e.type, e.target, e.basis, e.basis.is_in_text, printable(e.origin), printable(e.sentence))
        for e in map_.edges
    ]
    data = json.dumps({"nodes": nodes, "edges": edges, "top": _group(map_, map_.top)}, separators=(",", ":"))
    template, style, script = (
        files(__package__).joinpath(f"map.{suffix}").read_text(encoding="utf-8") for suffix in ("html", "css", "js")
    )
    hashes = {"style_hash": _hash(style), "script_hash": _hash(script)}
    return Template(template).substitute(hashes, style=style, script=script, data=data.replace("<", "\\u003c"))


def _group(map_: LibraryMap, group: MapGroup) -> dict[str, object]:
    return {
        "name": printable(group.name),
        "members": map_.ranked(group.members),
        "hubs": map_.hubs(group.members),
        "orphans": map_.orphans(group.members),
        "groups": [_group(map_, each) for each in group.groups],
        "links": [(*ends, count) for ends, count in sorted(map_.links_between(group.groups).items())],
    }


def _shown(body: str) -> str:
    return printable(body.replace("\r\n", "\n").strip("\n"), keep="\n\t")


def _hash(source: str) -> str:
    return b64encode(sha256(source.encode()).digest()).decode()
