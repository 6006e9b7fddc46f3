"""What diagnosis and maintenance give back. A score of None is unknown."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from skilllog.dsl import as_literal

from ..log import LogEntry

ActionName = Literal["merge", "repair", "retire", "add_validator", "add_adapter"]

_MAX_RISK_PATH_STEPS = 8


@dataclass(frozen=True, kw_only=True, slots=True)
class Scores:
    """The paper's U, R, C, F and G, each from 0 to 1."""

    utility: float | None
    redundancy: float | None
    compatibility: float | None
    failure_rate: float | None
    validation_gap: float | None


@dataclass(frozen=True, kw_only=True, slots=True)
class SkillHealth(Scores):
    """One skill's scores. `risk_parent` is its riskiest `dep` parent; `invoked` counts uses whose end nobody saw.

    With no contract and no run, `scored` is false: `health` and `risk` rest on the text alone, and are to be read as
    unknown, as is a `validation_gap` of 1. A copy or a fixture is `secondary`.
    """

    id: str
    health: float | None
    local_risk: float | None
    risk: float | None
    risk_parent: str | None
    worked: int
    failed: int
    invoked: int
    failure_modes: tuple[str, ...]
    scored: bool = True
    secondary: bool = False


@dataclass(frozen=True)
class Concern:
    """Something to mend. Its kind is error, failing, broken, loading, drift, overlap, size, warning or a team's own."""

    kind: str
    message: str
    path: str | None
    line: int | None
    weight: float


@dataclass(frozen=True)
class Priority:
    """A part to mend, its heaviest concern first. With no `kind`, the id is a file, a folder, or "" for the library."""

    id: str
    kind: str | None
    priority: float
    dependents: int
    uses: int
    concerns: tuple[Concern, ...]

    @property
    def fact(self) -> str:
        """The fact to ask `why` of."""
        return f"priority({as_literal(self.id)}, Priority)"


@dataclass(frozen=True)
class HealthReading:
    entry: int
    time: str
    health: float
    skills: int
    after_maintenance: bool


@dataclass(frozen=True)
class Health:
    """A library's health. `scores` are means over the skills where each is known; `skills` has the riskiest first.

    `scored` is false where too few skills are scored for `health` to be known. `priorities` is what to mend, in order.
    """

    health: float | None
    scores: Scores
    skills: list[SkillHealth]
    trend: list[HealthReading]
    baseline: float | None
    dropped: bool
    scored: bool = True
    priorities: list[Priority] = field(default_factory=list)

    @property
    def riskiest(self) -> list[SkillHealth]:
        """The skills whose risk is known, less copies and fixtures."""
        return [skill for skill in self.skills if skill.scored and not skill.secondary]

    def about(self, part: str) -> "Health":
        """The same, with only this part's scores and concerns."""
        skills, items = [each for each in self.skills if each.id == part], self.priorities
        return replace(self, skills=skills, priorities=[each for each in items if each.id == part])

    def of(self, skill: str) -> SkillHealth:
        return self._by_id[skill]

    def risk_path(self, skill: str) -> list[SkillHealth]:
        """The way that risk took to the skill, from upstream down. Steps far upstream weigh little, and are cut."""
        way = [self.of(skill)]
        while (parent := way[-1].risk_parent) and len(way) < _MAX_RISK_PATH_STEPS and self.of(parent) not in way:
            way.append(self.of(parent))
        return way[::-1]

    @cached_property
    def _by_id(self) -> dict[str, SkillHealth]:
        return {skill.id: skill for skill in self.skills}


@dataclass(frozen=True)
class LostLine:
    """A line of a merged skill's file that its survivor lacks."""

    line: int
    text: str


@dataclass(frozen=True)
class Action:
    """One maintenance change. `skills` has the one that goes, changes or is made, then its survivor or source."""

    action: ActionName
    skills: tuple[str, ...]
    reason: str
    # What the log would get, which holds any new text.
    entry: LogEntry = field(repr=False, compare=False)
    lost: tuple[LostLine, ...] = ()

    @property
    def fact(self) -> str:
        """The fact to ask `why` of. For an action that follows from earlier ones, it holds once those are applied."""
        if self.action == "add_adapter":
            type_, _, have = self.entry.details["contract"]["inputs"]["given"].partition("/")
            return f"add_adapter({as_literal(type_)}, {as_literal(have)}, Want, Converter)"
        rest = {"merge": ", Survivor", "repair": ", Source, From", "retire": "", "add_validator": ", Check, Source"}
        return f"{self.action}({as_literal(self.skills[0])}{rest[self.action]})"


@dataclass(frozen=True)
class OpenWork:
    """An action that is called for, but has no material or would break an invariant."""

    action: ActionName
    skills: tuple[str, ...]
    reason: str


@dataclass(frozen=True)
class Maintenance:
    """The result of maintenance. `task` is set once the actions are logged, and `rollback(task=task)` undoes them.

    `scored` is false where too few skills are scored for the two values of health to be known.
    """

    actions: list[Action]
    open: list[OpenWork]
    refused: list[OpenWork]
    health_before: float | None
    health_after: float | None
    skills_before: int
    skills_after: int
    task: str | None = None
    out: Path | None = None
    notes: tuple[str, ...] = ()
    scored: bool = True


@dataclass(frozen=True)
class Draft:
    """A proposed contract. `text` is the resulting contract.yaml; `new_types` are those that no other skill uses."""

    skill: str
    contract: Mapping[str, Any]
    text: str
    drafted_by: str
    new_types: tuple[str, ...] = ()
    entry: int | None = None
    file: Path | None = None
