"""Splits a request into parts, and asks the rules which skills may answer each."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from skilllog.dsl import Row

from ...repository import Skill
from ...search import Relevance
from ...workspace import Session
from ..catalogue import Catalogue
from ..model import Role
from ..terms import name_words
from .objects import acts_on
from .parsing import Part, RequestSplitter, after_verb, base_forms, roots_of, verb_of, without_refusals, words_of
from .problem import PlanningProblem

_MATCHES_OF_A_PART = 8
_MATCHES_OF_THE_WHOLE = 8
# Reading a pasted document clause by clause would take long, and find little that its start does not ask for.
_MOST_CLAUSES_READ = 48
_FEWEST_WORDS_OF_A_CLAUSE = 2
_PRONOUN = re.compile(r"\b(?:it|them)\b", re.IGNORECASE)

Fits = dict[str, Relevance]


@dataclass(frozen=True)
class MatchedPart:
    """A part of the request, with each candidate skill's worth. A part that is `listed` must get a skill."""

    part: Part
    listed: bool
    candidates: dict[str, float]
    role: Role = "requested"

    def without(self, ruled_out: Collection[str], catalogue: Catalogue) -> "MatchedPart":
        """The other candidates. If the best one has the part's verb and is ruled out, only one that does too, or that
        has the same goal, takes its place: a mug that cannot be heated is not cooled."""
        left = {skill: worth for skill, worth in self.candidates.items() if skill not in ruled_out}
        best, verb = next(iter(self.candidates), None), roots_of(verb_of(self.part.text))
        if best in ruled_out and best and _has_verb(catalogue.skills[best], verb):
            same = {*catalogue.rules.texts("stands_in_for", best), *catalogue.rules.texts("alt", best)}
            left = {each: left[each] for each in left if each in same or _has_verb(catalogue.skills[each], verb)}
        return replace(self, candidates=left)


