"""What is known of a part beside its text: its findings, who names it, its files, and any contract and history."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from skilllog import Finding, render
from skilllog.dsl import plural
from skilllog.engine.repository import Contract, Part, Skill
from skilllog.render import first_of, line, link_lines, wrap

from ..state import State
from .finding_rows import severity_mark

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
