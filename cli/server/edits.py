"""The tools that change the log, by edits, runs and answers to readings. None touches a user's file."""

from contextlib import suppress
from dataclasses import asdict
from typing import Annotated, Literal

from pydantic import Field

from skilllog import BadInput, Library
from skilllog.engine.edits import MEANINGS, Proposal
from skilllog.engine.log import LogEntry
from skilllog.engine.repository import EdgeType

from .questions import proof_text
from .tools import Answer, Reason, SkillName, Task, Tool, Trace, clipped
from .upkeep import repair_skill

_MAX_VIOLATIONS = 3
_MAX_ENTRIES = 10
_PROOF_LINES = 25
_MAX_TEXT_LENGTH = 300

Action = Literal["add", "remove", "retype"]
Request = Annotated[str | None, Field(description="What you searched for. It is kept: leave out secrets.")]
NewType = Annotated[EdgeType | None, Field(description="The new type, for retype.")]


def propose_edge(
    library: Library, action: Action, source: SkillName, type: EdgeType, target: SkillName, to: NewType = None
) -> Answer:
    """Try an edit without making it. Gives what it would break, and the pair's edges and history: read those first."""
    return verdict(library.propose_edge(action, source, type, target, to=to))


def edit_edge(
    library: Library,
    action: Action,
    source: SkillName,
    type: EdgeType,
    target: SkillName,
    reason: Reason,
    to: NewType = None,
    task: Task = None,
    trace: Trace = None,
) -> Answer:
    """Log how two skills relate, from what a task showed. It is refused, with a proof, if it breaks the team's rules.

    depends_on: source needs target first. specializes: source is a narrower, preferred target. composes_with: better
    together. similar_to: pick one. conflicts_with: never together. Adding an edge that exists confirms it.
    """
    return verdict(library.edit_edge(action, source, type, target, reason=reason, to=to, task=task, trace=trace))


def rollback(
    library: Library,
    reason: Reason,
    task: Annotated[str | None, Field(description="Undo all of this task's edits.")] = None,
    entry: Annotated[int | None, Field(description="Undo the log entry of this number.")] = None,
    steps: Annotated[int | None, Field(ge=1, description="Undo the last edits, whoever made them.")] = None,
) -> Answer:
    """Undo edits by task, entry or steps; with none, the last edit. It is checked like any edit."""
    return verdict(library.rollback(reason=reason, steps=steps, task=task, entry=entry))


def record(
    library: Library, skill: SkillName, ok: bool, task: Task = None, trace: Trace = None, request: Request = None
) -> Answer:
    """Log whether a skill did its job, so that search learns and failing skills are mended."""
    entry = library.record(skill, ok=ok, task=task, trace=trace, request=request)
    answer = {"entry": _entry(entry)}
    with suppress(BadInput), library.session.current() as session:  # the run is logged, whatever the rules do
        if not ok and session.rows("wants_repair", entry.source) and not session.rows("keep", entry.source):
            answer["open_repair"] = repair_skill(library, skill)
    return answer


def verdict(proposal: Proposal) -> Answer:
    violations = [
        {
            "rule": each.rule,
            "message": clipped(each.message, _MAX_TEXT_LENGTH),
            "help": clipped(each.help, _MAX_TEXT_LENGTH),
        }
        for each in proposal.violations[:_MAX_VIOLATIONS]
    ]
    if violations:
        violations[0]["proof"] = proof_text(proposal.violations[0].proof, _PROOF_LINES)
    answer = {
        "accepted": proposal.accepted,
        "violations": violations,
        "history": list(map(_entry, proposal.history[-_MAX_ENTRIES:])),
        "edges": [
            clipped(f"{each.source} {each.type} {each.target} [{each.origin}]", _MAX_TEXT_LENGTH)
            for each in proposal.edges
        ],
    }
    return answer | ({"note": proposal.note} if proposal.note else {})


def _entry(entry: LogEntry) -> Answer:
    about = {"reason": clipped(entry.reason, _MAX_TEXT_LENGTH), "task": entry.task, "actor": entry.actor}
    return {"number": entry.number, "did": entry.summary} | {key: value for key, value in about.items() if value}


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


TOOLS = (
    Tool(propose_edge),
    Tool(edit_edge, writes=True, undoes=True),
    Tool(rollback, writes=True, undoes=True),
    Tool(record, writes=True, routes=True),
    Tool(review),
    Tool(answer, writes=True, is_idempotent=True),
)
