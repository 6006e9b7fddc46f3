"""The agents, commands, plugins and other parts that are no skills."""

from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical

from skilllog import Finding
from skilllog.dsl import plural
from skilllog.engine.repository import Part
from skilllog.engine.views import PartDetails, PartIndex
from skilllog.render import Link, line, part_sections, part_title

from ..dialogs.dialog import PickDialog
from ..external_editor import open_file
from ..state import State
from ..widgets.finding_rows import fitted_message, severity_mark
from ..widgets.lines import Rows
from ..widgets.skill_list import matching_skills
from ..widgets.skill_text import SkillText
from .view import View

_KIND_WIDTH = 13
_NO_PARTS = "There are only skills. Files in agents/ or commands/, a plugin.json, hooks or a CLAUDE.md would show here."


class PartsView(View):
    ABOUT = "Agents, commands, plugins and the other parts. Enter goes to a part's references, and then follows one."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "find", "Find", priority=True, tooltip="Find a part by name and description"),
        Binding("o", "open", "Open", tooltip="Open the part's file"),
        Binding("escape", "settle", show=False),
    ]

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._list: Rows[Part] = Rows(self._draw_part, id="parts")
        self._links: Rows[Text | Link | Finding] = Rows(self._draw_link, id="links")
        self._text, self._list.empty = SkillText(), "Reading…"
        self._index: PartIndex | None = None
        self._shown: PartDetails | None = None
        self._wanted = ""
        self._indexed: object = None

    def compose(self) -> ComposeResult:
        with Horizontal():
            yield self._list
            with Vertical(id="part"):
                yield self._links
                yield self._text

    def update(self) -> None:
        def read() -> PartIndex:
            with self.state.library.session.current() as session:
                return PartIndex(session, report.findings if report else ())

        if self.state.is_loaded and self._indexed != (self.state.snapshot.parts, report := self.state.report):
            self._indexed = self.state.snapshot.parts, report
            self.state.jobs.start("Reading parts", read, self._take)

    def visit(self, part_id: str, *, from_map: bool = False) -> None:
        self._wanted = part_id
        self._list.point_at(next((n for n, part in enumerate(self._list.items) if part.id == self._wanted), 0))
        self.on_rows_moved()

    def action_find(self) -> None:
        nodes = (
            {id_: node for id_, node in self.state.map.nodes.items() if node.kind != "skill"} if self.state.map else {}
        )
        self.ask(PickDialog("Find a part", partial(matching_skills, nodes)), self.visit)

    async def action_settle(self) -> None:
        if self._list.has_focus:
            await self.show_map()
        else:
            self.enter()

    def action_open(self) -> None:
        if self._links.has_focus and isinstance(finding := self._links.current, Finding) and finding.path:
            open_file(self.app, finding.root / finding.path, finding.line or 1)
        elif self._shown:
            open_file(self.app, self._shown.root / self._shown.file, self._shown.line)

    def on_rows_moved(self) -> None:
        part = self._list.current
        details = self._index.details(part.id) if self._index and part else None
        self._links.visible = self._text.visible = bool(details)
        if details and details != self._shown:
            rows: list[Text | Link | Finding] = []
            if details.findings:
                rows += [line(("Findings", "bold")), *details.findings]
            for title, links in part_sections(details).items():
                rows += [line((f"{title} ({len(links):,})", "bold")), *links]
            rows += self._sentences(details.id)
            self._links.show(rows, 1, "It names no other part, and none names it.")
            self._links.border_title = part_title(details)
            self._text.show_skill(details)
        self._shown, self._wanted = details, details.id if details else self._wanted

    def on_rows_chosen(self, event: Rows.Chosen) -> None:
        if isinstance(event.item, Part):
            self.screen.set_focus(self._links)
        elif isinstance(event.item, Link):
            self.open_part(event.item.id)
        elif isinstance(event.item, Finding) and event.item.fact:
            self.prove(event.item.fact)

    def _take(self, index: PartIndex) -> None:
        self._index = index
        parts = sorted(index.parts.values(), key=lambda part: (self._is_copy(part), part.kind, part.name, len(part.id)))
        self._list.show(parts, empty=_NO_PARTS)
        self._list.border_title = plural(len(parts), "part")
        self.visit(self._wanted)

    def _sentences(self, part_id: str) -> list[Text | Link]:
        edges = self.state.map.edges_at(part_id) if self.state.map else ()
        said = [Link(e.source, line(f"  {e.sentence}")) for e in edges if e.target == part_id and e.sentence]
        return [line(("In these words", "bold")), *said] if said else []

    def _is_copy(self, part: Part) -> bool:
        return bool(self._index and part.id in self._index.copies)

    def _draw_part(self, part: Part) -> Text:
        return line(
            (part.kind.ljust(_KIND_WIDTH), "dim"),
            (part.name, "dim" if self._is_copy(part) else ""),
            (f"  {part.file}" if part.name != part.file else "", "dim"),
        )

    def _draw_link(self, row: Text | Link | Finding) -> Text:
        if isinstance(row, Finding):
            return line("  ", severity_mark(row.severity), " ", fitted_message(row, self._links.room - 4, str))
        return (row.text if isinstance(row, Link) else row).copy()
