"""Bringing tools and skills into the first root, and other logs, runs and edges into the log."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from skilllog.dsl import BadInput
from skilllog.engine import edits, exchange, log as logs, upkeep, workspace as ws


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


@dataclass
class Importer:
    """Imports into a library. `reload` reads its files again, and gives the new session."""

    session: ws.Session
    actor: str | None
    reload: Callable[[], ws.Session]

    def import_files(self, files: Iterable[str], *, prompts: bool, name: str | None) -> list[ImportResult]:
        """Imports each file by what it holds. Tools are written last, once all the files have been read."""
        read = [self._read_or_import(file, prompts=prompts) for file in files]
        written = iter(self.import_tools([each for each in read if isinstance(each, exchange.ToolSet)], name))
        return [each if isinstance(each, ImportResult) else next(written) for each in read]

    def _read_or_import(self, file: str, *, prompts: bool) -> ImportResult | exchange.ToolSet:
        if edits.holds_log(file):
            self.session.graph.require_skills()
            merged = edits.merge_log(self.session, edits.read_other_log(self.session, file), self.actor)
            return ImportResult("log", merged.entries, merged.notes, refused=merged.refused)
        path = Path(file)
        if upkeep.holds_usage(path):
            self.session.graph.require_skills()
            return ImportResult(*upkeep.import_usage(self.session, path, self.actor, prompts=prompts))
        if os.path.isdir(path):  # noqa: PTH112 - never raises
            return self._import_skillops(path)
        data = exchange.read_data(path)
        if exchange.is_openapi(data):
            return exchange.read_openapi(data, path)
        if (listed := exchange.listed_tools(data)) is not None:
            return replace(exchange.read_mcp_tools(listed, path.stem), file=path)
        if exchange.is_skillops(data) or path.suffix.lower() in exchange.YAML_SUFFIXES:
            return self._import_skillops(path)
        self.session.graph.require_skills()
        return self._import_skillgraph(data, path)

    def import_tools(self, sets: list[exchange.ToolSet], name: str | None) -> list[ImportResult]:
        if not sets:
            return []
        sets = [replace(tools, source=exchange.source_name(name or tools.source)) for tools in sets]
        if twice := [source for source, count in Counter(tools.source for tools in sets).items() if count > 1]:
            raise BadInput(f"two files would both be called `{twice[0]}`; import each alone, with its own --name")
        self.session = self.reload()
        results, skills = [], list(self.session.graph.on_disk.values())
        for tools in sets:
            exchange.check_origin(tools, self.session.options.roots[0], skills, is_named=bool(name))
        try:
            for tools in sets:
                changes = exchange.write_tools(tools, self.session.options.roots[0], skills)
                written = [each.skill for each in changes if each.change != "gone"]
                results.append(
                    ImportResult(tools.format, [], list(dict.fromkeys(tools.notes)), written, changes=changes)
                )
        finally:
            self.session = self.reload()
        return results

    def _import_skillops(self, path: Path) -> ImportResult:
        written = exchange.write_skills(
            exchange.read_skillops(path), self.session.options.roots[0], self.session.graph.skills
        )
        self.session = self.reload()
        return ImportResult("skillops", [], [], written)

    def _import_skillgraph(self, data: object, path: Path) -> ImportResult:
        notes: list[str] = []

        def build() -> list[logs.LogEntry]:
            evidence = edits.Evidence(f"listed in {path.name}", f"import-{path.stem}", None, self.actor)
            try:
                entries, notes[:] = exchange.skillgraph_entries(data, self.session.store, evidence)
            except BadInput as fault:
                raise BadInput(f"{path} cannot be imported as a skillgraph: {fault}") from None
            return entries

        return ImportResult("skillgraph", edits.commit(self.session, build), notes)
