"""The rule editor, or workbench: an invariant, and its violations as you type."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container

from skilllog import Finding, operations
from skilllog.dsl import plural
from skilllog.render import line, paragraph

from ...interpreter import Vocabulary
from ..dialogs.dialog import AskDialog, ConfirmDialog, PickDialog, ProofDialog
from ..rule_buffer import BufferCheck, RuleBuffer
from ..state import State
from ..widgets.editor import Editor
from ..widgets.finding_rows import finding_row
from ..widgets.lines import Rows, TextPane
from .findings import FindingActions

_TRYING = "Trying the rule"
_TYPING_PAUSE_SECONDS = 0.2


class RulesView(FindingActions):
    ABOUT = "Edit an invariant, and its violations follow as you type. Nothing else sees it until it is saved."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "save", "Save", tooltip="Save the rules, so that `skilllog check` enforces them"),
        Binding("ctrl+o", "pick_file", "Open", tooltip="Open one of your rule files"),
        Binding("ctrl+n", "new", "New", tooltip="Start a new invariant"),
        Binding("escape", "switch", "Editor/results", tooltip="Move between the editor and the violations"),
        Binding("w", "why", "Why", tooltip="Open the proof of the violation"),
        Binding("o", "open", show=False, tooltip="Open the violation's file"),
    ]

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._buffer = RuleBuffer()
        self._check: BufferCheck | None = None
        self._editor = Editor(self._vocabulary, self._buffer.text)
        self._editor.border_subtitle = "tab completes · F1 leaves"
        self._rows: Rows[Finding] = Rows(lambda each: finding_row(each, self._rows.room, state.short_name), lines=2)
        self._rows.border_title = "Violations"
        self._faults = TextPane(id="faults")
        self._faults.display = self._faults.can_focus = False

    def compose(self) -> ComposeResult:
        with Container(id="bench"):
            yield self._editor
            yield self._rows
        yield self._faults

    @property
    def finding(self) -> Finding | None:
        return self._rows.current

    @property
    def unsaved(self) -> str:
        return "the rule in the workbench" if self._buffer.is_changed else ""

    def renew(self) -> None:
        if self._buffer.file and not self._buffer.is_changed:
            self._open(self._buffer.name, quietly=True)
        self._try()

    def on_text_area_changed(self) -> None:
        self._buffer = replace(self._buffer, text=self._editor.area.text)
        self._name_the_editor()
        self.run_worker(self._try_after_a_pause, exclusive=True)  # type: ignore[arg-type]

    def prove(self, fact: str) -> None:
        if check := self._check:
            work = partial(check.buffer.why, self.state.interpreter.scratchpad, fact)
            self.state.jobs.start("Proving", work, lambda proof: self.app.push_screen(ProofDialog(proof)))

    def action_switch(self) -> None:
        (self._rows if self._editor.area.has_focus else self._editor.area).focus()

    def action_save(self) -> None:
        if self._buffer.file:
            self._save(str(self._buffer.file))
        else:
            suggested = str(operations.main_rule_file(self.state.library.session))
            self.ask(AskDialog("Add the rules to", "enter saves", suggested), self._save)

    def action_pick_file(self) -> None:
        def offer(paths: list[Path]) -> None:
            files = [str(each.relative_to(Path.cwd()) if each.is_relative_to(Path.cwd()) else each) for each in paths]
            self.ask(PickDialog("Open a rule file", lambda text: [each for each in files if text in each]), self._open)

        in_use = partial(operations.rule_files_in_use, self.state.library.session)
        self._unless_unsaved(lambda: self.state.jobs.start("Listing", in_use, offer))

    def action_new(self) -> None:
        self._unless_unsaved(lambda: self._take(RuleBuffer()))

    def _unless_unsaved(self, go_on: Callable[[], None]) -> None:
        if self._buffer.is_changed:
            self.ask(ConfirmDialog("Not saved", "Drop the changes in the editor?"), lambda _: go_on())
        else:
            go_on()

    def _open(self, file: str, *, quietly: bool = False) -> None:
        def take(buffer: RuleBuffer) -> None:
            if not quietly or (not self._buffer.is_changed and buffer.text != self._buffer.text):
                self._take(buffer)

        self.state.jobs.start("Opening", lambda: RuleBuffer.of_file(file), take)

    def _take(self, buffer: RuleBuffer) -> None:
        self._buffer, self._check = buffer, None
        self._editor.area.set_text(buffer.text)

    def _save(self, file: str) -> None:
        def done(saved: tuple[RuleBuffer, str]) -> None:
            buffer, outcome = saved
            if buffer.text != text:  # the rule was added to a file, which the editor now shows whole
                self._take(buffer)
            self._buffer = replace(buffer, text=self._editor.area.text)
            self._name_the_editor()
            self.state.jobs.notify(f"Saved {buffer.name}; {outcome}")
            self.state.reload()

        text = self._buffer.text
        self.state.jobs.start("Saving", partial(self._buffer.saved, self.state.interpreter.scratchpad, file), done)

    async def _try_after_a_pause(self) -> None:
        await asyncio.sleep(_TYPING_PAUSE_SECONDS)
        self._try()

    def _try(self) -> None:
        self._name_the_editor()
        work = partial(self._buffer.checked, self.state.interpreter.scratchpad)
        self.state.jobs.start(_TRYING, work, self._show, partial(self._show_problem, is_error=True))

    def _show(self, check: BufferCheck) -> None:
        now, before = ({finding.fact for finding in each.findings} for each in (check, self._check or check))
        changes = (("+", now - before, "red"), ("-", before - now, "green"))
        counts = ((f"  {sign}{len(facts):,}", style) for sign, facts, style in changes if facts)
        title = line(plural(len(check.findings), "violation"), *counts)
        self._check, self._rows.border_title = check, title
        self._rows.show(check.findings, empty="It holds." if check.has_invariant else "There is no invariant here yet.")
        self._show_problem("\n".join(check.warnings), is_error=False)

    def _show_problem(self, problem: str, *, is_error: bool) -> None:
        """Shows an error or warnings. The last violations stay, dimmed, so that the view does not jump mid-word."""
        self._rows.set_class(is_error, "-stale")
        self._faults.display = bool(problem)
        self._faults.show(paragraph(problem, "red" if is_error else "yellow"))

    def _name_the_editor(self) -> None:
        self._editor.border_title = line(
            self._buffer.name, (" · not saved" if self._buffer.is_changed else "", "yellow")
        )

    def _vocabulary(self) -> Vocabulary:
        return self._check.vocabulary if self._check else self.state.snapshot.vocabulary
