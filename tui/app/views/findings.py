"""The findings, by severity and rule."""

from collections import defaultdict
from typing import Any, ClassVar, NamedTuple

from rich.text import Text
from textual import on
from textual.binding import Binding, BindingType

from skilllog import Finding
from skilllog.dsl import SEVERITIES, Severity
from skilllog.render import SEVERITY_STYLES, Lines, line, report_parts, summary

from ..external_editor import open_file
from ..state import State
from ..widgets.finding_rows import SEVERITY_MARKS, finding_row
from ..widgets.lines import Rows
from .view import ListView, View

_MAX_UNFOLDED = 5
_NO_FINDINGS = (
    "Every invariant holds. A broken link or a missing skill would show here, as would a rule of your own (4)."
)


class Rule(NamedTuple):
    severity: Severity
    name: str


class FindingActions(View):
    """What can be done with the finding under the cursor, here and in the rule editor."""

    rows: Rows[Any]

    def on_rows_chosen(self, event: Rows.Chosen) -> None:
        if isinstance(finding := event.item, Finding):
            owners = self.state.map.findings_by_part([finding]) if self.state.map else finding.skills
            self.open_part(next(iter(owners), None))

    def action_open(self) -> None:
        if isinstance(finding := self.rows.current, Finding) and finding.path:
            open_file(self.app, finding.root / finding.path, finding.line or 1)
        else:
            self.notify("Move the cursor to a finding that is in a file.")

    def action_why(self) -> None:
        if isinstance(finding := self.rows.current, Finding) and finding.fact:
            self.prove(finding.fact)
        else:
            self.notify("Move the cursor to a finding that a rule has made.")


class FindingsView(FindingActions, ListView[Rule | Finding]):
    ABOUT = "Enter folds or unfolds a rule, and on a finding opens its skill or other part."
    LINES = 2
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("o", "open", "Open", tooltip="Open the file at the line, in $EDITOR if it is set"),
        Binding("w", "why", "Why", tooltip="Open the proof of the finding"),
        Binding("left", "fold(False)", "Fold", tooltip="Fold the rule"),
        Binding("right", "fold(True)", show=False),
    ]

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._groups: dict[Rule, list[Finding]] = {}
        self._unfolded: dict[Rule, bool] = {}

    def update(self) -> None:
        report, groups = self.state.report, defaultdict(list)
        for finding in report.findings if report else ():
            groups[Rule(finding.severity, finding.rule)].append(finding)
        self._groups = dict(sorted(groups.items(), key=lambda group: (SEVERITIES.index(group[0].severity), group[0])))
        self.rows.border_title = summary(report) if report else "Findings"
        self._list()

    def details(self, item: Rule | Finding) -> Lines:
        if isinstance(item, Rule):
            return map(line, self._about(item))
        return (line(*each) for each in report_parts([[item]], self.state.library.roots[0]))

    @on(Rows.Chosen)
    def _toggle(self, event: Rows.Chosen) -> None:
        if isinstance(rule := event.item, Rule) and rule in self._groups:
            self._unfolded[rule] = not self._is_unfolded(rule)
            self._list()

    def action_fold(self, unfold: bool) -> None:
        if current := self.rows.current:
            rule = current if isinstance(current, Rule) else Rule(current.severity, current.rule)
            self._unfolded[rule] = unfold
            if not unfold:
                self.rows.point_at(self.rows.items.index(rule))
            self._list()

    def _is_unfolded(self, rule: Rule) -> bool:
        return self._unfolded.get(rule, len(self._groups[rule]) <= _MAX_UNFOLDED or len(self._groups) == 1)

    def _list(self) -> None:
        items: list[Rule | Finding] = []
        for rule, findings in self._groups.items():
            items += [rule, *(findings if self._is_unfolded(rule) else ())]
        unchecked = self.state.problems.get("check", "Checking…")
        self.show_rows(items, self.rows.index, _NO_FINDINGS if self.state.report else unchecked)

    def _about(self, rule: Rule) -> tuple[str, str]:
        """What a rule's invariant says of itself, and where it is."""
        found = (each for each in self.state.snapshot.vocabulary.definitions if each.name == rule.name)
        return next(((each.doc, f"{each.file}:{each.line}") for each in found), ("", ""))

    def row(self, item: Rule | Finding) -> Text:
        if isinstance(item, Finding):
            return finding_row(item, self.rows.room, self.state.snapshot.short_names, "  ")
        severity = (f"{SEVERITY_MARKS[item.severity]} {item.severity:8}", SEVERITY_STYLES[item.severity])
        fold = "▼ " if self._is_unfolded(item) else "▶ "
        title = line((fold, "dim"), severity, (item.name, "bold"), (f"  {len(self._groups[item]):,}", "dim"))
        return title + "\n" + line((f"  {self._about(item)[0]}", "dim italic"))
