"""What to mend first, the riskiest skills with the way risk reached them, and actions to accept or skip."""

from dataclasses import replace
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from skilllog.dsl import as_literal, plural
from skilllog.engine.upkeep import Action, Health, Maintenance, OpenWork, Priority, SkillHealth
from skilllog.render import (
    action_line,
    action_lines,
    concern_lines,
    health_summary_lines,
    line,
    priority_line,
    risk_path_lines,
    score_bar,
    skill_score_line,
)

from ..state import State
from ..widgets.lines import Rows, TextPane
from .view import View

_MARKS = {True: ("✓ ", "bold green"), False: ("✗ ", "red"), None: ("· ", "")}
_NO_RISK = "Nothing is known to need mending. Findings, and failed runs from `skilllog record`, would show here."
_ACTIONS = "Automatic actions"
_NO_ACTIONS = (
    "`maintain` has no skill to merge, repair or retire, and no validator or adapter to add."
    " Anything on the left is yours to mend."
)


class HealthView(View):
    ABOUT = (
        "Tab moves between what to mend and the actions that `maintain` can take for you."
        " Nothing is logged until c applies those accepted."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "decide(True)", "Accept", tooltip="Accept the action"),
        Binding("s", "decide(False)", "Skip", tooltip="Skip the action"),
        Binding("A", "accept_the_rest", "Accept the rest", tooltip="Accept every action that is not skipped"),
        Binding("c", "commit", "Apply", tooltip="Log the accepted actions as one task"),
        Binding("w", "why", "Why", tooltip="Open the proof of the priority, the risk or the action"),
    ]

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._scores, self._detail = TextPane(id="scores", can_focus=False), TextPane(id="detail", can_focus=False)
        self._riskiest: Rows[Priority | SkillHealth] = Rows(self._draw_item, id="riskiest")
        self._actions: Rows[Action | OpenWork] = Rows(self._draw_action, id="actions")
        self._riskiest.border_title, self._actions.border_title = "Riskiest", _ACTIONS
        self._health: Health | None = None
        self._decided: dict[tuple[str, tuple[str, ...]], bool] = {}

    def compose(self) -> ComposeResult:
        yield self._scores
        yield Horizontal(self._riskiest, self._actions, id="lists")
        yield self._detail

    @property
    def unsaved(self) -> str:
        return plural(len(self._accepted), "accepted action") if self._accepted else ""

    def renew(self) -> None:
        self._actions.show([], 0, "Looking for actions…")
        self.state.jobs.start("Scoring skills", lambda: self.state.library.health(), self._take_health, self._fail)

    def on_descendant_focus(self) -> None:
        self.on_rows_moved()

    def on_rows_moved(self) -> None:
        if isinstance(current := self._current, SkillHealth) and self._health:
            self._detail.show([skill_score_line(current), *risk_path_lines(self._health, current.id)])
        elif isinstance(current, Priority):
            self._detail.show([priority_line(current), *concern_lines(current.concerns)])
        else:
            self._detail.show(action_lines(current) if isinstance(current, Action | OpenWork) else ())

    def on_rows_chosen(self) -> None:
        if current := self._current:
            named = current.skills if isinstance(current, Action | OpenWork) else [current.id]
            self.open_part(next(filter(self.state.part, named), None))

    def action_decide(self, is_accepted: bool) -> None:
        if not self._actions.has_focus:
            self._actions.focus()
        elif isinstance(action := self._actions.current, Action):
            self._decided[action.action, action.skills] = is_accepted
            self._actions.action_step(1)
        elif action:
            self.notify("This is open work: the library has nothing to do it with.")

    def action_accept_the_rest(self) -> None:
        self._decided = {(each.action, each.skills): True for each in self._proposed} | self._decided
        self._actions.refresh()

    def action_commit(self) -> None:
        def done(task: str | None) -> None:
            self._decided = {key: False for key, is_accepted in self._decided.items() if not is_accepted}
            self.state.jobs.notify(f"Logged as the task {task}." if task else "None of these applies any more.")
            self.state.refresh()

        if accepted := self._accepted:
            self.state.jobs.start("Applying", lambda: self.state.library.apply_actions(accepted), done)
        else:
            self.notify("Accept an action first, with a.")

    def action_why(self) -> None:
        if isinstance(current := self._current, SkillHealth):
            self.prove(f"risk({as_literal(current.id)}, Risk)")
        elif isinstance(current, Action | Priority):
            self.prove(current.fact)

    @property
    def _current(self) -> Priority | SkillHealth | Action | OpenWork | None:
        return self._actions.current if self._actions.has_focus else self._riskiest.current

    @property
    def _proposed(self) -> list[Action]:
        return [each for each in self._actions.items if isinstance(each, Action)]

    @property
    def _accepted(self) -> list[Action]:
        return [each for each in self._proposed if self._decided.get((each.action, each.skills))]

    def _take_health(self, health: Health) -> None:
        self._health, summary = health, list(health_summary_lines(health))
        self._scores.styles.height = len(summary) + 2
        self._scores.show(summary)
        titles = {"mend first": health.priorities, "riskiest": health.riskiest}
        self._riskiest.border_title = ", then ".join(title for title, items in titles.items() if items).capitalize()
        items: list[Priority | SkillHealth] = [*health.priorities, *health.riskiest]
        self._riskiest.show(items, self._riskiest.index, _NO_RISK)
        self.on_rows_moved()
        self.state.jobs.start("Proposing", lambda: self.state.library.maintain(), self._take_actions, self._fail)

    def _take_actions(self, result: Maintenance) -> None:
        is_known = result.actions and result.health_before is not None and result.health_after is not None
        change = (
            f", health {result.health_before:.2f} → {result.health_after:.2f}" if is_known and result.scored else ""
        )
        self._actions.border_title = f"{_ACTIONS}: {len(result.actions):,}{change}"
        self._actions.set_class(not (result.actions or result.refused or result.open), "empty")
        self._actions.show([*result.actions, *result.refused, *result.open], 0, _NO_ACTIONS)
        self.on_rows_moved()

    def _fail(self, problem: str) -> None:
        self._actions.remove_class("empty")
        self._actions.show([], 0, f"{problem}\nCtrl-R tries again.")

    def _draw_item(self, item: Priority | SkillHealth) -> Text:
        name = self.state.short_name(item.id)
        if isinstance(item, Priority):
            return priority_line(replace(item, id=name))
        return score_bar(item.risk, is_good=False, width=5) + line(f" {name}")

    def _draw_action(self, action: Action | OpenWork) -> Text:
        if isinstance(action, Action):
            return line(_MARKS[self._decided.get((action.action, action.skills))]) + action_line(action)
        return line((f"  open: {action.action} {', '.join(action.skills)}", "dim"))
