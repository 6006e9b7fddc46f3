"""The readings that are in doubt, each answered with a key."""

from itertools import count
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from skilllog.engine.edits import MEANINGS, Question
from skilllog.engine.facts import ANSWERS_FILE
from skilllog.render import Lines, evidence_lines, line, question_title

from ..state import State
from .view import ListView

_KEYS = "abcd"
_NO_QUESTIONS = (
    "No reading is in doubt. A sentence that names a skill or a file, and could mean two things, would show here."
)


class ReviewView(ListView[Question]):
    ABOUT = f"What is read from the texts and is in doubt, with what matters most first. Answers go to {ANSWERS_FILE}."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "confirm", "Confirm", tooltip="Confirm the reading, which is marked"),
        Binding("a", "choose(0)", "Choose", key_display="a-d"),
        *(Binding(key, f"choose({number})", show=False) for number, key in enumerate(_KEYS) if number),
        Binding("u", "ask_again", "Ask again", tooltip="Bring back the last question, to change its answer"),
    ]

    def __init__(self, state: State) -> None:
        super().__init__(state)
        # An answered question leaves the list at once, while its answer is saved in the background.
        self._answered: dict[str, Question] = {}
        self._asked_again: dict[str, Question] = {}
        self._saves = count(1)
        self._questions: list[Question] | None = None

    def renew(self) -> None:
        self.state.jobs.start("Finding questions", lambda: self.state.library.review(), self._take, background=True)

    def details(self, question: Question) -> Lines:
        for key, each in zip(_KEYS, question.choices, strict=False):
            choice = (f"{each} (y)", "green") if each == question.reading else each
            yield line((f"{key} ", "bold"), choice, (f": {MEANINGS[each]}", "dim"))
        yield from (line(), *evidence_lines(question))

    def action_confirm(self) -> None:
        if question := self.rows.current:
            self._answer(question, question.reading)

    def action_choose(self, number: int) -> None:
        if (question := self.rows.current) and number < len(question.choices):
            self._answer(question, question.choices[number])

    def action_ask_again(self) -> None:
        if self._answered:
            id_, question = self._answered.popitem()
            self._asked_again = {id_: question} | self._asked_again
            self.rows.show([question], 0)
            self.update()

    def _answer(self, question: Question, choice: str) -> None:
        def failed(problem: str) -> None:
            self._answered.pop(question.id, None)
            self.state.jobs.notify(problem, "error")
            self.update()

        self._answered[question.id] = question
        self.update()
        self.state.jobs.start(
            f"Saving answer {next(self._saves)}",
            lambda: self.state.library.save_answers({question.id: choice}),
            lambda _: self.state.refresh(quietly=True),
            failed,
        )

    def _take(self, questions: list[Question]) -> None:
        self._questions = questions
        self.update()

    def update(self) -> None:
        # The order may change with each answer, and the question under the cursor must not.
        current = self.rows.current
        asked = self._asked_again | {each.id: each for each in self._questions or ()}
        waiting = [each for each in asked.values() if each.id not in self._answered]
        index = next((n for n, each in enumerate(waiting) if current and each.id == current.id), self.rows.index)
        empty = "Reading the texts…" if self._questions is None else _NO_QUESTIONS
        self.show_rows(waiting, index, empty)
        self.rows.border_title = f"Questions: {len(waiting):,}"
        self.rows.border_subtitle = f"{len(self._answered):,} answered in {ANSWERS_FILE}" if self._answered else ""

    def row(self, question: Question) -> Text:
        title = question_title(question, self.state.short_name)
        return title + line((f"  {question.reading} {question.confidence:.0%}", "dim"))
