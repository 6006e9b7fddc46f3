"""What to mend first, the riskiest skills with the way risk reached them, and actions to accept or skip."""

from dataclasses import replace
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from skilllog import render
from skilllog.dsl import as_literal, plural
from skilllog.engine.upkeep import Action, Health, Maintenance, OpenWork, Priority, SkillHealth
from skilllog.render import Lines, line

from ..state import State
from ..widgets.lines import TextPane
from .view import ListView

Item = Priority | SkillHealth | Action | OpenWork

_PROPOSING = "Proposing"
_MARKS = {True: ("✓ ", "bold green"), False: ("✗ ", "red"), None: ("· ", "")}
_NO_RISK = "Nothing is known to need mending. Findings, and failed runs from `skilllog record`, would show here."
_NO_ACTIONS = "`maintain` has no skill to merge, repair or retire, and nothing to add"


class HealthView(ListView[Item]):
    ABOUT = (
        "What is yours to mend, and below that the actions that `maintain` can take for you."
        " Nothing is logged until c applies those accepted."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "decide(True)", "Accept", tooltip="Go to the actions, or accept one"),
        Binding("s", "decide(False)", "Skip", tooltip="Skip the action"),
        Binding("A", "accept_the_rest", "Accept the rest", tooltip="Accept every action that is not skipped"),
        Binding("c", "commit", "Apply", tooltip="Log the accepted actions as one task"),
        Binding("w", "why", "Why", tooltip="Open the proof of the priority, the risk or the action"),
    ]

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._scores = TextPane(id="scores", can_focus=False)
        self._health: Health | None = None
        self._proposed: list[Action] = []
        self._decided: dict[tuple[str, tuple[str, ...]], bool] = {}

    def compose(self) -> ComposeResult:
        yield self._scores
        yield from super().compose()

    @property
    def unsaved(self) -> str:
        return plural(len(self._accepted), "accepted action") if self._accepted else ""

    def renew(self) -> None:
        self._proposed, self.rows.border_subtitle = [], "Looking for actions…"
        self.state.jobs.drop(_PROPOSING)
        self.state.jobs.start("Scoring skills", lambda: self.state.library.health(), self._take_health, self._fail)

    def row(self, item: Item) -> Text:
        if isinstance(item, Priority):
            return render.priority_line(replace(item, id=self.state.short_name(item.id)))
        if isinstance(item, SkillHealth):
            return render.score_bar(item.risk, is_good=False, width=5) + line(f" {self.state.short_name(item.id)}")
        if isinstance(item, Action):
            return line(_MARKS[self._decided.get((item.action, item.skills))]) + render.action_line(item)
        return line((f"  open: {item.action} {', '.join(item.skills)}", "dim"))

    def details(self, item: Item) -> Lines:
        if isinstance(item, Priority):
            return [render.priority_line(item), *render.concern_lines(item.concerns)]
        if isinstance(item, SkillHealth):
            way = render.risk_path_lines(self._health, item.id) if self._health else ()
            return [render.skill_score_line(item), *way]
        return render.action_lines(item)

    def on_rows_chosen(self) -> None:
        if item := self.rows.current:
            named = item.skills if isinstance(item, Action | OpenWork) else [item.id]
            self.open_part(next(filter(self.state.part, named), None))

    def action_decide(self, is_accepted: bool) -> None:
        if isinstance(item := self.rows.current, Action):
            self._decided[item.action, item.skills] = is_accepted
            self.rows.action_step(1)
        elif isinstance(item, OpenWork):
            self.notify("This is open work: the library has nothing to do it with.")
        elif self._proposed:
            self.rows.action_step(self.rows.items.index(self._proposed[0]) - self.rows.index)

    def action_accept_the_rest(self) -> None:
        self._decided = {(each.action, each.skills): True for each in self._proposed} | self._decided
        self.rows.refresh()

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
        if isinstance(item := self.rows.current, SkillHealth):
            self.prove(f"risk({as_literal(item.id)}, Risk)")
        elif isinstance(item, Action | Priority):
            self.prove(item.fact)

    @property
    def _accepted(self) -> list[Action]:
        return [each for each in self._proposed if self._decided.get((each.action, each.skills))]

    def _take_health(self, health: Health) -> None:
        self._health, summary = health, list(render.health_summary_lines(health))
        self._scores.styles.height = len(summary) + 2
        self._scores.show(summary)
        titles = {"mend first": health.priorities, "riskiest": health.riskiest}
        self.rows.border_title = ", then ".join(title for title, items in titles.items() if items).capitalize()
        self.show_rows([*health.priorities, *health.riskiest], self.rows.index, _NO_RISK)
        self.state.jobs.start(_PROPOSING, lambda: self.state.library.maintain(), self._take_actions, self._fail)

    def _take_actions(self, result: Maintenance) -> None:
        said = f"{plural(len(result.actions), 'automatic action')} below (a goes there)"
        if result.scored and result.health_before is not None and result.health_after is not None:
            said += f"; health {result.health_before:.2f} → {result.health_after:.2f}"
        self._proposed = list(result.actions)
        self.rows.border_subtitle = said if result.actions else _NO_ACTIONS
        self.show_rows([*self.rows.items, *result.actions, *result.refused, *result.open], self.rows.index, _NO_RISK)

    def _fail(self, problem: str) -> None:
        self.rows.border_subtitle = "Ctrl-R tries again"
        self.state.jobs.notify(problem, "error")
