"""The tools with which an agent confirms what is read from the skills' texts."""

from dataclasses import asdict
from typing import Annotated

from pydantic import Field

from skilllog import Library
from skilllog.engine.edits import MEANINGS

from .tools import Answer, Task, Tool


def review(library: Library, limit: Annotated[int, Field(ge=1, le=100)] = 25) -> Answer:
    """Get questions on how skills relate, and which files they use. Judge by the evidence, then call `answer`."""
    asked = library.review()
    # The reading is left out, so that it cannot sway the agent.
    shown = ("id", "kind", "source", "target", "evidence")
    choices = {each.kind: {choice: MEANINGS[choice] for choice in each.choices} for each in asked[:limit]}
    questions = [{key: value for key, value in asdict(each).items() if key in shown} for each in asked[:limit]]
    return {"questions": questions, "choices": choices, "open": len(asked)}


def answer(
    library: Library,
    answers: Annotated[dict[str, str], Field(description="A choice for each question's id.")],
    task: Task = None,
) -> Answer:
    """Log answers to `review`. They count at once, and the owner saves them with `skilllog review --write`."""
    logged = library.log_answers(answers, task=task)
    return {"logged": logged, "open": len(library.review())}


TOOLS = (Tool(review), Tool(answer, writes=True, is_idempotent=True))
