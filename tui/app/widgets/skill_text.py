"""The text of a skill or another part, rendered."""

import asyncio
from collections.abc import Iterator
from functools import partial

from rich.console import Console
from rich.text import Text
from rich.theme import Theme

from skilllog.engine.printing import printable
from skilllog.engine.repository import Skill
from skilllog.engine.views import PartDetails
from skilllog.render import line, paragraph

from .lines import TextPane

_MAX_RENDERED = 200_000
# Rich puts code on black, which a light theme cannot use.
_THEME = Theme({"markdown.code": "cyan", "markdown.code_block": "cyan"})
# While a key is held down, only the skill at which it stops is rendered.
_SETTLING_SECONDS = 0.05


class SkillText(TextPane):
    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Skill | PartDetails, int, bool] | None = None

    def show_skill(self, skill: Skill | PartDetails) -> None:
        wanted = (skill, self.room, self.app.current_theme.dark)
        if wanted != self._shown:
            is_new = not self._shown or self._shown[0].id != skill.id
            self._shown = wanted
            self.border_title = line(skill.file)
            if is_new:
                self.show(_opening(skill))
            self.run_worker(partial(self._render_body, *wanted), exclusive=True)  # type: ignore[arg-type]

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.on_resize())

    def on_resize(self) -> None:
        if self._shown and self.size.width:
            self.show_skill(self._shown[0])

    async def _render_body(self, skill: Skill | PartDetails, width: int, is_dark: bool) -> None:
        await asyncio.sleep(_SETTLING_SECONDS)
        body = await asyncio.to_thread(markdown_lines, skill.body, width, is_dark)
        self.show([*_opening(skill), *body], from_the_top=False)


def markdown_lines(text: str, width: int, is_dark: bool) -> list[Text]:
    """Renders Markdown safely: HTML stays text, and a link shows its address and leads nowhere."""
    from markdown_it import MarkdownIt
    from rich.markdown import Markdown

    source = printable(text[:_MAX_RENDERED].replace("\r\n", "\n"), keep="\n\t")
    markdown = Markdown("", code_theme="ansi_dark" if is_dark else "ansi_light", hyperlinks=False)
    markdown.parsed = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"]).parse(source)
    console = Console(width=max(width, 10), theme=_THEME)
    # An entity such as &#x202e; becomes a control only now.
    lines = [
        Text.assemble(*((printable(segment.text), segment.style or "") for segment in row))
        for row in console.render_lines(markdown, pad=False)
    ]
    notice = line(("The rest is too long to show here; o opens the file.", "dim"))
    return [*lines, notice] if len(text) > _MAX_RENDERED else lines


def _opening(skill: Skill | PartDetails) -> Iterator[Text]:
    yield from paragraph((skill.description or "(no description)")[:2000], "italic")
    yield line()
