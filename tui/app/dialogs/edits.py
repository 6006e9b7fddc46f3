"""Edge edits and rollbacks, which show what they would break before they are made."""

from collections.abc import Callable, Sequence
from functools import partial

from textual.containers import Horizontal
from textual.suggester import SuggestFromList
from textual.widget import Widget
from textual.widgets import Input, Label, Select

from skilllog import Library, Refused
from skilllog.engine.edits import Proposal, ShownEdge
from skilllog.engine.printing import printable
from skilllog.engine.repository import EDGE_TYPES
from skilllog.render import Lines, line, paragraph, proposal_lines

from ..state import State
from ..widgets.lines import TextPane
from .dialog import Dialog

_PREVIEWING = "Trying the edit"


class ChangeDialog(Dialog[None]):
    """Asks the reason for a `change`, which takes a library, a `reason` and `dry_run`, as `Library.rollback` does."""

    def __init__(self, state: State, heading: str, change: Callable[..., Proposal] | None, *fields: Widget) -> None:
        self.state = state
        self.change = change
        self._is_applying = False
        self.reason = Input(placeholder="why, for whoever reads the log", compact=True)
        self._preview = TextPane(id="preview")
        content = *fields, _field("Reason", self.reason), self._preview
        super().__init__(heading, "tab moves · enter in Reason applies", *content)

    def on_mount(self) -> None:
        self.try_it()

    def on_unmount(self) -> None:
        self.state.jobs.drop(_PREVIEWING)

    def try_it(self) -> None:
        if self.change:
            self._preview.show([line(("Trying it…", "dim"))])
            self._start(_PREVIEWING, self.change, dry_run=True)
        else:
            self.state.jobs.drop(_PREVIEWING)
            self._preview.show([line(("Name two skills to see what the edit would do. → completes a name.", "dim"))])

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.input is not self.reason:
            event.input.action_end()
            event.input.action_cursor_right()  # takes the suggestion
            self.focus_next()
        elif not event.value.strip():
            self.notify("Give a reason, so that whoever reads the log can judge the change.", severity="warning")
        elif self.change and not self._is_applying:
            self._is_applying = True
            self.state.jobs.drop(_PREVIEWING)
            self._start("Editing", self.change, dry_run=False)

    def _start(self, title: str, change: Callable[..., Proposal], *, dry_run: bool) -> None:
        def work(reason: str) -> Proposal:
            try:
                return change(self.state.library, reason=reason, dry_run=dry_run)
            except Refused as refusal:
                return refusal.proposal

        def done(proposal: Proposal) -> None:
            self._show(proposal_lines(proposal, dry_run=dry_run))
            if proposal.accepted and not dry_run:
                self.state.tell_of_edit(proposal)
                if self.is_active:
                    self.dismiss()

        self.state.jobs.start(
            title, partial(work, self.reason.value), done, lambda why: self._show(paragraph(why, "red"))
        )

    def _show(self, lines: Lines) -> None:
        self._is_applying = False
        if self.is_attached:
            self._preview.show(lines)


class EdgeDialog(ChangeDialog):
    def __init__(self, state: State, action: str, edge: ShownEdge) -> None:
        skills = (each for each in state.snapshot.vocabulary.skills if each == printable(each))
        names = SuggestFromList(skills, case_sensitive=False)
        self._action = _select(("add", "remove", "retype"), action)
        self._type = _select(EDGE_TYPES, edge.type)
        self._to = _select(EDGE_TYPES, next(each for each in EDGE_TYPES if each != edge.type))
        self._source = Input(printable(edge.source), suggester=names, compact=True)
        self._target = Input(printable(edge.target), "a skill", suggester=names, compact=True)
        self._real_ids = {printable(each): each for each in (edge.source, edge.target)}
        self._to_field = _field("New type", self._to)
        fields = {"Action": self._action, "Source": self._source, "Type": self._type, "Target": self._target}
        super().__init__(state, "Edit an edge", None, *map(_field, fields, fields.values()), self._to_field)

    def on_mount(self) -> None:
        self.set_focus(self.reason if self._target.value else self._target)

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input is not self.reason:
            self.on_select_changed()

    def on_select_changed(self) -> None:
        def change(library: Library, *, reason: str, dry_run: bool) -> Proposal:
            edit = library.propose_edge if dry_run else library.edit_edge
            return edit(action, source, type_, target, to=to if action == "retype" else None, reason=reason)

        action, type_, to = (str(each.value) for each in (self._action, self._type, self._to))
        source, target = (self._real_ids.get(end.value, end.value.strip()) for end in (self._source, self._target))
        self._to_field.display, self.change = action == "retype", change if source and target else None
        self.try_it()


def _select(choices: Sequence[str], chosen: str) -> Select[str]:
    return Select([(each, each) for each in choices], value=chosen, allow_blank=False, compact=True)


def _field(label: str, widget: Widget) -> Horizontal:
    return Horizontal(Label(label), widget, classes="field")
