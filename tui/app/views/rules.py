"""The rule editor, or workbench: an invariant, and its violations as you type."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container

from skilllog import BadInput, Finding, Source, operations
from skilllog.cli.commands.command import path_of
from skilllog.dsl import plural
from skilllog.engine.datalog import Step
from skilllog.render import line, paragraph

from ...interpreter import Vocabulary
from ...interpreter.scratchpad import with_added
from ..dialogs.dialog import AskDialog, ConfirmDialog, Dialog
from ..state import State
from ..widgets.editor import Editor
from ..widgets.finding_rows import finding_row
from ..widgets.lines import Rows, TextPane
from .findings import FindingActions

_TYPING_PAUSE_SECONDS = 0.2
_STARTER = """\
# Change the 80, or anything else.
invariant brief_description(S)
    warning if description(S, Text)
        and N = length(Text) and N < 80
    message "{S} is described in only {N} characters".
"""


class Trial(NamedTuple):
    """What the editor's text gave when it last compiled."""

    source: Source
    findings: tuple[Finding, ...]
    has_invariant: bool
    warnings: list[str]
    vocabulary: Vocabulary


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
        # The file that the editor stands in for, with its text as last read or saved.
        self._file: Path | None = None
        self._original = _STARTER
        self._trial: Trial | None = None
        self._editor = Editor(lambda: (self._trial or state.snapshot).vocabulary, _STARTER)
        self._editor.border_subtitle = "tab completes · F1 leaves"
        self.rows = Rows(lambda each: finding_row(each, self.rows.room, state.snapshot.short_names), lines=2)
        self._faults = TextPane(id="faults", can_focus=False)
        self._faults.display = False

    def compose(self) -> ComposeResult:
        yield Container(self._editor, self.rows, id="bench")
        yield from (self._faults, self._editor.menu)

    @property
    def unsaved(self) -> str:
        return "the rule in the workbench" if self._editor.text != self._original else ""

    def renew(self) -> None:
        def take(file: Path, text: str) -> None:
            if file == self._file and text != self._original and not self.unsaved:
                self._take(file, text)

        if self._file:
            self._read(self._file, take)
        self._try()

    def update(self) -> None:
        self._editor.border_title = line(self._source.name, (" · not saved" if self.unsaved else "", "yellow"))

    def on_text_area_changed(self) -> None:
        async def try_after_a_pause() -> None:
            await asyncio.sleep(_TYPING_PAUSE_SECONDS)
            self._try()

        self.update()
        self.run_worker(try_after_a_pause, exclusive=True)  # type: ignore[arg-type]

    def proof_of(self, fact: str) -> Step:
        with self.state.scratchpad.trying((self._trial and self._trial.source) or self._source) as library:
            return library.why(fact)

    def action_switch(self) -> None:
        (self.rows if self._editor.has_focus else self._editor).focus()

    def action_save(self) -> None:
        if self._file:
            self._save(self._file)
        else:
            suggested = str(operations.main_rule_file(self.state.library.session))
            self.ask(AskDialog("Add the rules to", "enter saves", suggested), lambda file: self._save(path_of(file)))

    def action_pick_file(self) -> None:
        def offer(paths: list[Path]) -> None:
            files: Rows[Path] = Rows(lambda file: line(str(file)))
            files.items = [each.relative_to(Path.cwd()) if each.is_relative_to(Path.cwd()) else each for each in paths]
            files.empty = "There is none."
            self.ask(Dialog[Path]("Open a rule file", "enter opens", files), lambda file: self._read(file, self._take))

        in_use = partial(operations.rule_files_in_use, self.state.library.session)
        self._unless_unsaved(lambda: self.state.jobs.start("Listing", in_use, offer))

    def action_new(self) -> None:
        self._unless_unsaved(lambda: self._take(None, _STARTER))

    @property
    def _source(self) -> Source:
        return Source(self._file.as_posix() if self._file else "new rule", self._editor.text, self._file)

    def _unless_unsaved(self, go_on: Callable[[], None]) -> None:
        if self.unsaved:
            self.ask(ConfirmDialog("Not saved", "Drop the changes in the editor?"), lambda _: go_on())
        else:
            go_on()

    def _read(self, file: Path, then: Callable[[Path, str], None]) -> None:
        def read() -> str:
            if (text := operations.read_rules(file)) is None:
                raise BadInput(f"there is no file {file}")
            return text

        self.state.jobs.start("Opening", read, partial(then, file))

    def _take(self, file: Path | None, text: str) -> None:
        self._file = file
        self._original = text
        self._trial = None
        self._editor.set_text(text)

    def _save(self, file: Path) -> None:
        """A new rule is added to what the file has, and the editor then shows the file whole."""
        typed, opened_as = self._editor.text, self._original if self._file else None

        def save() -> tuple[str, str]:
            on_disk = operations.read_rules(file)
            if opened_as is not None and on_disk not in (None, opened_as):
                raise BadInput(f"{file} has changed since it was opened, so nothing was written")
            text = with_added(file, typed) if opened_as is None and on_disk is not None else typed
            return text, self.state.scratchpad.enforce(file, text).remark

        def done(saved: tuple[str, str]) -> None:
            self._file = file
            self._original, remark = saved
            if self._original != typed:
                self._take(file, self._original)
            self.update()
            self.state.jobs.notify(f"Saved {file}; {remark}")
            self.state.reload()

        self.state.jobs.start("Saving", save, done)

    def _try(self) -> None:
        def work(source: Source) -> Trial:
            with self.state.scratchpad.trying(source) as library:
                own = [each.name for each in library.rules() if each.kind == "invariant" and each.file == source.name]
                warnings = [each for each in library.warnings if each.startswith(f"{source.name}:")]
                return Trial(source, library.check(only=own).findings, bool(own), warnings, Vocabulary.of(library))

        self.state.jobs.start("Trying the rule", partial(work, self._source), self._show, self._show_problem)

    def _show(self, trial: Trial) -> None:
        now, before = ({finding.fact for finding in each.findings} for each in (trial, self._trial or trial))
        changes = (("+", now - before, "red"), ("-", before - now, "green"))
        counts = ((f"  {sign}{len(facts):,}", style) for sign, facts, style in changes if facts)
        self._trial = trial
        self.rows.border_title = line(plural(len(trial.findings), "violation"), *counts)
        self.rows.show(trial.findings, 0, "It holds." if trial.has_invariant else "There is no invariant here yet.")
        self._show_problem("\n".join(trial.warnings), is_error=False)

    def _show_problem(self, problem: str, *, is_error: bool = True) -> None:
        """Shows an error or warnings. The last violations stay, dimmed, so that the view does not jump mid-word."""
        self.rows.set_class(is_error, "-stale")
        self._faults.display = bool(problem)
        self._faults.show(paragraph(problem, "red" if is_error else "yellow"))
