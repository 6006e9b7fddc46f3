"""The facts that the log states of runs and of upkeep. None is worked out until a rule reads it."""

from collections.abc import Callable
from datetime import UTC, datetime

from ..graph import History, SkillGraph
from .inputs import SourcedRows
from .log_facts import origin_of
from .reading_facts import answer_rows

_SECONDS_A_DAY = 86_400


def _run_details(history: History, graph: SkillGraph) -> SourcedRows:
    for entry in history.entries:
        if entry.action == "run" and history.stands(entry) and (day := _day(entry.time)) is not None:
            yield (float(entry.number), entry.details.get("version") or "", day), origin_of(entry)


def _run_requests(history: History, graph: SkillGraph) -> SourcedRows:
    for entry in history.entries:
        if entry.action == "run" and history.stands(entry) and (request := entry.details.get("request")):
            yield (float(entry.number), request), origin_of(entry)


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


# Each input, with the one whose changes make it stale.
RUN_INPUTS: dict[str, tuple[Callable[[History, SkillGraph], SourcedRows], str]] = {
    "run_detail": (_run_details, "run"),
    "run_request": (_run_requests, "run"),
    "kept_version": (_kept_versions, "run"),
    "health_reading": (_readings, "log_entry"),
    "answered": (answer_rows, "log_entry"),
    "amended": (_amendments, "skill"),
}
