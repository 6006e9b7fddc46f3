"""Edge edits and rollbacks, which show what they would break, and verdicts on the edges that are read from prose."""

from collections.abc import Callable
from functools import partial
from typing import Any

from textual.app import App, ComposeResult
from textual.containers import Horizontal
from textual.suggester import SuggestFromList
from textual.widget import Widget
from textual.widgets import Input, Label, Select

from skilllog import Library, Refused
from skilllog.engine.edits import Proposal, ShownEdge
from skilllog.engine.log import LogEntry
from skilllog.engine.printing import printable
from skilllog.engine.refactoring import Adoption
from skilllog.engine.repository import EDGE_TYPES
from skilllog.engine.views import MapEdge
from skilllog.render import line, paragraph, proposal_lines

from ..state import State
from ..widgets.lines import TextPane
from .dialog import ConfirmDialog, Dialog

_PREVIEWING = "Trying the edit"

Change = Callable[[Library], Proposal]


class ChangeDialog(Dialog[None]):
    def __init__(self, state: State, heading: str) -> None:
        super().__init__(heading, "tab moves · enter in Reason applies")
        self.state = state
        self.reason = Input(placeholder="why, for whoever reads the log", compact=True, id="reason")
        self.preview = TextPane(id="preview")
        self._is_applying = False

    def dry_run(self) -> Change | None:
        """The change to preview, or None while the form is not filled in."""
        raise NotImplementedError

    def change(self, reason: str) -> Change:
        raise NotImplementedError

    def try_it(self) -> None:
        if dry_run := self.dry_run():
            self.preview.show([line(("Trying it…", "dim"))])
            self.state.jobs.start(_PREVIEWING, lambda: dry_run(self.state.library), self._show, self._fail)
        else:
            self.state.jobs.drop(_PREVIEWING)
            self.preview.show([line(("Name two skills to see what the edit would do. → completes a name.", "dim"))])

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.input is not self.reason:
            event.input.action_end()
            event.input.action_cursor_right()  # takes the suggestion
            self.focus_next()
        elif not event.value.strip():
            self.notify("Give a reason, so that whoever reads the log can judge the change.", severity="warning")
        elif self.dry_run() and not self._is_applying:
            self._is_applying = True
            self.state.jobs.drop(_PREVIEWING)
            self.state.jobs.start(
                "Editing", partial(_outcome, self.state, self.change(event.value)), self._finish, self._fail
            )

    def on_unmount(self) -> None:
        self.state.jobs.drop(_PREVIEWING)

    def _show(self, proposal: Proposal) -> None:
        self.preview.show(proposal_lines(proposal, dry_run=True))

    def _fail(self, problem: str) -> None:
        self._is_applying = False
        if self.is_attached:
            self.preview.show(paragraph(problem, "red"))

    def _finish(self, proposal: Proposal) -> None:
        self._is_applying = False
        if proposal.accepted:
            entry = proposal.entries[-1]
            self.state.jobs.notify(f"Logged as entry {entry.number}: {entry.summary}")
            self.state.refresh()
        if proposal.accepted and self.is_active:
            self.dismiss()
        elif self.is_attached:
            self.preview.show(proposal_lines(proposal))


