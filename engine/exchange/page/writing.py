"""Joins the page's template, style, script and data.

The library's text is only in the data, which the script shows as text. The page's policy lets nothing else run or load.
"""

import json
from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping, Sequence
from hashlib import sha256
from importlib.resources import files
from string import Template

from skilllog.dsl import BadInput

from ...check import Finding
from ...printing import printable, to_data
from ...views import FLOW_LEGEND, Box, Flow, Layout, LibraryMap, Step, flow_of, map_of
from ...workspace import Session

_FLOW_COLUMNS = 150
_MAX_PLANS = 200


def as_html(
    session: Session,
    findings: Iterable[Finding],
    steps_to: Callable[[str], Sequence[Step]],
    diff: Mapping[str, object] | None = None,
) -> str:
    """The page. `steps_to` plans the way to a file, and `diff` is what has changed since a commit."""
    map_, documents = map_of(session), session.graph.layout.documents
    found = map_.findings_by_part(findings)
    nodes = [
        {
            "id": node.id,
            "kind": node.kind,
            "name": map_.name_of(node.id),
            "description": node.description or "",
            "files": [node.file, *map_.files[node.id]],
            # A config's text may hold secrets, and the page is made to be shared.
            "text": documents[node.id].body.strip("\r\n") if node.id in map_.runnable and node.id in documents else "",
            "isRunnable": node.id in map_.runnable,
            "findings": [(each.severity, each.message, each.rule) for each in found.get(node.id, ())],
        }
        for node in map_.nodes.values()
    ]
    edges = [(e.source, e.type, e.target, e.basis, e.origin, e.sentence) for e in map_.edges]
    flow = _flow(map_, flow_of(session), steps_to)
    data = _printable({"nodes": nodes, "edges": edges, "top": to_data(map_.top), "flow": flow, "diff": diff})
    template, style, script = (
        files(__package__).joinpath(f"map.{suffix}").read_text(encoding="utf-8") for suffix in ("html", "css", "js")
    )
    hashes = {"style_hash": _hash(style), "script_hash": _hash(script)}
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return Template(template).substitute(hashes, style=style, script=script, data=text)


def _flow(map_: LibraryMap, flow: Flow, steps_to: Callable[[str], Sequence[Step]]) -> dict[str, object]:
    """The whole flow, and the plan for each file that a skill makes after others have run."""
    waiting = sorted({each.consumer for each in flow.handoffs if each.is_needed})
    goals = [made for skill in waiting for made in flow.outputs.get(skill, ()) if "." in made][:_MAX_PLANS]
    plans = {goal: flow.with_plan(steps) for goal in sorted(goals) if (steps := steps_to(goal))}
    return {
        "legend": FLOW_LEGEND,
        "whole": _picture(map_, flow),
        "handoffs": to_data(flow.handoffs),
        "plans": [{"goal": goal, **_picture(map_, each.among(each.steps))} for goal, each in plans.items()],
    }


def _picture(map_: LibraryMap, flow: Flow) -> dict[str, object]:
    """A layout, in the cells of a terminal."""
    try:
        layout = Layout.fitted(flow.drawing(map_.name_of), _FLOW_COLUMNS)
    except BadInput as fault:
        return {"summary": f"{fault}, with `skilllog flow`", "texts": []}
    texts = [
        (each.x, each.y, each.text, each.part, "" if isinstance(each.item, Box) else each.item.style)
        for each in layout.texts.values()
    ]
    arrows = [
        (layout.boxes[arrow.source].part, layout.boxes[arrow.target].part, arrow.is_dashed, arrow.style, route)
        for arrow, route in layout.routes.items()
    ]
    summary, size = flow.summary() if texts else flow.why_empty, (layout.width, layout.height)
    return {"summary": summary, "size": size, "texts": texts, "arrows": arrows, "steps": flow.steps}


def _printable(data: object) -> object:
    """The same data, with each control character shown as a picture."""
    if isinstance(data, str):
        return printable(data.replace("\r\n", "\n"), keep="\n\t")
    if isinstance(data, Mapping):
        return {key: _printable(value) for key, value in data.items()}
    return list(map(_printable, data)) if isinstance(data, list | tuple) else data


def _hash(source: str) -> str:
    return b64encode(sha256(source.encode()).digest()).decode()
