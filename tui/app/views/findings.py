"""The findings, by severity and rule."""

from collections import defaultdict
from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from skilllog import Finding, Report
from skilllog.dsl import SEVERITIES, Severity
from skilllog.render import SEVERITY_STYLES, finding_parts, line, summary

from ..external_editor import open_in_editor
from ..state import State
from ..widgets.finding_table import FindingTable, source_lines
from ..widgets.lines import Rows, TextPane
from ..widgets.skill_list import SEVERITY_MARKS
from .view import ShowSkill, View

_MAX_UNFOLDED = 5


class Rule(NamedTuple):
    severity: Severity
    name: str


class FindingActions(View):
    """What can be done with the finding under the cursor, here and in the rule editor."""

    @property
    def finding(self) -> Finding | None:
        raise NotImplementedError

    def on_rows_chosen(self, event: Rows.Chosen) -> None:
        if isinstance(finding := event.item, Finding):
            others = self.state.parts.owners_of(finding) if self.state.parts else []
            if found := next(filter(self.state.has_part, (*others, *finding.skills)), None):
                self.post_message(ShowSkill(found))

    def action_open(self) -> None:
        if (finding := self.finding) and finding.path:
            open_in_editor(self.app, finding.root / finding.path, finding.line or 1)
        else:
            self.notify("Move the cursor to a finding that is in a file.")

    def action_why(self) -> None:
        if (finding := self.finding) and finding.fact:
            self.prove(finding.fact)
        else:
            self.notify("Move the cursor to a finding that a rule has made.")


class FindingsView(FindingActions):
    TITLE = "Findings"
    ABOUT = "Enter folds or unfolds a rule, and on a finding opens its skill or other part."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("o", "open", "Open in $EDITOR", tooltip="Open the file at the line in $EDITOR"),
        Binding("w", "why", "Why", tooltip="Open the proof of the finding"),
        Binding("left", "fold(False)", "Fold", tooltip="Fold the rule"),
        Binding("right", "fold(True)", show=False),
    ]

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._rows: Rows[Rule | Finding] = Rows(self._draw)
        self._detail = TextPane(id="detail")
        self._detail.can_focus = False
        self._report: Report | None = None
        self._groups: dict[Rule, list[Finding]] = {}
        self._tables: dict[Rule, FindingTable] = {}
        self._unfolded: dict[Rule, bool] = {}

    def compose(self) -> ComposeResult:
        yield self._rows
        yield self._detail

    @property
    def finding(self) -> Finding | None:
        return self._rows.current if isinstance(self._rows.current, Finding) else None

    def update(self) -> None:
        self._report, groups = self.state.report, defaultdict(list)
        for finding in self._report.findings if self._report else ():
            groups[Rule(finding.severity, finding.rule)].append(finding)
        self._groups = dict(sorted(groups.items(), key=lambda group: (SEVERITIES.index(group[0].severity), group[0])))
        self._tables = {}
        self._rows.border_title = summary(self._report) if self._report else "Findings"
        self._list()

    def on_rows_moved(self) -> None:
        current = self._rows.current
        if isinstance(current, Finding):
            told = finding_parts(current, self.state.library.roots[0])
            self._detail.show([*(line(*each) for each in told), *self._source(current)])
        elif current:
            rules = (each for each in self.state.snapshot.vocabulary.definitions if each.name == current.name)
            self._detail.show(line(each.doc, (f"  {each.file}:{each.line}", "dim")) for each in rules)
        else:
            self._detail.show(())

    @on(Rows.Chosen)
    def _toggle(self, event: Rows.Chosen) -> None:
        if isinstance(rule := event.item, Rule) and rule in self._groups:
            self._unfolded[rule] = not self._is_unfolded(rule)
            self._list()

    def action_fold(self, unfold: bool) -> None:
        if current := self._rows.current:
            rule = current if isinstance(current, Rule) else Rule(current.severity, current.rule)
            self._unfolded[rule] = unfold
            if not unfold:
                self._rows.point_at(self._rows.items.index(rule))
            self._list()

    def _is_unfolded(self, rule: Rule) -> bool:
        return self._unfolded.get(rule, len(self._groups[rule]) <= _MAX_UNFOLDED or len(self._groups) == 1)

    def _list(self) -> None:
        items: list[Rule | Finding] = []
        for rule, findings in self._groups.items():
            items += [rule, *(findings if self._is_unfolded(rule) else ())]
        unchecked = f"{self.state.check_problem}\nCtrl-R checks again." if self.state.check_problem else "Checking…"
        self._rows.show(items, self._rows.index, "Every invariant holds." if self._report else unchecked)
        self.on_rows_moved()

    def _source(self, finding: Finding) -> Iterator[Text]:
        texts = (self.state.skills.get(each) for each in finding.skills)
        skill = next((each for each in texts if each and (each.root, each.file) == (finding.root, finding.path)), None)
        return source_lines(skill, finding.line) if skill and finding.line else iter(())

    def _table(self, rule: Rule) -> FindingTable:
        if rule not in self._tables:
            self._tables[rule] = FindingTable(self._groups[rule], self.state.short_name)
        return self._tables[rule]

    def _draw(self, item: Rule | Finding) -> Text:
        if isinstance(item, Finding):
            return self._table(Rule(item.severity, item.rule)).row(item, self._rows.room)
        severity = (f"{SEVERITY_MARKS[item.severity]} {item.severity:8}", SEVERITY_STYLES[item.severity])
        fold = "▼ " if self._is_unfolded(item) else "▶ "
        return line((fold, "dim"), severity, (item.name, "bold"), (f"  {len(self._groups[item]):,}", "dim"))