class EdgeDialog(ChangeDialog):
    def __init__(self, state: State, action: str, edge: ShownEdge) -> None:
        super().__init__(state, "Edit an edge")
        names = SuggestFromList(
            [each for each in state.snapshot.vocabulary.skills if each == printable(each)], case_sensitive=False
        )
        self._action = _select(("add", "remove", "retype"), action)
        self._source = Input(printable(edge.source), suggester=names, compact=True, id="source")
        self._type = _select(EDGE_TYPES, edge.type)
        self._target = Input(printable(edge.target), "a skill", suggester=names, compact=True, id="target")
        self._to = _select(EDGE_TYPES, next(each for each in EDGE_TYPES if each != edge.type))
        self._to_field = _field("New type", self._to)
        self._real_ids = {printable(each): each for each in (edge.source, edge.target)}

    def content(self) -> ComposeResult:
        yield _field("Action", self._action)
        yield _field("Source", self._source)
        yield _field("Type", self._type)
        yield _field("Target", self._target)
        yield self._to_field
        yield _field("Reason", self.reason)
        yield self.preview

    def on_mount(self) -> None:
        self.set_focus(self.reason if self._target.value else self._target)
        self.on_select_changed()

    def on_select_changed(self) -> None:
        self._to_field.display = self._action.value == "retype"
        self.try_it()

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input is not self.reason:
            self.try_it()

    def dry_run(self) -> Change | None:
        edit, to = self._edit()
        return (lambda library: library.propose_edge(*edit, to=to)) if all(edit) else None

    def change(self, reason: str) -> Change:
        edit, to = self._edit()
        return lambda library: library.edit_edge(*edit, to=to, reason=reason)

    def _edit(self) -> tuple[tuple[str, str, str, str], str | None]:
        source, target = (self._real_ids.get(end.value, end.value.strip()) for end in (self._source, self._target))
        action = str(self._action.value)
        return (action, source, str(self._type.value), target), str(self._to.value) if action == "retype" else None


class RollbackDialog(ChangeDialog):
    """Rolls back one entry or, with `whole_task`, every edit in its task."""

    def __init__(self, state: State, entry: LogEntry, *, whole_task: bool) -> None:
        super().__init__(state, f"Roll back the task {entry.task}" if whole_task else f"Roll back entry {entry.number}")
        self._task_id = entry.task if whole_task else None
        self._entry = None if whole_task else entry.number

    def content(self) -> ComposeResult:
        yield _field("Reason", self.reason)
        yield self.preview

    def on_mount(self) -> None:
        self.try_it()

    def dry_run(self) -> Change:
        return lambda library: library.rollback(reason="", task=self._task_id, entry=self._entry, dry_run=True)

    def change(self, reason: str) -> Change:
        return lambda library: library.rollback(reason=reason, task=self._task_id, entry=self._entry)


def _outcome(state: State, change: Change) -> Proposal:
    """Makes a change, and gives its proposal whether it was accepted or refused."""
    try:
        return change(state.library)
    except Refused as refusal:
        return refusal.proposal


def _select(choices: tuple[str, ...], chosen: str) -> Select[str]:
    return Select([(each, each) for each in choices], value=chosen, allow_blank=False, compact=True)


def _field(label: str, widget: Widget) -> Horizontal:
    return Horizontal(Label(label), widget, classes="field")


def accept_or_reject(state: State, edge: MapEdge, *, accept: bool) -> None:
    """Logs the edge as added or as removed. The log keeps either, and can roll it back."""
    action, verdict = ("add", "accepted") if accept else ("remove", "rejected")

    def edit(library: Library) -> Proposal:
        reason = f"{verdict} as read from {edge.origin}"
        return library.edit_edge(action, edge.source, edge.type, edge.target, reason=reason)

    def done(proposal: Proposal) -> None:
        if proposal.accepted:
            state.jobs.notify(f"{verdict.capitalize()}, as entry {proposal.entries[-1].number}. 5, then r undoes it.")
            state.refresh()
        else:
            state.jobs.notify(f"Refused: {Refused(proposal)}", "error")

    state.jobs.start(f"Logging {edge.source} {edge.type} {edge.target}", partial(_outcome, state, edit), done)


def declare_edge(app: App[Any], state: State, edge: MapEdge) -> None:
    """Writes the edge into its source's front matter, once the user agrees."""

    def adopt() -> Adoption:
        return state.library.adopt(edges=[(edge.source, edge.type, edge.target)], write=True)

    def done(adoption: Adoption) -> None:
        if adoption.written:
            state.reload()
        else:
            reasons = "; ".join(each.message or "" for each in (*adoption.refused, *adoption.skipped))
            state.jobs.notify(f"Not declared: {reasons or 'a file has it already'}", "warning")

    dialog = ConfirmDialog("Declare the edge", f"Write `{edge.type}: {edge.target}` in the file of {edge.source}?")
    app.push_screen(dialog, lambda agreed: state.jobs.start("Declaring", adopt, done) if agreed else None)
