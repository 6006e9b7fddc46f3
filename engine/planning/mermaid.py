"""A plan as a Mermaid flowchart."""

from ..views import Flowchart
from .model import Plan

_SHAPES = {"adapter": "parallelogram", "validator": "hexagon"}


def plan_as_mermaid(plan: Plan) -> str:
    chart = Flowchart("TD")
    for number, step in enumerate(plan.steps):
        label = " ".join([f"{number}:", step.skill, *step.bindings.values(), *["(unverified)"] * step.unverified])
        chart.node(number, label, _SHAPES.get(step.role, "box"))
    for number, step in enumerate(plan.steps):
        for wire in step.inputs:
            source = wire.source + " (assumed)" * wire.assumed if wire.step is None else wire.step
            chart.node(source, str(source), "stadium")
            chart.arrow(source, number, label=wire.type)
        wired = {wire.step for wire in step.inputs}
        for earlier in (each for each in step.after if each not in wired):
            chart.arrow(earlier, number, "-.->")
    for gap in plan.missing:
        chart.node(("gap", gap.message), gap.message, "flag")
    return str(chart)
