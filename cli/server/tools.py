"""How a function becomes a tool. It takes the library first, and its docstring is what the agent reads."""

from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

from pydantic import Field

Answer = dict[str, Any]

SkillName = Annotated[str, Field(description="A skill's id.")]
Reason = Annotated[str, Field(description="What you observed, for whoever reads the log.")]
Task = Annotated[str | None, Field(description="An id for the task at hand. Its edits can be rolled back together.")]
Trace = Annotated[str | None, Field(description="The error or output that shows it.")]


class Tool(NamedTuple):
    function: Callable[..., Answer]
    writes: bool = False


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}… ({len(text) - most:,} more characters)"
