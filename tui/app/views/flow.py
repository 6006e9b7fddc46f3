"""The pipeline from left to right, and a plan as a path through it."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Input

from skilllog import BadInput, Plan
from skilllog.cli.commands import COMMANDS
from skilllog.dsl import as_literal
from skilllog.engine.views import FLOW_LEGEND, Drawing, Flow
from skilllog.render import (
    handoff_lines,
    line,
    paragraph,
    plan_remarks,
    plan_rows,
    plan_summary,
    shown_plan,
    step_details,
)

from ..graph.widget import GraphView
from ..state import State
from ..widgets.lines import Rows, TextPane
from .view import View


class FlowView(View):
    ABOUT = f"Each skill comes after those whose files it waits for, which turn yellow at the cursor. {FLOW_LEGEND}"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "ask(True)", "Plan", priority=True, tooltip="Plan a task, or the way to a file"),
        Binding("f", "narrow", "Narrow", tooltip="Draw only the plan, or what leads to and from the skill"),
        Binding("a", "draw_all", "All arrows", tooltip="Draw every file that is read, or the main lines again"),
        Binding("w", "prove_price", show=False, tooltip="Prove what the plan's step costs"),
        Binding("escape", "ask(False)", "Leave the request"),
    ]

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._graph, self._detail, self._steps = GraphView(), TextPane(), Rows(Text.copy)
        self._request = Input(placeholder="/ Type a task, or --goal with a file, a type or a state", compact=True)
        self._steps.display, self._graph.empty = False, "Reading which files the skills hand on…"
        self._flow, self._asked, self._fault = Flow(), "", ""
        self._narrowed_to: str | None = None
        self._draws_all = False
        self._plan: Plan | None = None

    def compose(self) -> ComposeResult:
        yield self._graph
        yield self._request
        yield Horizontal(self._steps, self._detail)

    def renew(self) -> None:
        self._start()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self._asked, self._narrowed_to = event.value.strip(), None
        self._start(then_focus=True)
        if not self._asked:
            self._graph.focus()

    def on_rows_moved(self) -> None:
        if self._flow.steps:
            self._graph.move_to(self._flow.steps[self._steps.index])

    def on_graph_view_moved(self) -> None:
        skill, steps = self._graph.cursor.partition("\0")[0], self._flow.steps
        self._graph.related = [
            each.producer for each in self._flow.handoffs if each.consumer == skill and each.is_needed
        ]
        self._detail.border_title = line(self.state.short_name(skill))
        said = list(paragraph(self._fault, "red")) if self._fault else []
        if self._plan and skill in steps:
            self._steps.point_at(self._steps.index if steps[self._steps.index] == skill else steps.index(skill))
            said += step_details(self._plan.steps[self._steps.index])
        else:
            said += handoff_lines(self._flow, skill, self.state.short_name)
        remarks = list(plan_remarks(self._plan)) if self._plan else []
        self._detail.show([*said, *remarks] if steps else [*remarks, *said])

    def on_rows_chosen(self, event: Rows.Chosen) -> None:
        self.open_part(self._flow.steps[self._steps.index] if isinstance(event.item, Text) else event.item)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        # `has_focus` lags, and a path that is typed at once would lose its slashes.
        return (self.screen.focused is self._request) == (parameters == (False,))

    def action_ask(self, is_asking: bool) -> None:
        self.screen.set_focus(self._request if is_asking else self._graph)

    def action_narrow(self) -> None:
        self._narrowed_to = None if self._narrowed_to else self._graph.cursor.partition("\0")[0]
        self._draw()

    def action_draw_all(self) -> None:
        self._draws_all = not self._draws_all
        self._draw()

    def action_prove_price(self) -> None:
        if self._flow.steps:
            self.prove(f"step_price({as_literal(self._flow.steps[self._steps.index])}, _)")

    def _start(self, *, then_focus: bool = False) -> None:
        def work() -> tuple[Flow, Plan | None]:
            library = self.state.library
            flow = library.flow() if library.skills else Flow()
            return flow, library.plan(**COMMANDS["plan"].typed.from_line(asked)) if asked else None

        def done(found: tuple[Flow, Plan | None], fault: str = "") -> None:
            flow, plan = found
            self._flow, self._fault = flow.with_plan(plan.steps if plan else ()), fault
            self._plan = plan = plan and shown_plan(plan, self.state.snapshot.short_names)
            self._steps.display = bool(plan)
            self._steps.show(plan_rows(plan) if plan else [])
            self._steps.border_title = line(f"Plan: {plan_summary(plan)}" if plan else "")
            self._draw()
            if then_focus and plan and plan.steps and self._request.has_focus:
                self._steps.focus()
                self.on_rows_moved()

        asked = self._asked
        self.state.jobs.start("Reading the flow", work, done, lambda fault: done((self._flow, None), fault))

    def _draw(self) -> None:
        flow, title = self._flow, "Flow"
        if self._narrowed_to and flow.steps:
            flow, title = flow.among(flow.steps), "The plan"
        elif self._narrowed_to:
            flow, title = flow.through(self._narrowed_to), f"Through {self.state.short_name(self._narrowed_to)}"
        self._graph.border_title = line((title, "bold"), f": {flow.summary(everything=self._draws_all)}")
        try:
            drawing = flow.drawing(self.state.short_name, everything=self._draws_all)
        except BadInput as fault:
            self._graph.show(Drawing(), empty=str(fault))
        else:
            self._graph.show(drawing, self._graph.cursor, "" if drawing.layers else flow.why_empty)
