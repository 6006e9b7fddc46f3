"""Splits a request into clauses, and asks the rules which skills may answer each."""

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
from .parsing import Clause, RequestSplitter, after_verb, base_forms, roots_of, verb_of, without_refusals, words_of
from .problem import PlanningProblem

_MATCHES_OF_A_CLAUSE = 8
_MATCHES_OF_THE_WHOLE = 8
# Reading a pasted document clause by clause would take long, and find little that its start does not ask for.
_MAX_CLAUSES_READ = 48
_FEWEST_WORDS_OF_A_CLAUSE = 2
_PRONOUN = re.compile(r"\b(?:it|them)\b", re.IGNORECASE)

Fits = dict[str, Relevance]


@dataclass(frozen=True)
class MatchedClause:
    """A clause of the request, with each candidate skill's worth. A clause that is `listed` must get a skill."""

    clause: Clause
    listed: bool
    candidates: dict[str, float]
    role: Role = "requested"

    def without(self, ruled_out: Collection[str], catalogue: Catalogue) -> "MatchedClause":
        """The other candidates. If the best has the clause's verb and is ruled out, only one that does too, or that
        has the same goal, takes its place: a mug that cannot be heated is not cooled."""
        left = {skill: worth for skill, worth in self.candidates.items() if skill not in ruled_out}
        best, verb = next(iter(self.candidates), None), roots_of(verb_of(self.clause.text))
        if best in ruled_out and best and _has_verb(catalogue.skills[best], verb):
            same = {*catalogue.rules.texts("stands_in_for", best), *catalogue.rules.texts("alt", best)}
            left = {each: left[each] for each in left if each in same or _has_verb(catalogue.skills[each], verb)}
        return replace(self, candidates=left)


