"""What is known of a skill beside its text: its contract, findings and history."""

from collections.abc import Iterator, Sequence
from textwrap import wrap

from rich.text import Text

from skilllog import Contract, Finding, LogEntry, plural
from skilllog.render import SEVERITY_STYLES, entry_lines, heading, line, slot_text

from .skill_list import SEVERITY_MARKS

_MOST_LISTED = 20
_LABEL_WIDTH = 15


def facts_title(contract: Contract | None, findings: Sequence[Finding], history: Sequence[LogEntry]) -> str:
    parts = ("Contract" if contract else "No contract", plural(len(findings), "finding"), f"{len(history):,} logged")
    return " · ".join(parts)


def facts_lines(
    contract: Contract | None, findings: Sequence[Finding], history: Sequence[LogEntry], width: int
) -> Iterator[Text]:
    if contract:
        yield from contract_lines(contract, width)
    else:
        yield line(("There is no contract.yaml beside this skill.", "dim"))
    if findings:
        yield from heading("Findings")
        for finding in findings[:_MOST_LISTED]:
            mark = (SEVERITY_MARKS[finding.severity], SEVERITY_STYLES[finding.severity])
            yield line(mark, " ", finding.message, (f" [{finding.rule}]", "dim"))
        yield from _rest(findings)
    if history:
        yield from heading("History")
        yield from (each for entry in history[: -_MOST_LISTED - 1 : -1] for each in entry_lines(entry))
        yield from _rest(history)


def contract_lines(contract: Contract, width: int) -> Iterator[Text]:
    """Draws a contract as a flow: preconditions, operation, then failure or artifacts, and their validators."""

    def texts(*keys: str, prefix: str = "") -> list[str] | None:
        given = [entries for key in keys if (entries := getattr(contract, key)) is not None]
        said = (slot_text(each) if hasattr(each, "format") else prefix + each.text for one in given for each in one)
        return list(said) if given else None

    steps = [" ".join(step.words) for step in contract.operation or ()]
    gives, removes = texts("outputs", "adds"), texts("removes", prefix="not ")
    nodes: Sequence[tuple[str, str, str, list[str] | None]] = (
        ("(P) takes", " │", "cyan", texts("inputs", "requires")),
        (" ▼", "", "", []),
        ("(O) does", " │", "bold", [*filter(None, [contract.goal]), *steps] or ["what its text says"]),
        (" ├─▶(F) fails", " │", "red", texts("failure_modes")),
        (" ▼", "", "", []),
        ("(A) gives", " │", "green", [*(gives or ()), *removes] if removes else gives),
        (" ▼", "", "", []),
        ("(V) checked", "", "yellow", texts("validators")),
    )
    for label, stem, style, items in nodes:
        rows = [row for item in items or () for row in wrap(item, max(width - _LABEL_WIDTH, 10))]
        absent = "unknown" if items is None else "nothing" if style else ""
        yield line((label.ljust(_LABEL_WIDTH), style), rows[0] if rows else (absent, "dim italic"))
        yield from (line(stem.ljust(_LABEL_WIDTH), row) for row in rows[1:])


def _rest(listed: Sequence[object]) -> Iterator[Text]:
    if len(listed) > _MOST_LISTED:
        yield line((f"and {len(listed) - _MOST_LISTED:,} more", "dim"))
