"""All that a user can choose when opening a library."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from skilllog.dsl import Value

from ..datalog import Limits

# What is being done, how much of it is done, and how much there is, if that is known.
Progress = Callable[[str, int, int | None], None]


@dataclass(frozen=True, kw_only=True)
class Options:
    roots: tuple[Path, ...]
    rules: tuple[Path, ...] = ()
    params: Mapping[str, Value] = field(default_factory=dict)
    engine: str = "auto"
    limits: Limits = field(default_factory=Limits)
    store: str | None = None
    at: int | None = None
    actor: str | None = None
    model: str | None = None
    progress: Progress = lambda task, done, total: None
