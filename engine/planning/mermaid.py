"""A plan as a Mermaid flowchart."""

from ..exchange import mermaid_text
from .model import Plan

_SHAPES = {"adapter": ('[/"', '"/]'), "validator": ('{{"', '"}}')}


def plan_as_mermaid(plan: Plan) -> str:
    lines: list[str] = []
    things: dict[str, str] = {}
    for number, step in enumerate(plan.steps):
        opening, closing = _SHAPES.get(step.role, ('["', '"]'))
        label = " ".join([f"{number}:", step.skill, *step.bindings.values(), *["(unverified)"] * step.unverified])
        lines.append(f"s{number}{opening}{mermaid_text(label)}{closing}")
        for wire in step.inputs:
            name = wire.source + " (assumed)" * wire.assumed
            if wire.step is None and name not in things:
                things[name] = f"h{len(things)}"
                lines.append(f'{things[name]}(["{mermaid_text(name)}"])')
            source = things[name] if wire.step is None else f"s{wire.step}"
            lines.append(f'{source} -->|"{mermaid_text(wire.type)}"| s{number}')
        wired = {wire.step for wire in step.inputs}
        lines += [f"s{earlier} -.-> s{number}" for earlier in step.after if earlier not in wired]
    lines += [f'm{number}>"{mermaid_text(gap.message)}"]' for number, gap in enumerate(plan.missing)]
    return "flowchart TD\n" + "".join(f"    {line}\n" for line in lines)
