"""The questions of `review`."""

from collections.abc import Iterable, Iterator

from rich.text import Text

from skilllog.engine.edits import Question

from .text import line

_ASKED = {"edge": "has what edge to", "file": "does what with", "reference": "means what by"}


def question_title(question: Question) -> Text:
    return line((question.source, "cyan"), f" {_ASKED[question.kind]} ", (question.target, "bold"), "?")


def question_lines(questions: Iterable[Question]) -> Iterator[Text]:
    for number, each in enumerate(questions):
        if number:
            yield line()
        yield line((f"{each.id}  ", "dim")) + question_title(each)
        yield from (line("  ") + quoted for quoted in evidence_lines(each))
        others = ", ".join(choice for choice in each.choices if choice != each.reading)
        yield line("  ", (each.reading, "green"), (f" ({each.confidence:.0%}), or {others}", "dim"))


def evidence_lines(question: Question) -> Iterator[Text]:
    for quote in question.evidence:
        yield line((f"{quote.file}:{quote.line}", "dim"), (f"  under: {quote.under}" if quote.under else "", "dim"))
        yield line("  ", quote.text)
