"""An explanation, as an indented tree."""

from collections.abc import Iterator

from rich.text import Text

from skilllog.engine.datalog import Step

from .text import line

_MARK_STYLES = {True: "green", False: "bold red", None: "dim"}


def step_label(step: Step, indent: str = "") -> Text:
    remark = f"  [{step.remark}]" if step.remark else ""
    if step.kind == "quote":
        return line(indent, (f"{step.mark} ", "dim"), (step.text, "italic"))
    return line(indent, (step.mark, _MARK_STYLES[step.holds]), " ", step.text, (remark, "dim"))


def proof_lines(proof: Step, indent: str = "") -> Iterator[Text]:
    for depth, step in proof.outline():
        yield step_label(step, indent + "  " * depth)
