"""Writing the graph or the log for people and other tools."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from skilllog.dsl import BadInput
from skilllog.engine import changes, check as checks, edits, exchange, files as disk, planning, upkeep, workspace as ws

# All exports of one format start alike.
_SIGNATURE_BYTES = 20

_WRITERS: dict[str, Callable[[ws.Session], str]] = {
    "skillgraph": lambda session: exchange.as_skillgraph(session.store, edits.all_edges(session)),
    "skl": lambda session: exchange.as_facts(session),
    "contracts": lambda session: upkeep.contract_file_text(session.graph),
    "skillops": lambda session: exchange.as_skillops(session.graph.skills.values()),
    "skillops-yaml": lambda session: exchange.as_skillops(session.graph.skills.values(), in_yaml=True),
    "log": lambda session: edits.exported_log(session),
}
_DIAGRAMS = ("dot", "graphml", "mermaid")
_FORMAT_OF_SUFFIX = {
    "json": "skillgraph",
    "jsonl": "log",
    "gv": "dot",
    "htm": "html",
    "mmd": "mermaid",
    "yaml": "skillops-yaml",
    "yml": "skillops-yaml",
}
EXPORT_FORMATS = tuple(dict.fromkeys(["skillgraph", *_DIAGRAMS, "html", *_WRITERS]))


def export(
    session: ws.Session,
    format: str | None,
    out: Path | None,
    *,
    force: bool,
    around: Sequence[str],
    since: str | None,
    check: Callable[[], checks.Report],
    plan: Callable[..., planning.Plan],
) -> str:
    """The graph as text, which is also written to `out`. A page shows what `check` and `plan` give."""
    written = (format or (out.suffix[1:] if out else "") or "skillgraph").lower()
    if (format := _FORMAT_OF_SUFFIX.get(written, written)) not in EXPORT_FORMATS:
        raise BadInput(f"there is no format `{written}`; there are {', '.join(EXPORT_FORMATS)}")
    if around and format not in _DIAGRAMS:
        raise BadInput(f"only a diagram can be limited to some parts; choose one of {', '.join(_DIAGRAMS)}")
    if since is not None and format != "html":
        raise BadInput("only the web page marks changes; export to a .html file")
    (session.graph.require_parts if format in (*_DIAGRAMS, "html") else session.graph.require_skills)()
    diff = None if since is None else _marks(changes.diff_since(session, since))
    with session.current():
        if format == "log" and out and not force and edits.is_exported_log(out):
            text, force = edits.exported_log(session, out), True
        elif format in _DIAGRAMS:
            names = [around] if isinstance(around, str) else around
            text = getattr(exchange.Diagram(session, names), f"as_{format}")()
        elif format == "html":
            text = exchange.as_html(session, check().findings, lambda goal: plan(goal=goal).steps, diff)
        else:
            text = _WRITERS[format](session)
    if out:
        _write(session, out, text.encode(errors="replace"), may_be_edited=format == "skl", force=force)
    return text


def _marks(diff: changes.Diff) -> dict[str, object]:
    edges = [(each.change, each.source, each.type, each.target) for each in diff.edges]
    return {"ref": diff.ref, "summary": diff.summary, "parts": list(diff.change_by_part.items()), "edges": edges}


def _write(session: ws.Session, path: Path, content: bytes, *, may_be_edited: bool, force: bool) -> None:
    if Path(os.path.realpath(path)) in session.rules.files.read:
        raise BadInput(f"the library's rules come from {path}; export to a new file, and list that one too")
    try:
        if path.is_file() and not force:
            with path.open("rb") as file:
                if may_be_edited or not content.startswith(file.read(_SIGNATURE_BYTES)):
                    raise BadInput(f"{path} exists, and may hold your own work; --force overwrites it")
        if path.exists() and not path.is_file():  # a pipe or a device is written to, not replaced
            path.write_bytes(content)
        else:
            disk.replace_file(path, content)
    except OSError as fault:
        raise BadInput(f"{path} cannot be written: {fault.strerror}") from None
