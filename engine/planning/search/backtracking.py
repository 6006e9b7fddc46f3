"""Builds the best choice of skills. Where one cannot be built, it chooses again without that one."""

from collections.abc import Sequence
from dataclasses import replace

from ..model import Gap, NoPlan
from ..partial_plan import Draft
from ..request.matching import Question
from ..request.parsing import Part, mentions
from ..request.selection import Chosen, Selection
from .builder import Builder, Want
from .solver import Solver

_MOST_QUOTED = 3


class Attempts:
    def __init__(self, solver: Solver, questions: Sequence[Question]) -> None:
        self._solver, self._situation, self._questions = solver, solver.situation, questions
        request = solver.situation.request
        # With a goal and no list of steps, the goal says what is needed and the words only suggest.
        self._optional = bool(request.goal and not request.steps)
        self._grounds = ("implied",) if self._optional else ("implied", "unstated")
        self._ruled_out: dict[tuple[int, str], Sequence[Gap]] = {}

    def draft(self) -> Draft:
        while True:
            questions = [self._narrowed(number) for number in range(len(self._questions))]
            chosen = Selection(self._situation, questions).best() if questions else []
            if not self._optional:
                self._refuse_unanswered(questions, chosen)
            if (draft := self._built(chosen)) is not None:
                self._note_left_out(draft)
                return draft

    def _built(self, chosen: list[Chosen]) -> Draft | None:
        """None where something more has been ruled out."""
        situation = self._situation
        draft = Draft(situation.values, situation.state)
        reserved = situation.catalogue.with_prerequisites(each.skill for each in chosen)
        builder = Builder(self._solver, draft, reserved)
        for question, skill, part in chosen:
            try:
                builder.add(Want(skill, part), self._grounds)
            except NoPlan as fault:
                if not self._ban_helper(fault, draft, reserved):
                    self._ruled_out[question, skill] = fault.gaps
                return None
        try:
            builder.reach_goal(("implied",))
        except NoPlan as fault:
            if self._ban_helper(fault, draft, reserved):
                return None
            if not (self._optional and chosen):
                raise
            self._ruled_out |= {(each.question, each.skill): fault.gaps for each in chosen}
            return None
        return draft

    def _ban_helper(self, fault: NoPlan, draft: Draft, reserved: Sequence[str]) -> bool:
        """A skill that the planner itself added for an earlier step may be all that is in the way."""
        for gap in fault.gaps:
            for skill in gap.skills if gap.kind == "conflict" else ():
                if skill in draft.ran and skill not in reserved and skill not in self._solver.banned:
                    self._solver.banned[skill] = gap
                    return True
        return False

    def _against(self, question: int, skill: str) -> Sequence[Gap]:
        objection = self._solver.objection(skill)
        return [objection] if objection else self._ruled_out.get((question, skill), ())

    def _narrowed(self, number: int) -> Question:
        question = self._questions[number]
        left = {skill: worth for skill, worth in question.candidates.items() if not self._against(number, skill)}
        return replace(question, candidates=left)

    def _refuse_unanswered(self, narrowed: Sequence[Question], chosen: list[Chosen]) -> None:
        missing: list[Gap] = []
        for number, question in enumerate(self._questions):
            if question.candidates and not narrowed[number].candidates:
                missing += self._against(number, next(iter(question.candidates)))
            elif question.listed and not question.candidates:
                missing.append(Gap("match", f'no skill matches the step "{question.part.written}"'))
        if missing or not chosen:
            raise NoPlan(*dict.fromkeys(missing or [Gap("match", "no skill matches the request")]))

    def _note_left_out(self, draft: Draft) -> None:
        notes, unanswered = self._situation.notes, list[Part]()
        for number, question in enumerate(self._questions):
            best = next(iter(question.candidates), None)
            if best and best not in draft.ran and (reason := self._reason_against(number, best, draft)):
                notes.append(f'{best} matches "{question.part.written}" best, but is left out: {reason}')
            elif draft.ran.keys().isdisjoint(question.candidates):
                unanswered.append(question.part)
            unanswered += question.part.sequels
        quoted = [f'"{part.written}"' for part in unanswered if not _is_accounted_for(part, draft)]
        if quoted and not self._optional:
            more = f" and {len(quoted) - _MOST_QUOTED} more" * (len(quoted) > _MOST_QUOTED)
            notes.append(f"no step answers {', '.join(quoted[:_MOST_QUOTED])}{more}")

    def _reason_against(self, question: int, skill: str, draft: Draft) -> str | None:
        if against := self._against(question, skill):
            return against[0].message
        catalogue = self._situation.catalogue
        foes = (foe for each in catalogue.with_prerequisites([skill]) for foe in catalogue.conflicts(each))
        return next((f"it would bring a conflict with {foe}" for foe in foes if foe in draft.ran), None)


def _is_accounted_for(part: Part, draft: Draft) -> bool:
    """It only names a file, gives a step a value, or is a lone word, as at the end of "sort by name and date"."""
    values = (
        value for node in draft.nodes if node.part and part in node.part.sequels for value in node.bindings.values()
    )
    return len(part.text.split()) < 2 or any(mentions(part.written, value) for value in values)
