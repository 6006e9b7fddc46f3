"""The text of a skill or another part, rendered."""

import asyncio

from rich.console import Console
from rich.text import Text
from rich.theme import Theme

from skilllog.engine.printing import printable
from skilllog.engine.repository import Part, Skill
from skilllog.render import line, paragraph

from .lines import TextPane

_MAX_RENDERED = 200_000
# Rich puts code on black, which a light theme cannot use.
_THEME = Theme({"markdown.code": "cyan", "markdown.code_block": "cyan"})
# While a key is held down, only the skill at which it stops is rendered.
_SETTLING_SECONDS = 0.05


class PartText(TextPane):
    _shown: tuple[Skill | Part, str, int, bool] | None = None

    def show_part(self, part: Skill | Part, body: str) -> None:
        async def render() -> None:
            await asyncio.sleep(_SETTLING_SECONDS)
            self.show([*opening, *await asyncio.to_thread(markdown_lines, *wanted[1:])], from_the_top=False)

        if (wanted := (part, body, self.room, self.app.current_theme.dark)) != self._shown:
            opening = [*paragraph((part.description or "(no description)")[:2000], "italic"), line()]
            if not self._shown or self._shown[0].id != part.id:
                self.show(opening)
            self._shown, self.border_title = wanted, line(part.file)
            self.run_worker(render, exclusive=True)  # type: ignore[arg-type]

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.on_resize())

    def on_resize(self) -> None:
        if self._shown and self.size.width:
            self.show_part(*self._shown[:2])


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
