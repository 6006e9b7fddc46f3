"""The skills visited, for back, forward and the breadcrumb."""

from collections.abc import Callable, Container, Sequence

from rich.text import Text

from skilllog.render import line

from .canvas import shortened

_SEPARATOR = " > "
_LONGEST_CRUMB = 32


class NavigationHistory:
    def __init__(self) -> None:
        self._behind: list[str] = []
        self._ahead: list[str] = []
        self._is_preview = False

    @property
    def current(self) -> str:
        return self._behind[-1] if self._behind else ""

    def visit(self, skill: str, *, preview: bool = False) -> None:
        """Records a visit. One `preview` replaces another, so that scrolling through the list leaves one entry."""
        if skill != self.current:
            if preview and self._is_preview:
                self._behind.pop()
            if skill != self.current:
                self._behind.append(skill)
            self._ahead, self._is_preview = [], preview
        if not preview:
            self._is_preview = False

    def back(self) -> None:
        if len(self._behind) > 1:
            self._ahead.append(self._behind.pop())
        self._is_preview = False

    def forward(self) -> None:
        if self._ahead:
            self._behind.append(self._ahead.pop())

    def keep_only(self, skills: Container[str]) -> None:
        self._behind = [skill for skill in self._behind if skill in skills]
        self._ahead = [skill for skill in self._ahead if skill in skills]

    @property
    def is_at_start(self) -> bool:
        return len(self._behind) <= 1

    def breadcrumb(self, width: int, name_of: Callable[[str], str]) -> Text:
        return breadcrumb([name_of(skill) for skill in self._behind], width)


def breadcrumb(names: Sequence[str], width: int) -> Text:
    """The way to the last name, with as many of those before it as fit."""
    crumbs = line((shortened(names[-1], max(width, 8)), "bold"))
    for name in reversed(names[:-1]):
        longer = line((shortened(name, _LONGEST_CRUMB) + _SEPARATOR, "dim")) + crumbs
        if longer.cell_len > width - len(_SEPARATOR) - 1:
            return line((f"…{_SEPARATOR}", "dim")) + crumbs
        crumbs = longer
    return crumbs