class Matcher:
    """Finds the candidate skills for each clause, and discounts the skills that the words hint at."""

    def __init__(self, problem: PlanningProblem, session: Session) -> None:
        self.problem, self._session, self._skills = problem, session, problem.catalogue.skills
        types = {each.name: each.kind.type for each in problem.values if each.origin != "ambient"}
        self._splitter = RequestSplitter(types)

    def matches(self) -> list[MatchedClause]:
        request = self.problem.request
        return self._of_steps(request.steps) if request.steps else self._of_words(request.task) if request.task else []

    def clauses(self) -> list[Clause]:
        """The request's clauses, with names kept whole. A lone word, or "name it X", joins the clause before."""
        task, rules = self.problem.request.task, self.problem.catalogue.rules
        names = [each.text for each in self.problem.filler.literals(task) if each.sort == "name" and " " in each.text]
        clauses: list[Clause] = []
        for clause in self._splitter.clauses(task, names):
            verb = verb_of(clause.text)
            gives_a_value = verb in rules.table("slot_cue") and verb not in rules.table("effect_verb")
            if clauses and (gives_a_value or len(clause.written.split()) < _FEWEST_WORDS_OF_A_CLAUSE):
                last = clauses.pop()
                clause = Clause(
                    f"{last.written}, {clause.written}", f"{last.text}, {clause.text}", last.names + clause.names
                )
            clauses.append(self._with_antecedent(clause))
        return clauses

    def _with_antecedent(self, clause: Clause) -> Clause:
        """Spells out an "it" that no earlier result stands for: the object of a refusal, or one such as "pet 7"."""
        thing = clause.antecedent
        is_identified = any(
            each.before and each.end == len(thing) and len(thing.removeprefix("the ").split()) <= 2
            for each in self.problem.filler.identifiers(thing)
        )
        if not (thing and (clause.follows_a_refusal or is_identified) and _PRONOUN.match(after_verb(clause.written))):
            return clause
        written, text = (_PRONOUN.sub(lambda _: thing, each, count=1) for each in (clause.written, clause.text))
        return clause._replace(written=written, text=text)

    def rows(self, clauses: Sequence[Clause], fits: Sequence[Fits], *relations: str) -> list[list[list[Row]]]:
        """For each clause, the rows of each relation about it, without the clause's number."""
        tables = self.problem.ask([(name, ()) for name in relations], self._clause_facts(clauses, fits, "clause"))
        return [[[row[1:] for row in sorted(rows) if row[0] == at] for rows in tables] for at in range(len(clauses))]

    def asked_for(self, skills: Collection[str]) -> tuple[set[str], set[str]]:
        """Of these skills, those that some clause may be asking for, and those that are a clause's best match."""
        clauses = self._splitter.clauses(self.problem.request.task)[:_MAX_CLAUSES_READ]
        fits = self.fits(clauses)
        unscored = dict.fromkeys(skills, Relevance(0, 0))
        (rows,) = self.problem.ask([("unasked", ())], self._clause_facts(clauses, [unscored] * len(clauses), "clause"))
        allowed = {skill for skill in skills if sum(row[1] == skill for row in rows) < len(clauses)}
        return allowed, {next(iter(found)) for found in self._candidates(clauses, fits, "step") if found}

    def _of_steps(self, steps: Sequence[str]) -> list[MatchedClause]:
        """Matches listed steps. One that is a skill's id, name, path or operation means that skill."""
        clauses = [self._splitter.step(*each) for each in enumerate(steps, 1)]
        resolve, operations = self._session.graph.resolver.resolve, self.problem.catalogue.rules.texts
        called = [resolve(clause.written) or operations("operation_of", clause.written) for clause in clauses]
        worded = [clause for clause, skills in zip(clauses, called, strict=True) if len(skills) != 1]
        found = iter(self._candidates(worded, self.fits(worded), "step") if worded else ())
        return [
            MatchedClause(Clause(clause.written, "", number=clause.number, is_picked=True), True, {skills[0]: 0.0})
            if len(skills) == 1
            else MatchedClause(clause, True, next(found))
            for clause, skills in zip(clauses, called, strict=True)
        ]

    def _of_words(self, task: str) -> list[MatchedClause]:
        clauses = self._splitter.clauses(task)
        if len(clauses) > _MAX_CLAUSES_READ:
            self.problem.notes.append(f"only the first {_MAX_CLAUSES_READ} clauses of the request were read")
            del clauses[_MAX_CLAUSES_READ:]
        fits = self.fits(clauses)
        if len(joined := self._joined(clauses, fits)) < len(clauses):
            clauses, fits = joined, self.fits(joined)
        candidates = self._candidates(clauses, fits, "clause")
        if not any(candidates):
            wanted, several = without_refusals(task), len(clauses) > 1
            clauses = [Clause(" ".join(task.split()), wanted if verb_of(wanted) else "")]
            candidates = self._candidates(clauses, self.fits(clauses), "whole")
            if several and any(candidates):
                self.problem.notes.append("no clause matches a skill, so the request was matched as a whole")
        matches: list[MatchedClause] = []
        for clause, found in zip(clauses, candidates, strict=True):
            if found or not matches:
                matches.append(MatchedClause(clause, False, found))
            else:
                # A clause that asks for no skill may still give a value to the one before it.
                last = matches.pop()
                longer = last.clause._replace(continuations=(*last.clause.continuations, clause))
                matches.append(MatchedClause(longer, False, last.candidates))
        return matches

    def _joined(self, clauses: Sequence[Clause], fits: Sequence[Fits]) -> list[Clause]:
        """Merges two clauses where a skill's name has the verbs of both, as "wash-and-dry" does."""
        joined = list(clauses[:1])
        for before, clause, found in zip(clauses, clauses[1:], fits, strict=False):
            verbs = roots_of(f"{verb_of(before.text)} {verb_of(clause.text)}")
            if len(verbs) == 2 and any(_has_verbs(self._skills[skill].name, verbs) for skill in found):
                last = joined.pop()
                texts = f"{last.written}, {clause.written}", f"{last.text}, {clause.text}"
                clause = Clause(*texts, last.names + clause.names, last.references + clause.references)
            joined.append(clause)
        return joined

    def fits(self, clauses: Sequence[Clause], most: int = _MATCHES_OF_A_CLAUSE) -> list[Fits]:
        return self._session.index.fits([clause.text for clause in clauses], most)

    def search(self, most: int) -> list[str]:
        """The skills that match the request as a whole."""
        return [match.id for match in self._session.index.search(self.problem.request.task, most)]

    def _clause_facts(self, clauses: Sequence[Clause], fits: Sequence[Fits], kind: str) -> dict[str, list[Row]]:
        facts: dict[str, list[Row]] = defaultdict(list)
        for number, (clause, found) in enumerate(zip(clauses, fits, strict=True)):
            facts["request_part"].append((float(number), kind))
            for relation, *row in self._facts(clause, found) if clause.text else ():
                facts[str(relation)].append((float(number), *row))
        return facts

    def _candidates(self, clauses: Sequence[Clause], fits: Sequence[Fits], kind: str) -> list[dict[str, float]]:
        facts = self._clause_facts(clauses, fits, kind)
        if kind != "step" and not all(self._skills[skill].contract for found in fits for skill in found):
            facts["request_match"] = [(skill,) for skill in self.search(_MATCHES_OF_THE_WHOLE)]
        rows, discounts = self.problem.ask([("candidate", ()), ("discount", ())], facts)
        self.problem.discounts = {str(skill): float(share) for skill, share in discounts}
        candidates: list[dict[str, float]] = [{} for _ in clauses]
        for place, skill, worth in sorted(rows, key=lambda row: (-float(row[2]), row[1])):
            if 0 <= int(place) < len(clauses) and skill in self._skills:
                candidates[int(place)].setdefault(str(skill), float(worth))
        return candidates

    def _facts(self, clause: Clause, fits: Fits) -> Iterator[Row]:
        said, verb = f" {' '.join(words_of(clause.text))} ", roots_of(verb_of(clause.text))
        yield from (("part_word", form, "any") for word in set(said.split()) for form in base_forms(word))
        yield "part_word", verb_of(clause.text), "verb"
        yield from (("part_word", word, "after verb") for word in words_of(after_verb(clause.text))[:1])
        exacting = (skill for skill in fits if skill in self.problem.catalogue.rules.table("exacting"))
        yield from (("part_misses", skill) for skill in exacting if not acts_on(self.problem, clause, skill))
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
