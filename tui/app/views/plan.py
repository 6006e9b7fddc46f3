"""Asks for a plan, and shows its steps as a graph with the reason for each."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from skilllog import Plan
from skilllog.cli.commands import COMMANDS
from skilllog.dsl import as_literal
from skilllog.render import SEVERITY_STYLES, line, paragraph, plan_remarks, plan_rows, plan_summary, step_details

from ..state import State
from ..widgets.lines import Rows, TextPane
from .view import ShowSkill, View

_HINT = "Type a task, or --have and --goal with a type or a state, or --step for each step. Then press Enter."


class PlanView(View):
    TITLE = "Plan"
    ABOUT = "A plan for a task, a list of steps or a goal. It is made again when the library changes."
    DEFAULT_CSS = "PlanView > Input { background: $panel; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "ask", "Ask", tooltip="Change the request"),
        Binding("w", "prove_price", "Why this price", tooltip="Prove what the step costs"),
    ]

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._request = Input(placeholder="draw a chart of sales.csv", compact=True)
        self._rows: Rows[Text] = Rows(Text.copy)
        self._detail = TextPane(id="detail")
        self._asked, self._planned_on = "", state.snapshot
        self.plan: Plan | None = None

    def compose(self) -> ComposeResult:
        yield self._request
        yield self._rows
        yield self._detail

    def on_mount(self) -> None:
        self._show(None)

    def update(self) -> None:
        if self._asked and self._planned_on is not self.state.snapshot:
            self._start()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self._asked = event.value.strip()
        if self._asked:
            self._start(then_focus=True)

    def on_rows_moved(self) -> None:
        if plan := self.plan:
            details = step_details(plan.steps[self._rows.index]) if plan.steps else ()
            self._detail.show([*details, *plan_remarks(plan)])

    def on_rows_chosen(self) -> None:
        if self.plan and self.plan.steps:
            self.post_message(ShowSkill(self.plan.steps[self._rows.index].skill))

    def action_ask(self) -> None:
        self._request.focus()

    def action_prove_price(self) -> None:
        if self.plan and self.plan.steps:
            self.prove(f"step_price({as_literal(self.plan.steps[self._rows.index].skill)}, _)")

    def _start(self, *, then_focus: bool = False) -> None:
        def work() -> Plan:
            return self.state.library.plan(**COMMANDS["plan"].typed.from_line(asked))

        def done(plan: Plan) -> None:
            self._show(plan)
            if then_focus and plan.steps and self._request.has_focus:
                self._rows.focus()

        asked, self._planned_on = self._asked, self.state.snapshot
        self.state.jobs.start("Planning", work, done, self._show_fault)

    def _show(self, plan: Plan | None) -> None:
        self.plan = plan
        self._rows.show(plan_rows(plan) if plan else [], 0, plan_summary(plan) if plan else _HINT)
        self._rows.border_title = line(f"Plan: {plan_summary(plan)}" if plan else "Plan")
        self._detail.show(())
        self.on_rows_moved()

    def _show_fault(self, message: str) -> None:
        self._show(None)
        self._detail.show(paragraph(message, SEVERITY_STYLES["error"]))
