"""Asks a language model for the material that the library lacks. It may always answer that it cannot."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

from skilllog.dsl import FUNCTIONS

from ..llm import BadReply, Client
from ..repository import Skill, contract_data, text_of
from ..workspace import Session
from .actions import Actions
from .model import Action

MAX_BODY_SENT = 12_000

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

_Question = tuple[object, Callable[[], Action | None]]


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
        return (
            self._answers(self._repairs(session, actions)) or found or self._answers(self._additions(session, actions))
        )

    def _answers(self, questions: Iterator[_Question]) -> list[Action]:
        answers = []
        for key, ask in questions:
            if key in self._asked:
                continue
            if self._left <= 0:
                note = "the model was asked as many questions as allowed; the rest is open work"
                self.notes += [note] * (note not in self.notes)
                break
            self._asked.add(key)
            self._left -= 1
            try:
                answers.append(ask())
            except BadReply as fault:
                self.notes.append(str(fault))
        return list(filter(None, answers))

    def _repairs(self, session: Session, actions: Actions) -> Iterator[_Question]:
        kept, history = {skill for (skill,) in session.all_rows("keep")}, session.store.history
        failures = {int(entry) for _, outcome, entry in session.all_rows("own_run") if outcome == "failed"}
        for (skill,) in session.all_rows("wants_repair"):
            traced = (each.trace for each in reversed(history.about(skill)) if each.number in failures and each.trace)
            traces = [trace[-_MAX_TRACE_LENGTH:] for trace in islice(dict.fromkeys(traced), _MAX_TRACES)]
            if traces and skill not in kept:
                yield ("repair", skill), partial(self._repair, actions, session.graph.skills[skill], traces)

    def _additions(self, session: Session, actions: Actions) -> Iterator[_Question]:
        skills, vacuous = session.graph.skills, str(session.program.params["vacuous"].value)
        for *gap, producer in session.all_rows("wants_adapter"):
            yield tuple(gap), partial(self._adapter, actions, gap, skills[producer], vacuous)
        for skill, risk in sorted(session.all_rows("wants_validator"), key=lambda row: -row[1]):
            yield ("validator", skill), partial(self._validator, actions, skills[skill], risk, vacuous)

    def _repair(self, actions: Actions, skill: Skill, traces: list[str]) -> Action | None:
        def edited(reply: Any) -> tuple[str, str] | None:
            if not isinstance(edits := reply.get("edits"), list):
                raise ValueError("`edits` must be a list")
            body = skill.body
            for edit in edits:
                old, new = _text(edit, "old"), _text(edit, "new")
                if old and body.count(old) != 1:
                    raise ValueError(f"`old` must occur exactly once in the body, and {old[:80]!r} does not")
                body = body.replace(old, new) if old else f"{body.rstrip()}\n\n{new.strip()}\n"
            if edits and (body.split() == skill.body.split() or 2 * len(body) < len(skill.body)):
                raise ValueError("the edits change nothing, or remove most of the body")
            return (body, _text(reply, "cause")[:_MAX_CHECK_LENGTH]) if edits else None

        if not (answer := self._client.ask(_REPAIR, {**skill_for_prompt(skill), "traces": traces}, edited)):
            return None
        reason = f"{actions.record_of(skill.id)}; the model rewrote it from the traces: {answer[1]}"
        return actions.repair(skill.id, text_of(skill) | {"body": answer[0]}, reason)

    def _validator(self, actions: Actions, skill: Skill, risk: float, vacuous: str) -> Action | None:
        def checked(reply: Any) -> str | None:
            if reply.get("check") is None:
                return None
            if not _text(reply, "fails_when").strip():
                raise ValueError("`fails_when` must name a result that the check rejects")
            return _check(reply, vacuous)

        if not (check := self._client.ask(_VALIDATOR, skill_for_prompt(skill), checked)):
            return None
        reason = f"its risk is {risk:.2f} and nothing checks its result; the model wrote `{check}`"
        return actions.add_validator(skill.id, [check], reason)

    def _adapter(self, actions: Actions, gap: list[str], producer: Skill, vacuous: str) -> Action | None:
        type_, have, want = gap

        def checked(reply: Any) -> tuple[str, str] | None:
            if reply.get("steps") is None:
                return None
            steps = _text(reply, "steps").strip()
            if len(steps.split()) < _MIN_ADAPTER_WORDS or have not in steps.lower() or want not in steps.lower():
                raise ValueError("`steps` must say in full how to get from the one format to the other, and name both")
            return f"\n{steps}\n", _check(reply, vacuous)

        about = {"type": type_, "from": have, "to": want, "given_by": producer.description}
        if not (answer := self._client.ask(_ADAPTER, about, checked)):
            return None
        reason = f"{type_} is given as {have} and taken as {want}; the model wrote the conversion"
        return actions.add_adapter(gap, answer[0], [answer[1]], reason)


def skill_for_prompt(skill: Skill) -> dict[str, Any]:
    about = {"name": skill.name, "description": skill.description, "body": skill.body[:MAX_BODY_SENT]}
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
