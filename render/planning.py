"""Plans as a diagram, with the reason for each step."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from rich.text import Text

from skilllog import Plan, PlanStep
from skilllog.dsl import plural
from skilllog.engine.planning import Repair, Wire

from .findings import SEVERITY_STYLES
from .text import line, paragraph, with_short_names

# Past this many lines side by side, the numbers are easier to follow.
_MAX_LANES = 12
_ROLE_STYLES = {"adapter": "magenta", "validator": "green"}


def shown_plan(plan: Plan, names: Mapping[str, str]) -> Plan:
    """The plan for a person to read, with short names in place of ids."""
    short = partial(with_short_names, names=names)
    steps = tuple(replace(each, skill=short(each.skill), reason=short(each.reason)) for each in plan.steps)
    missing = tuple(replace(gap, message=short(gap.message)) for gap in plan.missing)
    return replace(plan, steps=steps, missing=missing, notes=tuple(map(short, plan.notes)))


def plan_lines(plan: Plan) -> Iterator[Text]:
    for number, (step, (joint, rails)) in enumerate(zip(plan.steps, _gutter(plan.steps), strict=True)):
        yield line((joint, "dim")) + step_title(number, step, done=number < plan.done)
        indent = " " * (len(str(number)) + 1)
        yield from (line((rails, "dim"), indent) + detail for detail in step_details(step))
    if plan.steps:
        yield line()
    yield from plan_remarks(plan)
    yield line((plan_summary(plan), "bold"))


def plan_remarks(plan: Plan) -> Iterator[Text]:
    for gap in plan.missing:
        yield line(("unsure: " if gap.kind == "unsure" else "missing: ", SEVERITY_STYLES["error"]), gap.message)
    yield from (line(("note: ", SEVERITY_STYLES["note"]), note) for note in plan.notes)


def plan_summary(plan: Plan) -> str:
    if plan.missing and all(gap.kind == "unsure" for gap in plan.missing):
        return "a draft, which cannot run as it stands"
    if not plan.ok and plan.steps:
        return "the plan cannot run"
    if not plan.ok:
        return "no plan within the bound" if plan.bound_hit else "no plan"
    if not plan.steps:
        return "nothing to do"
    unverified = sum(step.unverified for step in plan.steps)
    size = f"{plural(len(plan.steps), 'step')}, cost {plan.cost:g}"
    return f"{size}, {unverified:,} unverified" if unverified else size


def step_title(number: int, step: PlanStep, *, done: bool = False) -> Text:
    bindings = ", ".join(f"{name}={value}" for name, value in step.bindings.items())
    marks: list[tuple[str, str]] = [(step.role, _ROLE_STYLES[step.role])] if step.role in _ROLE_STYLES else []
    marks += [("done", "green")] if done else [("unverified", "yellow")] * step.unverified
    title = line(f"{number} ", (step.skill, "bold"), f"({bindings})" if bindings else "")
    return title + line(*((f"  [{mark}]", style) for mark, style in marks))


def step_details(step: PlanStep) -> Iterator[Text]:
    wired = {wire.step for wire in step.inputs}
    details = [
        ("why", step.reason),
        *(("in", f"{_slot(wire.slot, wire.type)} from {_source(wire)}") for wire in step.inputs),
        ("after", ", ".join(str(earlier) for earlier in step.after if earlier not in wired)),
        ("out", ", ".join(_slot(slot, kind) for slot, kind in step.outputs.items())),
        ("do", "; ".join(map(" ".join, step.actions))),
        *(("check", check) for check in step.checks),
    ]
    return (line((f"{label:<6}", "dim"), text) for label, text in details if text)


def repair_lines(repair: Repair, names: Mapping[str, str]) -> Iterator[Text]:
    if repair.plan:
        yield line((with_short_names(f"{repair.failed} failed; {repair.replacement} takes its place", names), "bold"))
        yield line()
        yield from plan_lines(shown_plan(repair.plan, names))
    elif request := repair.request:
        yield line((f"{request.skill} failed at step {request.step}, and needs repair", SEVERITY_STYLES["error"]))
        yield from (line(("  no way round: ", "dim"), gap.message) for gap in request.reasons)
        yield from (line(("  known failure: ", "dim"), mode) for mode in request.failure_modes)
        if request.trace:
            yield line(("  trace:", "dim"))
            yield from paragraph(request.trace, indent="    ")


def _slot(name: str, kind: str) -> str:
    """A slot that is named for its file needs only the file's path."""
    return kind if "." in kind and name in (kind, PurePosixPath(kind).stem) else f"{name}: {kind}"


def _source(wire: Wire) -> str:
    if wire.step is not None:
        return f"step {wire.step}" + f", one of {wire.source}" * wire.one_of
    if wire.assumed:
        return "you (assumed)"
    if wire.value is not None and wire.source.startswith("the "):
        return f"{wire.source}, {wire.value}"
    return "what you have" if wire.source.lower() == wire.type else wire.source


def _gutter(steps: Sequence[PlanStep]) -> list[tuple[str, str]]:
    """For each step, the joint beside its title and the rails below. A step has a lane until its last user."""
    last_user = {earlier: number for number, step in enumerate(steps) for earlier in step.after}
    lanes: list[int | None] = []
    rows = []
    for number, step in enumerate(steps):
        feeding = [lanes.index(earlier) for earlier in step.after]
        lanes = [None if owner is None or last_user[owner] == number else owner for owner in lanes]
        own = next((lane for lane in (*sorted(feeding), *range(len(lanes))) if lanes[lane] is None), len(lanes))
        lanes += [None] if own == len(lanes) else []
        if len(lanes) > _MAX_LANES:
            return [("", "")] * len(steps)
        joint = _joint(lanes, feeding, own)
        lanes[own] = number if number in last_user else None
        rows.append((joint, "".join("  " if owner is None else "│ " for owner in lanes)))
    return [(joint.ljust(2 * len(lanes)), rails.ljust(2 * len(lanes))) for joint, rails in rows]


def _joint(lanes: Sequence[int | None], feeding: Sequence[int], own: int) -> str:
    left, right = min([own, *feeding]), max([own, *feeding])
    cells = []
    for lane, owner in enumerate(lanes):
        if lane == own:
            cell = "●"
        elif lane in feeding:
            cell = ("└┴┘" if owner is None else "├┼┤")[(lane > left) + (lane == right)]
        else:
            cell = "│" if owner is not None else "─" if left < lane < right else " "
        cells.append(cell + ("─" if left <= lane < right else " "))
    return "".join(cells)
