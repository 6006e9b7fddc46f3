"""The details of a skill or another part: its findings, links, files, contract and history, and its rendered text."""

import asyncio
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text
from rich.theme import Theme

from skilllog import Finding, render
from skilllog.dsl import plural
from skilllog.engine.printing import printable
from skilllog.engine.repository import Contract, Part, Skill
from skilllog.render import first_of, line, link_lines, paragraph, wrap

from ..state import State
from .finding_rows import severity_mark
from .lines import TextPane

_MAX_LISTED = 20
_LABEL_WIDTH = 15
# The boxes of a contract's graph, with their styles and keys.
_STAGES = (
    ("(P) takes", "cyan", ("inputs", "requires")),
    ("(O) does", "bold", ("goal", "operation", "effect")),
    (" ├─▶(F) fails", "red", ("failure_modes",)),
    ("(A) gives", "green", ("outputs", "adds", "removes")),
    ("(V) checked", "yellow", ("validators",)),
)
_MAX_RENDERED = 200_000
# Rich puts code on black, which a light theme cannot use.
_THEME = Theme({"markdown.code": "cyan", "markdown.code_block": "cyan"})
# While a key is held down, only the skill at which it stops is rendered.
_SETTLING_SECONDS = 0.05


def part_facts(state: State, part: Skill | Part, width: int) -> tuple[str, list[Text]]:
    """A title that counts the facts, and the sections that have any. Links and files come once the map is read."""
    findings, history = state.findings_by_part.get(part.id, []), state.snapshot.history.get(part.id, [])
    named_by = [edge for edge in state.graph.edges_at(part.id) if edge.target == part.id]
    files = [part.file, *state.graph.files.get(part.id, ())]
    contract, folder = (part.contract, f"{part.path}/") if isinstance(part, Skill) else (None, "")
    counts = {
        "Contract": contract,
        plural(len(findings), "finding"): findings,
        f"named by {len({edge.source for edge in named_by}):,}": named_by,
        plural(len(files), "file"): files,
        f"{len(history):,} logged": history,
    }
    sections = {
        "Contract": _contract_lines(contract, width) if contract else (),
        "Findings": findings_lines(findings),
        "Named by": first_of(named_by, _MAX_LISTED, lambda edge: link_lines([edge], state.short_name)),
        "Files": first_of(files, _MAX_LISTED, lambda file: [line(file.removeprefix(folder))]),
        "Front matter": render.field_lines(text.fields) if (text := state.text_of(part.id)) else (),
        "History": first_of(history[::-1], _MAX_LISTED, render.entry_lines),
    }
    return " · ".join(title for title, any_ in counts.items() if any_), list(render.section_lines(sections))[1:]


def findings_lines(findings: Sequence[Finding]) -> Iterator[Text]:
    def draw(finding: Finding) -> list[Text]:
        return [line(severity_mark(finding.severity), " ", finding.message, (f" [{finding.rule}]", "dim"))]

    return first_of(findings, _MAX_LISTED, draw)


def _contract_lines(contract: Contract, width: int) -> Iterator[Text]:
    """Draws a contract as a flow: preconditions, operation, then failure or artifacts, and their validators."""
    said = dict(render.contract_parts(contract))
    for number, (label, style, keys) in enumerate(_STAGES):
        texts = (f"removes {said[key]}" if key == "removes" else said[key] for key in keys if key in said)
        rows = [row for text in texts for row in wrap(" ".join(text.split()), max(width - _LABEL_WIDTH, 10))]
        if number and label.startswith("("):
            yield line(" ▼")
        yield line((label.ljust(_LABEL_WIDTH), style), rows[0] if rows else ("not stated", "dim italic"))
        yield from (line(" │".ljust(_LABEL_WIDTH), row) for row in rows[1:])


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
