"""The facts that the log states of runs and of upkeep. None is worked out until a rule reads it."""

from bisect import insort
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import cache, partial
from itertools import islice

from skilllog.dsl import BadInput, Value

from ..graph import History, SkillGraph
from ..log import LogEntry
from .inputs import BulkInput, Input, KeyedInput, ParamInput, SourcedRows
from .log_facts import origin_of
from .reading_facts import answer_rows

_SECONDS_A_DAY = 86_400


class _RunIndex:
    """The log's runs, kept so that the newest are found without reading the rest. Each entry is taken in once."""

    def __init__(self, history: History, graph: SkillGraph) -> None:
        self._history, self._graph = history, graph
        self._clear()

    def _clear(self) -> None:
        self._last: LogEntry | None = None
        self._in_tasks: list[LogEntry] = []
        self._by_day: list[tuple[float, int]] = []  # with the entry's number
        self._by_skill: dict[str, list[LogEntry]] = defaultdict(list)
        self._with_request: dict[tuple[str, bool], list[LogEntry]] = defaultdict(list)

    def uses(self, count: int, skill: Value | None = None) -> SourcedRows:
        """Each skill with its task, for the newest tasks of the log or of one skill."""
        self._catch_up()
        tasks: set[str | None] = set()
        for run in self._newest(self._in_tasks if skill is None else self._by_skill.get(str(skill), [])):
            tasks.add(run.task)
            if len(tasks) > count:
                return
            if (used := self._history.skills_of(run)[0]) in self._graph.skills:
                yield (used, run.task or ""), origin_of(run)

    def requests(self, count: int) -> SourcedRows:
        """The newest requests that each skill failed, and the newest that it did not."""
        self._catch_up()
        for (skill, _), runs in self._with_request.items():
            for run in islice(self._newest(runs), count if skill in self._graph.skills else 0):
                yield (skill, run.details["outcome"], run.details["request"], float(run.number)), origin_of(run)

    def last_day(self) -> SourcedRows:
        self._catch_up()
        runs = ((day, self._history.entries[number - 1]) for day, number in reversed(self._by_day))
        return islice((((day,), origin_of(run)) for day, run in runs if self._history.stands(run)), 1)

    def _newest(self, runs: list[LogEntry]) -> Iterator[LogEntry]:
        return filter(self._history.stands, reversed(runs))

    def _catch_up(self) -> None:
        entries = self._history.entries
        # A dry run or a write that failed has taken entries back.
        if self._last and (self._last.number > len(entries) or entries[self._last.number - 1] is not self._last):
            self._clear()
        for entry in entries[self._last.number if self._last else 0 :]:
            if entry.action == "run":
                self._add(entry)
            self._last = entry

    def _add(self, run: LogEntry) -> None:
        (skill,) = self._history.skills_of(run)
        if run.task:
            self._in_tasks.append(run)
            self._by_skill[skill].append(run)
        if run.details.get("request"):
            self._with_request[skill, run.details["outcome"] == "failed"].append(run)
        if (day := _day(run.time)) is not None:
            insort(self._by_day, (day, run.number))  # an imported run may be older


def _window(param: str, newest: Callable[[int], Input]) -> ParamInput:
    """The newest rows of something, as many as a param says."""

    def given(count: float) -> Input:
        if count < 0:
            raise BadInput(f"the param {param} cannot be negative")
        return newest(int(count))

    return ParamInput(param, given)


def _run_detail(history: History, number: float) -> SourcedRows:
    for entry in history.entries[int(number) - 1 : int(number)]:
        is_run = entry.number == number and entry.action == "run" and history.stands(entry)
        if is_run and (day := _day(entry.time)) is not None:
            yield (entry.details.get("version") or "", day), origin_of(entry)


def _kept_versions(history: History, graph: SkillGraph) -> SourcedRows:
    for entry in history.entries:
        if entry.action == "run" and (version := entry.details.get("version")) in history.kept:
            yield (history.before_merges(entry)[0], version), origin_of(history.kept[version])


def _readings(history: History, graph: SkillGraph) -> SourcedRows:
    """The health readings. One that ends a round of maintenance is dropped when that round is rolled back."""
    tasks = {entry.task for entry in history.entries if entry.is_amendment and history.stands(entry)}
    for entry in history.entries:
        is_reading = entry.action == "health" and not entry.is_elsewhere
        if is_reading and history.stands(entry) and (entry.task is None or entry.task in tasks):
            kind = "after maintenance" if entry.task else "reading"
            yield (float(entry.number), float(entry.details["health"]), kind), origin_of(entry)


def _amendments(history: History, graph: SkillGraph) -> SourcedRows:
    return (((id_, entry.action, float(entry.number)), origin_of(entry)) for id_, entry in graph.amended.in_effect)


def _day(time: str) -> float | None:
    try:
        moment = datetime.fromisoformat(time)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / _SECONDS_A_DAY


def run_inputs(history: History, graph: SkillGraph) -> dict[str, tuple[BulkInput, str]]:
    """Each input, with the one whose changes make it stale."""
    runs = _RunIndex(history, graph)

    def last_tasks(count: int) -> Input:
        of_skill = cache(lambda skill: [(row[1:], origin) for row, origin in runs.uses(count, skill)])
        return KeyedInput(lambda: graph.skills, of_skill)

    def numbers() -> list[float]:
        return [float(entry.number) for entry in history.entries]

    return {
        "last_task": (_window("remembered_tasks", last_tasks), "run"),
        "compared_use": (_window("compared_tasks", lambda n: BulkInput(partial(runs.uses, n))), "run"),
        "last_request": (_window("most_requests", lambda n: BulkInput(partial(runs.requests, n))), "run"),
        "last_run_day": (BulkInput(runs.last_day), "run"),
        "run_detail": (KeyedInput(numbers, partial(_run_detail, history)), "run"),
        "kept_version": (BulkInput(partial(_kept_versions, history, graph)), "run"),
        "health_reading": (BulkInput(partial(_readings, history, graph)), "log_entry"),
        "answered": (BulkInput(partial(answer_rows, history, graph)), "log_entry"),
        "amended": (BulkInput(partial(_amendments, history, graph)), "skill"),
    }
