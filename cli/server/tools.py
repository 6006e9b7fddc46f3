"""How a function becomes a tool. It takes the library first, and its docstring is what the agent reads."""

from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from skilllog import BadInput
from skilllog.engine.printing import printable

Answer = dict[str, Any]

_MAX_ERROR_LENGTH = 4000

SkillName = Annotated[str, Field(description="A skill's id.")]
Reason = Annotated[str, Field(description="What you observed, for whoever reads the log.")]
Task = Annotated[str | None, Field(description="An id for the task at hand. Its edits can be rolled back together.")]
Trace = Annotated[str | None, Field(description="The error or output that shows it.")]


class Tool(NamedTuple):
    """A function that the server offers, with the hints that a client gets about it.

    `undoes` says that a write can remove or replace what was there, and `is_idempotent` that a repeat adds nothing.
    `routes` puts it in the small set for finding and loading skills.
    """

    function: Callable[..., Answer]
    writes: bool = False
    undoes: bool = False
    is_idempotent: bool = False
    routes: bool = False


def error_text(fault: BadInput) -> str:
    return printable(clipped(str(fault), _MAX_ERROR_LENGTH), keep="\n")


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}… ({len(text) - most:,} more characters)"
