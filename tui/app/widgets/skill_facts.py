"""What is known of a skill beside its text: its findings, who names it, its files, and any contract and history."""

from collections.abc import Iterator, Sequence
from itertools import islice

from rich.text import Text

from skilllog import Finding, render
from skilllog.dsl import plural
from skilllog.engine.log import LogEntry
from skilllog.engine.repository import Contract, Skill
from skilllog.engine.views import MENTIONS, LibraryMap, MapEdge
from skilllog.render import EDGE_STYLES, line, wrap

from .finding_rows import severity_mark

_MAX_LISTED = 20
_LABEL_WIDTH = 15
_MAX_VALUE_LENGTH = 200


class SkillFacts:
    """The sections that a skill has something for. The map's come once it is read."""

    def __init__(
        self, skill: Skill, map_: LibraryMap | None, findings: Sequence[Finding], history: Sequence[LogEntry]
    ) -> None:
        self._skill, self._map, self._findings, self._history = skill, map_, findings, history
        self._named_by = [edge for edge in map_.edges_at(skill.id) if edge.target == skill.id] if map_ else []
        self._files = map_.nodes[skill.id].files if map_ and skill.id in map_.nodes else ()

    @property
    def title(self) -> str:
        counts = {
            "Contract": self._skill.contract,
            plural(len(self._findings), "finding"): self._findings,
            f"named by {len({edge.source for edge in self._named_by}):,}": self._named_by,
            plural(len(self._files) + 1, "file"): True,
            f"{len(self._history):,} logged": self._history,
        }
        return " · ".join(text for text, has_any in counts.items() if has_any)

    def lines(self, width: int) -> Iterator[Text]:
        skill, map_, history = self._skill, self._map, self._history
        named_by = (each for edge in self._named_by[:_MAX_LISTED] if map_ for each in edge_lines(edge, map_))
        files = [line(file.removeprefix(f"{skill.path}/")) for file in (skill.file, *self._files)]
        fields = [each for each in skill.fields if each.key not in ("name", "description")]
        values = (line((f"{key}: ", "dim"), *wrap(value, _MAX_VALUE_LENGTH, 1)) for key, value, _ in fields)
        logged = (each for entry in history[: -_MAX_LISTED - 1 : -1] for each in render.entry_lines(entry))
        sections = {
            "Contract": list(contract_lines(skill.contract, width)) if skill.contract else [],
            "Findings": list(findings_lines(self._findings)),
            "Named by": [*named_by, *more_line(self._named_by)],
            "Files": [*files[:_MAX_LISTED], *more_line(files)],
            "Front matter": [*islice(values, _MAX_LISTED), *more_line(fields)],
            "History": [*logged, *more_line(history)],
        }
        lines = [each for title, body in sections.items() if body for each in (line(), line((title, "bold")), *body)]
        return iter(lines[1:])


def findings_lines(findings: Sequence[Finding]) -> Iterator[Text]:
    for finding in findings[:_MAX_LISTED]:
        yield line(severity_mark(finding.severity), " ", finding.message, (f" [{finding.rule}]", "dim"))
    yield from more_line(findings)


def edge_lines(edge: MapEdge, map_: LibraryMap) -> Iterator[Text]:
    """An edge with how it is known, and below it the sentence that says so, with its place."""
    source, target = map(map_.name_of, (edge.source, edge.target))
    basis = "" if edge.type == MENTIONS else f"  {edge.basis}"
    yield line(source, (f" {edge.type} ", EDGE_STYLES.get(edge.type, "")), target, (basis, "dim"))
    yield line("  ", (edge.sentence and f"“{edge.sentence}” ", "italic"), (edge.origin, "dim"))


def contract_lines(contract: Contract, width: int) -> Iterator[Text]:
    """Draws a contract as a flow: preconditions, operation, then failure or artifacts, and their validators."""

    def texts(*keys: str, prefix: str = "") -> list[str] | None:
        given = [entries for key in keys if (entries := getattr(contract, key)) is not None]
        said = (
            render.slot_text(each) if hasattr(each, "format") else prefix + each.text for one in given for each in one
        )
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
        rows = [row for item in items or () for row in wrap(" ".join(item.split()), max(width - _LABEL_WIDTH, 10))]
        absent = "unknown" if items is None else "nothing" if style else ""
        yield line((label.ljust(_LABEL_WIDTH), style), rows[0] if rows else (absent, "dim italic"))
        yield from (line(stem.ljust(_LABEL_WIDTH), row) for row in rows[1:])


def more_line(listed: Sequence[object], most: int = _MAX_LISTED) -> Iterator[Text]:
    if len(listed) > most:
        yield line((f"and {len(listed) - most:,} more", "dim"))
