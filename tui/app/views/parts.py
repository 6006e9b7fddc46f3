"""The agents, commands, plugins and other parts that are no skills."""

from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Input

from skilllog import Finding
from skilllog.dsl import plural
from skilllog.engine.repository import Part
from skilllog.engine.views import PartDetails, PartIndex
from skilllog.render import Link, line, part_sections, part_title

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
    TITLE = "Parts"
    ABOUT = "Agents, commands, plugins and the other parts. Enter goes to a part's references, and then follows one."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "find", "Filter", priority=True, tooltip="Filter the parts by name, kind and description"),
        Binding("o", "open", "Open", tooltip="Open the part's file"),
        Binding("down", "leave_filter", show=False),
        Binding("escape", "settle", show=False),
    ]

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._input = Input(placeholder="/ filter", compact=True)
        self._list: Rows[Part] = Rows(self._draw_part)
        self._links: Rows[Text | Link | Finding] = Rows(self._draw_link, id="links")
        self._pane, self._text = Vertical(self._input, self._list, id="parts"), SkillText()
        self._index: PartIndex | None = None
        self._shown: PartDetails | None = None
        self._wanted = ""

    def compose(self) -> ComposeResult:
        with Horizontal():
            yield self._pane
            with Vertical(id="part"):
                yield self._links
                yield self._text

    def enter(self) -> None:
        self.screen.set_focus(self._list)

    def update(self) -> None:
        if self._index is not self.state.parts or not self._index:
            self._index = self.state.parts
            self._filter()

    def visit(self, part_id: str, *, from_map: bool = False) -> None:
        with self._input.prevent(Input.Changed):
            self._wanted, self._input.value = part_id, ""
        self._filter()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action == "settle" or self._input.has_focus == (action == "leave_filter")

    def action_find(self) -> None:
        self.screen.set_focus(self._input)

    def action_leave_filter(self) -> None:
        self.enter()

    async def action_settle(self) -> None:
        if self._list.has_focus:
            await self.show_map()
            return
        if self._input.has_focus:
            self.visit(self._wanted)
        self.enter()

    def action_open(self) -> None:
        if self._links.has_focus and isinstance(finding := self._links.current, Finding) and finding.path:
            open_file(self.app, finding.root / finding.path, finding.line or 1)
        elif self._shown:
            open_file(self.app, self._shown.root / self._shown.file, self._shown.line)

    def on_input_changed(self) -> None:
        self._wanted = "" if self._input.value.strip() else self._wanted
        self._filter()

    def on_input_submitted(self) -> None:
        self.enter()

    @on(Rows.Moved)
    def _show_current(self) -> None:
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

    def _filter(self) -> None:
        parts, text = self._index.parts if self._index else {}, self._input.value.strip()
        found = sorted(parts.values(), key=lambda part: (part.kind, part.name, len(part.id)))
        if text:
            worded = {f"{part.name} {part.kind} {part.id}": part for part in found}
            found = [worded[each] for each in matching_skills(worded, text)]
        found.sort(key=self._is_copy)
        empty = "No part has these words." if text else _NO_PARTS if self._index else "Reading…"
        self._list.show(found, next((n for n, part in enumerate(found) if part.id == self._wanted), 0), empty)
        self._pane.border_title = f"{len(found):,} of {len(parts):,}" if text else plural(len(parts), "part")
        self._show_current()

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