class Matcher:
    """Finds the candidate skills for each part, and sets the problem's discounts for skills that the words hint at."""

    def __init__(self, problem: PlanningProblem, session: Session) -> None:
        self.problem, self._session, self._skills = problem, session, problem.catalogue.skills
        types = {each.name: each.kind.type for each in problem.values if each.origin != "ambient"}
        self._splitter = RequestSplitter(types)

    def matches(self) -> list[MatchedPart]:
        request = self.problem.request
        return self._of_steps(request.steps) if request.steps else self._of_words(request.task) if request.task else []

    def clauses(self) -> list[Part]:
        """The request's clauses, with names kept whole. A lone word, or "name it X", joins the clause before."""
        task, rules = self.problem.request.task, self.problem.catalogue.rules
        names = [each.text for each in self.problem.filler.literals(task) if each.sort == "name" and " " in each.text]
        parts: list[Part] = []
        for part in self._splitter.clauses(task, names):
            verb = verb_of(part.text)
            gives_a_value = verb in rules.table("slot_cue") and verb not in rules.table("effect_verb")
            if parts and (gives_a_value or len(part.written.split()) < _FEWEST_WORDS_OF_A_CLAUSE):
                last = parts.pop()
                part = Part(f"{last.written}, {part.written}", f"{last.text}, {part.text}", last.names + part.names)
            parts.append(self._with_antecedent(part))
        return parts

    def _with_antecedent(self, part: Part) -> Part:
        """Spells out an "it" that no earlier result stands for: the object of a refusal, or one such as "pet 7"."""
        thing = part.antecedent
        is_identified = any(
            each.before and each.end == len(thing) and len(thing.removeprefix("the ").split()) <= 2
            for each in self.problem.filler.identifiers(thing)
        )
        if not (thing and (part.follows_a_refusal or is_identified) and _PRONOUN.match(after_verb(part.written))):
            return part
        written, text = (_PRONOUN.sub(lambda _: thing, each, count=1) for each in (part.written, part.text))
        return part._replace(written=written, text=text)

    def rows(self, parts: Sequence[Part], fits: Sequence[Fits], *relations: str) -> list[list[list[Row]]]:
        """For each clause, the rows of each relation about it, without the clause's number."""
        tables = self.problem.ask([(name, ()) for name in relations], self._part_facts(parts, fits, "clause"))
        return [[[row[1:] for row in sorted(rows) if row[0] == at] for rows in tables] for at in range(len(parts))]

    def asked_for(self, skills: Collection[str]) -> tuple[set[str], set[str]]:
        """Of these skills, those that some clause may be asking for, and those that are a clause's best match."""
        parts = self._splitter.clauses(self.problem.request.task)[:_MOST_CLAUSES_READ]
        fits = self.fits(parts)
        unscored = dict.fromkeys(skills, Relevance(0, 0))
        (rows,) = self.problem.ask([("unasked", ())], self._part_facts(parts, [unscored] * len(parts), "clause"))
        allowed = {skill for skill in skills if sum(row[1] == skill for row in rows) < len(parts)}
        return allowed, {next(iter(found)) for found in self._candidates(parts, fits, "step") if found}

    def _of_steps(self, steps: Sequence[str]) -> list[MatchedPart]:
        """Matches listed steps. One that is a skill's id, name, path or operation means that skill."""
        parts = [self._splitter.step(*each) for each in enumerate(steps, 1)]
        resolve, operations = self._session.graph.resolver.resolve, self.problem.catalogue.rules.texts
        called = [resolve(part.written) or operations("operation_of", part.written) for part in parts]
        worded = [part for part, skills in zip(parts, called, strict=True) if len(skills) != 1]
        found = iter(self._candidates(worded, self.fits(worded), "step") if worded else ())
        return [
            MatchedPart(Part(part.written, "", number=part.number, is_picked=True), True, {skills[0]: 0.0})
            if len(skills) == 1
            else MatchedPart(part, True, next(found))
            for part, skills in zip(parts, called, strict=True)
        ]

    def _of_words(self, task: str) -> list[MatchedPart]:
        parts = self._splitter.clauses(task)
        if len(parts) > _MOST_CLAUSES_READ:
            self.problem.notes.append(f"only the first {_MOST_CLAUSES_READ} clauses of the request were read")
            del parts[_MOST_CLAUSES_READ:]
        fits = self.fits(parts)
        if len(joined := self._joined(parts, fits)) < len(parts):
            parts, fits = joined, self.fits(joined)
        candidates = self._candidates(parts, fits, "clause")
        if not any(candidates):
            wanted, several = without_refusals(task), len(parts) > 1
            parts = [Part(" ".join(task.split()), wanted if verb_of(wanted) else "")]
            candidates = self._candidates(parts, self.fits(parts), "whole")
            if several and any(candidates):
                self.problem.notes.append("no clause matches a skill, so the request was matched as a whole")
        matches: list[MatchedPart] = []
        for part, found in zip(parts, candidates, strict=True):
            if found or not matches:
                matches.append(MatchedPart(part, False, found))
            else:
                # A clause that asks for no skill may still give a value to the one before it.
                last = matches.pop()
                longer = last.part._replace(continuations=(*last.part.continuations, part))
                matches.append(MatchedPart(longer, False, last.candidates))
        return matches

    def _joined(self, parts: Sequence[Part], fits: Sequence[Fits]) -> list[Part]:
        """Merges two clauses where a skill's name has the verbs of both, as "wash-and-dry" does."""
        joined = list(parts[:1])
        for before, part, found in zip(parts, parts[1:], fits, strict=False):
            verbs = roots_of(f"{verb_of(before.text)} {verb_of(part.text)}")
            if len(verbs) == 2 and any(_has_verbs(self._skills[skill].name, verbs) for skill in found):
                last = joined.pop()
                texts = f"{last.written}, {part.written}", f"{last.text}, {part.text}"
                part = Part(*texts, last.names + part.names, last.references + part.references)
            joined.append(part)
        return joined

    def fits(self, parts: Sequence[Part], most: int = _MATCHES_OF_A_PART) -> list[Fits]:
        return self._session.index.fits([part.text for part in parts], most)

    def search(self, most: int) -> list[str]:
        """The skills that match the request as a whole."""
        return [match.id for match in self._session.index.search(self.problem.request.task, most)]

    def _part_facts(self, parts: Sequence[Part], fits: Sequence[Fits], kind: str) -> dict[str, list[Row]]:
        facts: dict[str, list[Row]] = defaultdict(list)
        for number, (part, found) in enumerate(zip(parts, fits, strict=True)):
            facts["request_part"].append((float(number), kind))
            for relation, *row in self._facts(part, found) if part.text else ():
                facts[str(relation)].append((float(number), *row))
        return facts

    def _candidates(self, parts: Sequence[Part], fits: Sequence[Fits], kind: str) -> list[dict[str, float]]:
        facts = self._part_facts(parts, fits, kind)
        if kind != "step" and not all(self._skills[skill].contract for found in fits for skill in found):
            facts["request_match"] = [(skill,) for skill in self.search(_MATCHES_OF_THE_WHOLE)]
        rows, discounts = self.problem.ask([("candidate", ()), ("discount", ())], facts)
        self.problem.discounts = {str(skill): float(share) for skill, share in discounts}
        candidates: list[dict[str, float]] = [{} for _ in parts]
        for place, skill, worth in sorted(rows, key=lambda row: (-float(row[2]), row[1])):
            if 0 <= int(place) < len(parts) and skill in self._skills:
                candidates[int(place)].setdefault(str(skill), float(worth))
        return candidates

    def _facts(self, part: Part, fits: Fits) -> Iterator[Row]:
        said, verb = f" {' '.join(words_of(part.text))} ", roots_of(verb_of(part.text))
        yield from (("part_word", form, "any") for word in set(said.split()) for form in base_forms(word))
        yield "part_word", verb_of(part.text), "verb"
        yield from (("part_word", word, "after verb") for word in words_of(after_verb(part.text))[:1])
        exacting = (skill for skill in fits if skill in self.problem.catalogue.rules.table("exacting"))
        yield from (("part_misses", skill) for skill in exacting if not acts_on(self.problem, part, skill))
        for skill, (by_words, by_meaning) in fits.items():
            about = self._skills[skill]
            yield "part_match", skill, by_words, by_words if by_meaning is None else by_meaning
            if _has_verb(about, verb):
                yield "part_verb", skill
            if not verb.isdisjoint(roots_of(" ".join([*name_words(about.name)[:1], verb_of(about.description or "")]))):
                yield "part_action", skill
            if f" {' '.join(words_of(about.name))} " in said:
                yield "part_names", skill


def _has_verb(skill: Skill, verb: set[str]) -> bool:
    return not verb.isdisjoint(roots_of(f"{skill.name} {verb_of(skill.description or '')}"))


def _has_verbs(name: str, verbs: set[str]) -> bool:
    return verbs <= roots_of(name) and not {"and", "then"}.isdisjoint(words_of(name))
