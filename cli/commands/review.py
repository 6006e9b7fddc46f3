"""`review`."""

import sys
from pathlib import Path
from typing import Annotated

from skilllog import render
from skilllog.dsl import BadInput, plural
from skilllog.engine import edits, files, references

from . import Arg, Context, Reply
from .context import LlmModel, endpoint_of

_MAX_MEBIBYTES = 64
_QUESTIONS_SHOWN = 20


def review(
    context: Context,
    everything: Annotated[bool, Arg("--all", "Also list what is sure, answered, or read as nothing.")] = False,
    limit: Annotated[int | None, Arg("-n --limit N", "Only the first: 20 in text, by default.", least=1)] = None,
    answers: Annotated[
        Path | None, Arg("--answers FILE", 'Save its lines of {"id", "answer"}; `-` is standard input.', in_repl=False)
    ] = None,
    write: Annotated[bool, Arg("--write", "Save the answers that agents have put in the log.")] = False,
    # It is not taken from the environment, since a bare `review` must not write.
    llm_url: Annotated[
        str | None, Arg("--llm-url URL", "Have the model at this endpoint answer, and save that.", in_repl=False)
    ] = None,
    llm_model: LlmModel = None,
) -> Reply:
    """List the readings that are in doubt, or save answers to them."""
    library = context.open()
    if answers:
        text = sys.stdin.read() if str(answers) == "-" else files.read_text(answers, str(answers), _MAX_MEBIBYTES)
        if not text.strip():
            raise BadInput(f"{answers} has no answers")
        return _saved(library.save_answers(edits.read_answers(text, str(answers))))
    if write:
        return _saved(library.save_answers())
    asked = library.review(all=everything)
    if endpoint := endpoint_of(llm_url, llm_model) if llm_url else None:
        return _saved(library.save_answers(library.model_answers(asked[:limit], endpoint)))
    shown = asked[: limit or (_QUESTIONS_SHOWN if context.form == "text" and not everything else None)]
    counted = plural(len(asked), "question") + (f", of which these are the first {len(shown)}" * (shown != asked))
    note = f"{counted}; answer in `skilllog tui`, or with --answers FILE" if asked else "no reading is in doubt"
    return Reply(data=shown, lines=render.question_lines(shown), note=note)


def _saved(count: int) -> Reply:
    told = f"saved {plural(count, 'answer')} in {references.ANSWERS_FILE}; commit it" if count else "no answer to save"
    return Reply(data={"saved": count}, lines=[render.line(told)])
