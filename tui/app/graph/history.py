"""The skills visited, for back, forward and the breadcrumb."""

from collections.abc import Container, Sequence

from rich.text import Text

from skilllog.engine.views import shortened
from skilllog.render import line

_SEPARATOR = " > "
_LONGEST_CRUMB = 32


class NavigationHistory:
    def __init__(self) -> None:
        self.behind: list[str] = []
        self._ahead: list[str] = []
        self._is_preview = False

    @property
    def current(self) -> str:
        return self.behind[-1] if self.behind else ""

    def visit(self, skill: str, *, preview: bool = False) -> None:
        """Records a visit. One `preview` replaces another, so that scrolling through the list leaves one entry."""
        if skill != self.current:
            if preview and self._is_preview:
                self.behind.pop()
            if skill != self.current:
                self.behind.append(skill)
            self._ahead, self._is_preview = [], preview
        if not preview:
            self._is_preview = False

    def travel(self, steps: int) -> None:
        skills, kept = [*self.behind, *self._ahead], max(len(self.behind) + steps, 1)
        self.behind, self._ahead, self._is_preview = skills[:kept], skills[kept:], False

    def keep_only(self, skills: Container[str]) -> None:
        self.behind = [skill for skill in self.behind if skill in skills]
        self._ahead = [skill for skill in self._ahead if skill in skills]


def breadcrumb(names: Sequence[str], width: int) -> Text:
    """The way to the last name, with as many of those before it as fit."""
    crumbs = line((shortened(names[-1], max(width, 8)), "bold"))
    for name in reversed(names[:-1]):
        longer = line((shortened(name, _LONGEST_CRUMB) + _SEPARATOR, "dim")) + crumbs
        if longer.cell_len > width - len(_SEPARATOR) - 1:
            return line((f"…{_SEPARATOR}", "dim")) + crumbs
        crumbs = longer
    return crumbs
