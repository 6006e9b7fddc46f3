"""An explanation, as a tree that each front end can draw."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["rule", "fact", "algorithm", "condition", "members", "more", "quote"]

_MARKS = {True: "✓", False: "✗", None: "·"}


@dataclass(eq=False)
class Step:
    """One node of a proof. `holds` is None if it was not tried. The file and line are the rule's or the fact's."""

    text: str
    holds: bool | None
    kind: Kind = "condition"
    file: str | None = None
    line: int | None = None
    note: str = ""
    because: list["Step"] = field(default_factory=list)

    @property
    def mark(self) -> str:
        return ">" if self.kind == "quote" else _MARKS[self.holds]

    @property
    def remark(self) -> str:
        place = f"{'fact' if self.kind == 'fact' else 'rule'} {self.file}:{self.line}" if self.file else ""
        return "; ".join(filter(None, [place, self.note]))

    def outline(self) -> Iterator[tuple[int, "Step"]]:
        """Every step with its depth, in reading order."""
        waiting = [(0, self)]
        while waiting:
            depth, step = waiting.pop()
            yield depth, step
            waiting += [(depth + 1, below) for below in reversed(step.because)]

    def __str__(self) -> str:
        lines = (
            f"{'  ' * depth}{step.mark} {step.text}  {step.remark and f'[{step.remark}]'}"
            for depth, step in self.outline()
        )
        return "\n".join(line.rstrip() for line in lines)
