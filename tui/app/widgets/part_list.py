"""A list of skills or other parts, filtered as you type or ranked by meaning."""

from collections.abc import Collection, Mapping
from typing import ClassVar

from rich.text import Text
from textual.actions import SkipAction
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widgets import Input

from skilllog.dsl import plural
from skilllog.engine import routing
from skilllog.engine.repository import Part, Skill
from skilllog.engine.views import shortened
from skilllog.render import line

from ..state import State
from .finding_rows import severity_mark
from .lines import Rows

_SEARCHING = "Searching"
_MAX_MATCHES = 30

Parts = Mapping[str, Skill | Part]


class PartList(Vertical):
    """Its rows post `Moved` and `Chosen`, while the keyboard stays in the filter. Only skills are found by meaning."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "step(-1)", show=False),
        Binding("down", "step(1)", show=False),
        Binding("escape", "clear", "Clear"),
    ]

    def __init__(self, state: State, noun: str, parts: Parts | None = None) -> None:
        self._state = state
        self._noun = noun
        self._parts = parts or {}
        self._input, self._rows = Input(compact=True), Rows(self._draw, can_focus=False)
        super().__init__(self._input, self._rows)
        self._positions: dict[str, int] = {}
        self._needs: Collection[str] = ()
        self._by_meaning, self._pointed_at = False, ""

    @property
    def current(self) -> str | None:
        return self._rows.current

    def show(self, parts: Parts) -> None:
        if parts is not self._parts:
            self._parts = parts
            self._filter()

    def point_at(self, part: str) -> None:
        self._pointed_at = part
        self._rows.point_at(self._positions.get(part, self._rows.index))

    def start(self, *, by_meaning: bool) -> None:
        self._by_meaning = by_meaning
        self._input.placeholder = "a task, then Enter" if by_meaning else "part of a name"
        self.screen.set_focus(self._input)
        self._filter()

    def action_step(self, steps: int) -> None:
        self._rows.action_step(steps)

    def action_clear(self) -> None:
        self._by_meaning, self._input.value = False, ""
        raise SkipAction  # so that Escape goes on to leave the list

    def on_mount(self) -> None:
        self.on_input_blurred()
        self._filter()

    def on_input_blurred(self) -> None:
        self._by_meaning = False
        self._input.placeholder = "/ filter   s search" if self._noun == "skill" else "/ filter"

    def on_input_changed(self) -> None:
        self._state.jobs.drop(_SEARCHING)
        self._filter()
        if self._input.value.strip():
            self.action_step(0)

    def on_input_submitted(self) -> None:
        def search() -> "routing.SearchResult":
            return self._state.library.search(text, _MAX_MATCHES, depth=0)

        if (text := self._input.value.strip()) and not self._rows.items and self._noun == "skill":
            self._list([], "Searching…", "Searching…")
            self._state.jobs.start(_SEARCHING, search, self._take_matches, lambda why: self._list([], "Search", why))
        else:
            self._rows.action_choose()

    def _filter(self) -> None:
        parts, text = self._parts, self._input.value
        if not text.strip():
            self._list(sorted(parts, key=self._place), plural(len(parts), self._noun))
            self.point_at(self._pointed_at)
        elif self._by_meaning:
            self._list([], "Search", "Enter searches by meaning.")
        else:
            found = matching_parts(parts, text, self._state.graph.copies)
            more = " Enter searches by meaning." if self._noun == "skill" else ""
            self._list(found, f"{len(found):,} of {len(parts):,}", f"No {self._noun} has these words.{more}")

    def _place(self, part: str) -> tuple[bool, str, str]:
        """Skills come first, then the other kinds, and last the copies of those."""
        other = self._state.snapshot.parts.get(part)
        return (
            bool(other) and part in self._state.graph.copies,
            other.kind if other else "",
            self._state.short_name(part),
        )

    def _take_matches(self, result: "routing.SearchResult") -> None:
        # The bundle of so many matches would bury the second, so only the best one's needs are listed, below it.
        needs: dict[str, None] = dict.fromkeys(each.id for each in result.matches[:1])
        for each in result.bundle:
            if each.needed_by in needs:
                needs[each.id] = None
        found = [id_ for id_ in needs | dict.fromkeys(each.id for each in result.matches) if id_ in self._parts]
        title = f"Best {len(found)} for the task" if result.fits else "Nothing fits; nearest"
        self._list(found, title if found else "Search", "Nothing is like that.", needs=list(needs)[1:])
        self.action_step(0)
        if result.notice:
            self._state.jobs.notify(result.notice, "warning")

    def _list(self, parts: list[str], title: str, empty: str = "", needs: Collection[str] = ()) -> None:
        self._needs, self.border_title = needs, title
        self._positions = {part: position for position, part in enumerate(parts)}
        self._rows.show(parts, 0, empty)

    def _draw(self, part: str) -> Text:
        findings, other = self._state.findings_by_part.get(part), self._state.snapshot.parts.get(part)
        lead = f"{other.kind} " if other else "└ " if part in self._needs else ""
        name = self._state.graph.name_of(part) if other else self._state.short_name(part)
        mark = severity_mark(findings[0].severity) if findings else " "
        return line(mark, " ", (lead, "dim"), shortened(name, max(self._rows.room - 2 - len(lead), 4)))


def matching_parts(parts: Parts, text: str, copies: Collection[str]) -> list[str]:
    """The parts with every word in their name or id, the closest first, then those with them in their description."""
    words = text.lower().split()
    found = [(id_, f"{id_} {part.name} {part.description or ''}".lower()) for id_, part in parts.items()]
    for word in words:
        found = [each for each in found if word in each[1]]

    def rank(id_: str) -> tuple[bool, bool, bool, bool, bool, str]:
        name = (parts[id_].name or id_).lower()
        in_name, in_id = (all(word in each for word in words) for each in (name, id_.lower()))
        return [name] != words, not in_name, not in_id, id_ in copies, not name.startswith(tuple(words[:1])), name

    return sorted((id_ for id_, _ in found), key=rank)
