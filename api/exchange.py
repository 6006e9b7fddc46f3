"""Bringing other tools' files into the log, and writing the graph for them."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from skilllog.dsl import BadInput
from skilllog.engine.exchange import (
    YAML_SUFFIXES,
    as_dot,
    as_facts,
    as_graphml,
    as_mermaid,
    as_skillgraph,
    as_skillops,
    is_skillops,
    read_skillops,
    skillgraph_drafts,
    write_skills,
)
from skilllog.engine.store import LogEntry
from skilllog.engine.upkeep import contract_file_text, holds_usage, import_usage
from skilllog.engine.workspace import Workspace, all_edges, commit, read_text, replace_file

from .base import LibraryBase, PathLike
from .editing import Proposal, Refused

_MOST_IMPORT_MEBIBYTES = 256

_WRITERS: dict[str, Callable[[Workspace], str]] = {
    "skillgraph": lambda workspace: as_skillgraph(workspace.store, all_edges(workspace)),
    "dot": lambda workspace: as_dot(workspace.graph.skills, all_edges(workspace)),
    "graphml": lambda workspace: as_graphml(workspace.graph.skills, all_edges(workspace)),
    "mermaid": lambda workspace: as_mermaid(workspace.graph.skills, all_edges(workspace)),
    "skl": lambda workspace: as_facts(workspace.store),
    "contracts": lambda workspace: contract_file_text(workspace.graph),
    "skillops": lambda workspace: as_skillops(workspace.graph.skills.values()),
    "skillops-yaml": lambda workspace: as_skillops(workspace.graph.skills.values(), in_yaml=True),
}
_FORMAT_OF_SUFFIX = {
    "json": "skillgraph",
    "gv": "dot",
    "mmd": "mermaid",
    "yaml": "skillops-yaml",
    "yml": "skillops-yaml",
}
EXPORT_FORMATS = tuple(_WRITERS)


@dataclass(frozen=True)
class ImportResult:
    """`entries` are what was appended. `notes` tell of what the file holds and the library cannot use yet."""

    format: str
    entries: list[LogEntry]
    notes: list[str]
    # The folders that were written, where the file holds skills.
    skills: list[str] = field(default_factory=list)


class Exchange(LibraryBase):
    def import_file(self, file: PathLike) -> ImportResult:
        """Logs all that a file holds, or nothing if that is refused. Importing it again changes nothing."""
        path = Path(file)
        if holds_usage(path):
            self.require_skills()
            return ImportResult(*import_usage(self._workspace, path, self.actor))
        if os.path.isdir(path) or path.suffix.lower() in YAML_SUFFIXES:  # noqa: PTH112 - never raises
            return self._import_skillops(path)
        text = read_text(path, str(path), _MOST_IMPORT_MEBIBYTES)
        try:
            data = json.loads(text)
        except (ValueError, RecursionError) as fault:
            raise BadInput(f"{path} is not JSON: {fault}") from None
        if is_skillops(data):
            return self._import_skillops(path)
        self.require_skills()
        return self._import_skillgraph(data, path)

    def export(self, format: str | None = None, out: PathLike | None = None) -> str:
        """The graph as text, which is also written to `out`. Without a format, the suffix of `out` chooses."""
        written = (format or (Path(out).suffix[1:] if out else "") or "skillgraph").lower()
        if (format := _FORMAT_OF_SUFFIX.get(written, written)) not in _WRITERS:
            raise BadInput(f"there is no format `{written}`; there are {', '.join(_WRITERS)}")
        self.require_skills()
        with self._workspace.current():
            text = _WRITERS[format](self._workspace)
        if out:
            replace_file(Path(out), text.encode(errors="replace"))
        return text

    def _import_skillops(self, path: Path) -> ImportResult:
        written = write_skills(read_skillops(path), self.roots[0], self._workspace.graph.skills)
        self.reload()
        return ImportResult("skillops", [], [], written)

    def _import_skillgraph(self, data: object, path: Path) -> ImportResult:
        missing: list[str] = []

        def drafting() -> list[LogEntry]:
            evidence = self._evidence(f"listed in {path.name}", f"import-{path.stem}")
            try:
                drafts, missing[:] = skillgraph_drafts(data, self._workspace.store, evidence)
            except BadInput as fault:
                raise BadInput(f"{path} cannot be imported as a skillgraph: {fault}") from None
            return drafts

        entries, breaches = commit(self._workspace, drafting)
        if breaches:
            raise Refused(Proposal(False, breaches, [], [], entries))
        notes = [f"there is no skill `{name}`, so its edges are logged but do not count" for name in missing]
        return ImportResult("skillgraph", entries, notes)
