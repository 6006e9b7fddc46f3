"""Asks a language model for the material that the library lacks. It may always answer that it cannot."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from skilllog.dsl import FUNCTIONS

from ..llm import BadReply, Client
from ..repository import Skill, contract_data, text_of
from ..workspace import Session
from .actions import Actions
from .model import Action

_MAX_BODY_SENT = 12_000
_MAX_TRACES = 5
_MAX_TRACE_LENGTH = 1_500
_MIN_WORDS = 3
_MIN_ADAPTER_WORDS = 12
_MAX_CHECK_LENGTH = 300

_REPAIR = (
    "An agent's skill keeps failing. From the traces, correct its instructions. Give `edits`: a list of objects with "
    "`old`, a passage that occurs exactly once in the body, and `new`, what takes its place; an empty `old` adds `new` "
    "at the end. Give `cause` in one sentence. If the traces do not show what to change, give an empty list."
)
_VALIDATOR = (
    "An agent's skill has no check of its result. Give `check`: one sentence that the agent can verify, specific to "
    "this skill. Give `fails_when`: a result that the check rejects. If nothing can be checked, give null for both."
)
_ADAPTER = (
    "One skill gives a type of data in one format, and another takes it in a second. Give `steps`: Markdown "
    "instructions by which an agent converts it, naming both formats. Give `check`: one sentence that verifies the "
    "result. If the conversion makes no sense or needs facts that the data lacks, give null for `steps`."
)


class _Question(NamedTuple):
    """`read` gives a reply's action, or None where the model declines. It raises ValueError at an unusable one."""

    key: object
    instructions: str
    data: object
    read: Callable[[Any], Action | None]


class LlmActions:
    def __init__(self, client: Client, most_questions: int) -> None:
        self._client, self._left = client, most_questions
        self._asked: set[object] = set()
        self.notes: list[str] = []

    def with_answers(self, session: Session, found: list[Action]) -> list[Action]:
        """The next round's actions: the library's own material first, and a model's repair before any retirement."""
        if sooner := [each for each in found if each.action in ("merge", "repair")]:
            return sooner
        actions = Actions(session)
        return self._answers(_repairs(session, actions)) or found or self._answers(_additions(session, actions))

    def _answers(self, questions: Iterator[_Question]) -> list[Action]:
        answers = []
        for key, instructions, data, read in questions:
            if key in self._asked:
                continue
            if self._left <= 0:
                note = "the model was asked as many questions as allowed; the rest is open work"
                self.notes += [note] * (note not in self.notes)
                break
            self._asked.add(key)
            self._left -= 1
            try:
                answers.append(self._client.ask(instructions, data, read))
            except BadReply as fault:
                self.notes.append(str(fault))
        return list(filter(None, answers))


def _repairs(session: Session, actions: Actions) -> Iterator[_Question]:
    kept, history = {skill for (skill,) in session.all_rows("keep")}, session.store.history
    failures = {int(entry) for _, outcome, entry in session.all_rows("own_run") if outcome == "failed"}
    for (id_,) in session.all_rows("wants_repair"):
        traced = (each.trace for each in reversed(history.about(id_)) if each.number in failures and each.trace)
        traces = [trace[-_MAX_TRACE_LENGTH:] for trace in islice(dict.fromkeys(traced), _MAX_TRACES)]
        if traces and id_ not in kept:
            about = skill_for_prompt(skill := session.graph.skills[id_]) | {"traces": traces}
            yield _Question(("repair", id_), _REPAIR, about, partial(_repair, actions, skill))


def _additions(session: Session, actions: Actions) -> Iterator[_Question]:
    skills, vacuous = session.graph.skills, str(session.program.params["vacuous"].value)
    for *gap, producer in session.all_rows("wants_adapter"):
        about = {"type": gap[0], "from": gap[1], "to": gap[2], "given_by": skills[producer].description}
        yield _Question(tuple(gap), _ADAPTER, about, partial(_adapter, actions, gap, vacuous))
    for id_, risk in sorted(session.all_rows("wants_validator"), key=lambda row: -row[1]):
        read = partial(_validator, actions, id_, risk, vacuous)
        yield _Question(("validator", id_), _VALIDATOR, skill_for_prompt(skills[id_]), read)


def _repair(actions: Actions, skill: Skill, reply: Any) -> Action | None:
    if not isinstance(edits := reply.get("edits"), list):
        raise ValueError("`edits` must be a list")
    body = skill.body
    for edit in edits:
        old, new = _text(edit, "old"), _text(edit, "new")
        if old and body.count(old) != 1:
            raise ValueError(f"`old` must occur exactly once in the body, and {old[:80]!r} does not")
        body = body.replace(old, new) if old else f"{body.rstrip()}\n\n{new.strip()}\n"
    if not edits:
        return None
    if body.split() == skill.body.split() or 2 * len(body) < len(skill.body):
        raise ValueError("the edits change nothing, or remove most of the body")
    cause = f"the model rewrote it from the traces: {_text(reply, 'cause')[:_MAX_CHECK_LENGTH]}"
    return actions.repair(skill.id, text_of(skill) | {"body": body}, f"{actions.record_of(skill.id)}; {cause}")


def _validator(actions: Actions, skill: str, risk: float, vacuous: str, reply: Any) -> Action | None:
    if reply.get("check") is None:
        return None
    if not _text(reply, "fails_when").strip():
        raise ValueError("`fails_when` must name a result that the check rejects")
    check = _check(reply, vacuous)
    reason = f"its risk is {risk:.2f} and nothing checks its result; the model wrote `{check}`"
    return actions.add_validator(skill, [check], reason)


def _adapter(actions: Actions, gap: list[str], vacuous: str, reply: Any) -> Action | None:
    if reply.get("steps") is None:
        return None
    (type_, have, want), steps = gap, _text(reply, "steps").strip()
    if len(steps.split()) < _MIN_ADAPTER_WORDS or have not in steps.lower() or want not in steps.lower():
        raise ValueError("`steps` must say in full how to get from the one format to the other, and name both")
    reason = f"{type_} is given as {have} and taken as {want}; the model wrote the conversion"
    return actions.add_adapter(gap, f"\n{steps}\n", [_check(reply, vacuous)], reason)


def skill_for_prompt(skill: Skill) -> dict[str, Any]:
    about = {"name": skill.name, "description": skill.description, "body": skill.body[:_MAX_BODY_SENT]}
    return about | {"contract": contract_data(skill.contract)}


def is_vacuous(check: str, pattern: str) -> bool:
    return bool(FUNCTIONS["matches"].apply(check, pattern))


def _check(reply: Any, vacuous: str) -> str:
    check = " ".join(_text(reply, "check").split())
    if len(check.split()) < _MIN_WORDS or len(check) > _MAX_CHECK_LENGTH or is_vacuous(check, vacuous):
        raise ValueError("`check` must be one sentence about the result, which a bad result would fail")
    return check


def _text(reply: Any, key: str) -> str:
    if not isinstance(reply, dict) or not isinstance(text := reply.get(key), str):
        raise ValueError(f"`{key}` must be text")
    if re.search(r"[\0\ud800-\udfff]", text):
        raise ValueError(f"`{key}` holds a character that no file can")
    return text
