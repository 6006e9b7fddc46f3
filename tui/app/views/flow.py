"""The pipeline from left to right, and a plan as a path through it."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Input

from skilllog import BadInput, Plan
from skilllog.cli.commands import COMMANDS
from skilllog.dsl import as_literal
from skilllog.engine.views import FLOW_LEGEND, Drawing, Flow
from skilllog.render import Lines, handoff_lines, line, paragraph, plan_lines, plan_summary, shown_plan

from ..state import State
from ..widgets.graph import GraphView
from ..widgets.lines import Rows, TextPane
from .view import View


class FlowView(View):
    ABOUT = f"Each skill comes after those whose files it waits for, which turn yellow at the cursor. {FLOW_LEGEND}"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "ask(True)", "Plan", priority=True, tooltip="Plan a task, or the way to a file"),
        Binding("f", "narrow", "Narrow", tooltip="Draw only the plan, or what leads to and from the skill"),
        Binding("a", "draw_all", "All arrows", tooltip="Draw every file that is read, or the main lines again"),
        Binding("w", "prove_price", show=False, tooltip="Prove what the skill costs as a step"),
        Binding("escape", "ask(False)", "Leave the request"),
    ]

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._graph = GraphView()
        self._detail = TextPane()
        self._plan = TextPane(id="plan")
        self._request = Input(placeholder="/ Type a task, or --goal with a file, a type or a state", compact=True)
        self._graph.empty = "Reading which files the skills hand on…"
        self._flow = Flow()
        self._asked = ""
        self._narrowed_to = ""
        self._draws_all = False

    def compose(self) -> ComposeResult:
        yield from (self._graph, self._request, Horizontal(self._plan, self._detail))

    def renew(self) -> None:
        def work(asked: str) -> tuple[Flow, Plan | None]:
            library = self.state.library
            flow = library.flow() if library.skills else Flow()
            return flow, library.plan(**COMMANDS["plan"].typed.from_line(asked)) if asked else None

        def failed(problem: str) -> None:
            self._take((self._flow, None))
            self._show_plan("No plan", paragraph(problem, "red"))

        self.state.jobs.start("Reading the flow", partial(work, self._asked), self._take, failed)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self._asked, self._narrowed_to = event.value.strip(), ""
        self.action_ask(False)
        self.renew()

    def on_graph_view_moved(self) -> None:
        skill, handoffs = self._graph.part, self._flow.handoffs
        self._graph.related = [each.producer for each in handoffs if each.consumer == skill and each.is_needed]
        self._detail.border_title = line(self.state.short_name(skill))
        self._detail.show(handoff_lines(self._flow, skill, self.state.short_name))

    def on_rows_chosen(self, event: Rows.Chosen) -> None:
        self.open_part(event.item)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        # `has_focus` lags, and a path that is typed at once would lose its slashes.
        return (self.screen.focused is self._request) == (parameters == (False,))

    def action_ask(self, is_asking: bool) -> None:
        self.screen.set_focus(self._request if is_asking else self._graph)

    def action_narrow(self) -> None:
        self._narrowed_to = "" if self._narrowed_to else self._graph.part
        self._draw()

    def action_draw_all(self) -> None:
        self._draws_all = not self._draws_all
        self._draw()

    def action_prove_price(self) -> None:
        if self._graph.part:
            self.prove(f"step_price({as_literal(self._graph.part)}, _)")

    def _take(self, found: tuple[Flow, Plan | None]) -> None:
        flow, plan = found
        steps_before = self._flow.steps
        self._flow = flow.with_plan(plan.steps if plan else ())
        self._draw()
        self.remove_class("-planned")
        if plan:
            self._show_plan(
                f"Plan: {plan_summary(plan)}", plan_lines(shown_plan(plan, self.state.snapshot.short_names))
            )
        if self._flow.steps and self._flow.steps != steps_before:
            self._graph.move_to(self._flow.steps[0])

    def _show_plan(self, title: str, lines: Lines) -> None:
        self.add_class("-planned")
        self._plan.border_title = line(title)
        self._plan.show(lines)

    def _draw(self) -> None:
        flow, title = self._flow, "Flow"
        if self._narrowed_to and flow.steps:
            flow, title = flow.among(flow.steps), "The plan"
        elif self._narrowed_to:
            flow, title = flow.through(self._narrowed_to), f"Through {self.state.short_name(self._narrowed_to)}"
        self._graph.border_title = line((title, "bold"), f": {flow.summary(everything=self._draws_all)}")
        try:
            drawing = flow.drawing(self.state.short_name, everything=self._draws_all)
            self._graph.empty = "" if drawing.layers else flow.why_empty
        except BadInput as fault:
            drawing, self._graph.empty = Drawing(), str(fault)
        self._graph.show(drawing)
