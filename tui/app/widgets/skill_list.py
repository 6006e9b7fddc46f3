"""The skills, filtered as you type or ranked by meaning."""

from collections.abc import Collection, Mapping
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.message import Message
from textual.widgets import Input

from skilllog.dsl import plural
from skilllog.engine import routing
from skilllog.engine.repository import Skill
from skilllog.engine.views import MapNode, shortened
from skilllog.render import line

from ..state import State
from .finding_rows import severity_mark
from .lines import Rows

_AT_REST = "/ filter   s search"
_SEARCHING = "Searching"
_MAX_MATCHES = 30


class SkillList(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "step(-1)", show=False),
        Binding("down", "step(1)", show=False),
        Binding("escape", "clear", "Clear"),
    ]

    class Picked(Message):
        """The user picked a skill. It is a `preview` while the cursor only passes over it."""

        def __init__(self, skill: str, *, preview: bool) -> None:
            super().__init__()
            self.skill, self.preview = skill, preview

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._input = Input(placeholder=_AT_REST, compact=True)
        self._rows = Rows(self._draw)
        self._rows.can_focus = False
        self._skills: Mapping[str, Skill] | None = None
        self._positions: dict[str, int] = {}
        self._needs: Collection[str] = ()
        self._by_meaning = False
        self._focused_skill = ""
        self.border_title = "Skills"

    def compose(self) -> ComposeResult:
        yield self._input
        yield self._rows

    def update(self) -> None:
        if self._skills is not self._state.skills:
            self._skills = self._state.skills
            self._filter()
        self._rows.refresh()

    def point_at(self, skill: str) -> None:
        self._focused_skill = skill
        if skill in self._positions:
            self._rows.point_at(self._positions[skill])

    def start(self, *, by_meaning: bool) -> None:
        self._by_meaning = by_meaning
        self._input.placeholder = "a task, then Enter" if by_meaning else "part of a name"
        self.screen.set_focus(self._input)
        self._filter()

    def action_step(self, steps: int) -> None:
        self._rows.action_step(steps)

    def action_clear(self) -> None:
        self._by_meaning, self._input.value = False, ""
        self.post_message(self.Picked(self._focused_skill, preview=False))

    def on_input_blurred(self) -> None:
        self._by_meaning, self._input.placeholder = False, _AT_REST

    def on_input_changed(self) -> None:
        self._state.jobs.drop(_SEARCHING)
        self._filter()
        if self._input.value.strip():
            self.on_rows_moved()

    def on_input_submitted(self) -> None:
        text = self._input.value.strip()
        if text and not self._rows.items:
            self._list([], "Searching…", "Searching…")
            self._state.jobs.start(
                _SEARCHING,
                lambda: self._state.library.search(text, _MAX_MATCHES, depth=0),
                self._take_matches,
                lambda problem: self._list([], "Skills", problem),
            )
        else:
            self.on_rows_chosen()

    def on_rows_moved(self) -> None:
        if skill := self._rows.current:
            self.post_message(self.Picked(skill, preview=True))

    def on_rows_chosen(self) -> None:
        if skill := self._rows.current:
            self.post_message(self.Picked(skill, preview=False))

    def _filter(self) -> None:
        skills, text = self._state.skills, self._input.value
        if not text.strip():
            self._list(sorted(skills, key=self._state.short_name), plural(len(skills), "skill") if skills else "Skills")
            self.point_at(self._focused_skill)
        elif self._by_meaning:
            self._list([], "Search", "Enter searches by meaning.")
        else:
            found = matching_skills(skills, text)
            self._list(
                found, f"{len(found):,} of {len(skills):,}", "No skill has these words. Enter searches by meaning."
            )

    def _take_matches(self, result: "routing.SearchResult") -> None:
        # The bundle of so many matches would bury the second, so only the best one's needs are listed, below it.
        needs: dict[str, None] = dict.fromkeys(each.id for each in result.matches[:1])
        for each in result.bundle:
            if each.needed_by in needs:
                needs[each.id] = None
        found = [id_ for id_ in needs | dict.fromkeys(each.id for each in result.matches) if id_ in self._state.skills]
        title = f"Best {len(found)} for the task" if result.fits else "Nothing fits; nearest"
        self._list(found, title if found else "Search", "Nothing is like that.", needs=list(needs)[1:])
        self.on_rows_moved()
        if result.notice:
            self._state.jobs.notify(result.notice, "warning")

    def _list(self, skills: list[str], title: str, empty: str = "", needs: Collection[str] = ()) -> None:
        self._needs = needs
        self._positions = {skill: position for position, skill in enumerate(skills)}
        self._rows.show(skills, empty=empty)
        self.border_title = title

    def _draw(self, skill: str) -> Text:
        severity = next((finding.severity for finding in self._state.findings_by_part.get(skill, ())), None)
        mark = severity_mark(severity) if severity else " "
        indent = "└ " if skill in self._needs else ""
        name = shortened(self._state.short_name(skill), max(self._rows.room - 2 - len(indent), 4))
        return line(mark, " ", (indent, "dim"), name)


def matching_skills(skills: Mapping[str, Skill | MapNode], text: str) -> list[str]:
    """The parts with every word in their name or id, the closest first, then those with them in their description."""
    words = text.lower().split()
    found = [(id_, f"{id_} {skill.name} {skill.description or ''}".lower()) for id_, skill in skills.items()]
    for word in words:
        found = [each for each in found if word in each[1]]

    def rank(id_: str) -> tuple[bool, bool, bool, bool, bool, str]:
        part = skills[id_]
        name, is_copy = (part.name or id_).lower(), isinstance(part, MapNode) and part.is_copy
        in_name, in_id = (all(word in each for word in words) for each in (name, id_.lower()))
        return [name] != words, not in_name, not in_id, is_copy, not name.startswith(tuple(words[:1])), name

    return sorted((id_ for id_, _ in found), key=rank)
