"""Bringing other logs and other tools' files into the log, and writing the graph for them."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from skilllog.dsl import BadInput
from skilllog.engine import edits, exchange, files as disk, log as logs, upkeep, workspace as ws

from .base import PathLike
from .checking import Checking
from .editing import Proposal, Refused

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
_DIAGRAMS: dict[str, Callable[[exchange.Drawing], str]] = {
    "dot": lambda drawing: exchange.as_dot(drawing),
    "graphml": lambda drawing: exchange.as_graphml(drawing),
    "mermaid": lambda drawing: exchange.as_mermaid(drawing),
}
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


@dataclass(frozen=True)
class ImportResult:
    """An import's result: the `entries` appended, and `notes` on what in the file the library cannot use yet."""

    format: str
    entries: list[logs.LogEntry]
    notes: list[str]
    # The folders that were written, where the file holds skills.
    skills: list[str] = field(default_factory=list)
    # Those of another log's `entries` that the gate refused.
    refused: list[edits.RefusedEntry] = field(default_factory=list)
    # Of an API's or a server's tools, those that were added, have changed or are gone.
    changes: list[exchange.ToolChange] = field(default_factory=list)


class Exchange(Checking):
    def import_file(self, file: PathLike, *, prompts: bool = False, name: str | None = None) -> ImportResult:
        """Logs all that a file holds, or nothing if that is refused. Importing it again changes nothing.

        Of another log, which may be a PostgreSQL URL, each entry that is refused is logged and rolled back. With
        `prompts`, a transcript's runs keep what the user typed, as their requests.
        An OpenAPI file or an MCP tool list becomes skill folders, whose names start with `name` or the file's stem.
        """
        return self.import_files([file], prompts=prompts, name=name)[0]

    def import_files(
        self, files: Iterable[PathLike], *, prompts: bool = False, name: str | None = None
    ) -> list[ImportResult]:
        """Imports each file as `import_file` does. Tools are written last, once all the files have been read."""
        read = [self._read_or_import(file, prompts=prompts) for file in files]
        written = iter(self._import_tools([each for each in read if isinstance(each, exchange.ToolSet)], name))
        return [each if isinstance(each, ImportResult) else next(written) for each in read]

    def import_server(self, server: str, *, name: str | None = None) -> ImportResult:
        """Writes a skill folder for each tool of the MCP server at a URL, or of the one that a command line starts."""
        return self._import_tools([exchange.read_server(server)], name)[0]

    def export(
        self, format: str | None = None, out: PathLike | None = None, *, force: bool = False, around: Sequence[str] = ()
    ) -> str:
        """The graph as text, which is also written to `out`. Without a format, the suffix of `out` chooses.

        Only an earlier export is overwritten, unless `force`. `around` limits a diagram to these skills, agents,
        commands or plugins, and their neighbours.
        """
        written = (format or (Path(out).suffix[1:] if out else "") or "skillgraph").lower()
        if (format := _FORMAT_OF_SUFFIX.get(written, written)) not in EXPORT_FORMATS:
            raise BadInput(f"there is no format `{written}`; there are {', '.join(EXPORT_FORMATS)}")
        if around and format not in _DIAGRAMS:
            raise BadInput(f"only a diagram can be limited to some parts; choose one of {', '.join(_DIAGRAMS)}")
        (self.require_parts if format in (*_DIAGRAMS, "html") else self.require_skills)()
        with self._session.current():
            if format == "log" and out and not force and edits.is_exported_log(Path(out)):
                text, force = edits.exported_log(self._session, Path(out)), True
            elif format in _DIAGRAMS:
                names = [around] if isinstance(around, str) else around
                text = _DIAGRAMS[format](exchange.drawing_of(self._session, names))
            elif format == "html":
                text = exchange.as_html(self._session, self.check().findings)
            else:
                text = _WRITERS[format](self._session)
        if out:
            self._write(Path(out), text.encode(errors="replace"), may_be_edited=format == "skl", force=force)
        return text

    def _write(self, path: Path, content: bytes, *, may_be_edited: bool, force: bool) -> None:
        if Path(os.path.realpath(path)) in self._session.files.read:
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

    def _read_or_import(self, file: PathLike, *, prompts: bool) -> ImportResult | exchange.ToolSet:
        if edits.holds_log(source := os.fspath(file)):
            self.require_skills()
            merged = edits.merge_log(self._session, edits.read_other_log(self._session, source), self.actor)
            return ImportResult("log", merged.entries, merged.notes, refused=merged.refused)
        path = Path(file)
        if upkeep.holds_usage(path):
            self.require_skills()
            return ImportResult(*upkeep.import_usage(self._session, path, self.actor, prompts=prompts))
        if os.path.isdir(path):  # noqa: PTH112 - never raises
            return self._import_skillops(path)
        data = exchange.read_data(path)
        if exchange.is_openapi(data):
            return exchange.read_openapi(data, path)
        if (listed := exchange.listed_tools(data)) is not None:
            return replace(exchange.read_mcp_tools(listed, path.stem), file=path)
        if exchange.is_skillops(data) or path.suffix.lower() in exchange.YAML_SUFFIXES:
            return self._import_skillops(path)
        self.require_skills()
        return self._import_skillgraph(data, path)

    def _import_tools(self, sets: list[exchange.ToolSet], name: str | None) -> list[ImportResult]:
        if not sets:
            return []
        sets = [replace(tools, source=exchange.source_name(name or tools.source)) for tools in sets]
        if twice := [source for source, count in Counter(tools.source for tools in sets).items() if count > 1]:
            raise BadInput(f"two files would both be called `{twice[0]}`; import each alone, with its own --name")
        self.reload()
        results, skills = [], list(self._session.graph.filed.values())
        for tools in sets:
            exchange.check_origin(tools, self.roots[0], skills, is_named=bool(name))
        try:
            for tools in sets:
                changes = exchange.write_tools(tools, self.roots[0], skills)
                written = [each.skill for each in changes if each.change != "gone"]
                results.append(
                    ImportResult(tools.format, [], list(dict.fromkeys(tools.notes)), written, changes=changes)
                )
        finally:
            self.reload()
        return results

    def _import_skillops(self, path: Path) -> ImportResult:
        written = exchange.write_skills(exchange.read_skillops(path), self.roots[0], self._session.graph.skills)
        self.reload()
        return ImportResult("skillops", [], [], written)

    def _import_skillgraph(self, data: object, path: Path) -> ImportResult:
        notes: list[str] = []

        def build() -> list[logs.LogEntry]:
            evidence = self._evidence(f"listed in {path.name}", f"import-{path.stem}")
            try:
                entries, notes[:] = exchange.skillgraph_entries(data, self._session.store, evidence)
            except BadInput as fault:
                raise BadInput(f"{path} cannot be imported as a skillgraph: {fault}") from None
            return entries

        entries, breaches = edits.commit(self._session, build)
        if breaches:
            raise Refused(Proposal(False, breaches, [], [], entries))
        return ImportResult("skillgraph", entries, notes)
