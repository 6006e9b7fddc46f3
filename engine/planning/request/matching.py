"""Splits a request into clauses, finds the skills that fit each, and states that as facts for the rules."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise

from skilllog.dsl import Row

from ... import search
from ..model import Gap, NoPlan
from ..terms import name_words
from .literals import without
from .parsing import Clause, RequestSplitter, after_verb, base_forms, roots_of, verb_of, without_refusals, words_of
from .problem import PlanningProblem

_MAX_MATCHES, _MAX_MATCHES_FOR_A_MODEL, _MAX_TOOLS = 8, 25, 120
# Reading a pasted document clause by clause would take long, and find little that its start does not ask for.
_MAX_CLAUSES_READ = 48
_PRONOUN = re.compile(r"\b(?:it|them)\b", re.IGNORECASE)
_JOINT = re.compile(r"[\W_](?:and|then)[\W_]", re.IGNORECASE)
# A step that is written as `GET /pets`, `list_pets` or `listPets` names a skill, and is not matched by its words.
_NAME = re.compile(r"[A-Z]+ /\S*|\w+(?:[-_.:/]\w+)+|[a-z]+[A-Z]\w*")

Fits = Mapping[str, "search.Relevance"]


class Matcher:
    """Adds to a request's facts those about its clauses. `relations` are what the rules must conclude from them.

    `find` gives the skills that fit each text best. With `is_broad` it is asked for more, for a model to choose from.
    """

    def __init__(
        self, problem: PlanningProblem, find: Callable[[list[str], int], Sequence[Fits]], is_broad: bool
    ) -> None:
        self._problem, self._find, self._vocabulary = problem, find, problem.vocabulary
        self._catalogue, self._rules = problem.catalogue, problem.catalogue.rules
        request, splitter = problem.request, RequestSplitter(problem.file_types)
        self.clauses = [self._step(splitter.step(*each)) for each in enumerate(request.steps, 1)]
        self.is_for_tools = False
        if request.steps:
            self._match(
                [each._replace(text="") if each.picked else each for each in self.clauses], "step", _MAX_MATCHES
            )
        elif request.task:
            self._read_words(splitter, _MAX_MATCHES_FOR_A_MODEL if is_broad else _MAX_MATCHES)
        own = ["last_call", "asks_to_create", "destroys_another_thing"] if self.is_for_tools else ["candidate"]
        self.relations = [*own, "part_score", "no_substitute"]

    def matches(self) -> list[Clause]:
        """Each clause with its candidates, once the rules have concluded them."""
        matches = []
        for number, clause in enumerate(self.clauses, 1):
            rows = sorted(self._problem.rules.rows("candidate", number), key=lambda row: -row[1])
            found = {skill: worth for skill, worth in rows if skill in self._catalogue.skills}
            matches.append(clause._replace(number=number, candidates={clause.picked: 0} if clause.picked else found))
        if self._problem.request.steps or not matches:
            names = (each.written for each in self.clauses if not each.picked and self._is_a_name(each.written))
            if unknown := [Gap("match", self._catalogue.why_not_one(name)) for name in names]:
                raise NoPlan(*unknown)
            return matches
        *clauses, whole = matches
        if not any(each.candidates for each in clauses):
            if len(clauses) > 1 and whole.candidates:
                self._problem.notes.append("no clause matches a skill, so the request was matched as a whole")
            return [whole]
        kept = clauses[:1]
        for clause in clauses[1:]:
            if clause.candidates:
                kept.append(clause)
            else:
                # A clause that asks for no skill may still give a value to the one before it.
                kept[-1] = kept[-1]._replace(continuations=(*kept[-1].continuations, clause))
        return kept

    def _is_a_name(self, step: str) -> bool:
        return bool(_NAME.fullmatch(step) or self._catalogue.named(step))

    def _step(self, clause: Clause) -> Clause:
        """A step that names a skill means that skill. A tool takes its values from the words of the task."""
        if len(named := self._catalogue.named(clause.written)) != 1:
            return clause
        words = self._problem.request.task if "call" in self._rules.texts("audited", named[0]) else ""
        return Clause(words, words, is_listed=True, picked=named[0], label=clause.written)

    def _read_words(self, splitter: RequestSplitter, most: int) -> None:
        task = self._problem.request.task
        if self._rules["tool"] and not self._problem.request.goal:
            names = [each.text for each in self._vocabulary.literals(task) if each.sort == "name" and " " in each.text]
            self.clauses = self._for_tools(splitter.clauses(task, names))
            bare = [without(each.written, self._vocabulary.names(each.written)) for each in self.clauses]
            fits = self._find(bare, _MAX_TOOLS) if len(bare) <= self._rules.number("most_clauses") else []
            self.is_for_tools = any(fits) and all(next(iter(found)) in self._rules["tool"] for found in fits if found)
            if self.is_for_tools:
                for number, (clause, text, found) in enumerate(zip(self.clauses, bare, fits, strict=True), 1):
                    self._state(number, "clause", clause._replace(text=text), found)
                return
        clauses, wanted = self._for_skills(splitter.clauses(task)), without_refusals(task)
        if len(clauses) > _MAX_CLAUSES_READ:
            self._problem.notes.append(f"only the first {_MAX_CLAUSES_READ} clauses of the request were read")
        self.clauses = [*clauses[:_MAX_CLAUSES_READ], Clause(" ".join(task.split()), wanted if verb_of(wanted) else "")]
        self._match(self.clauses, "clause", most)

    def _for_skills(self, split: Sequence[Clause]) -> list[Clause]:
        """Joins two clauses where one skill's name has the verbs of both, as "wash-and-dry" does."""
        names = [roots_of(each.name) for each in self._catalogue.skills.values() if _JOINT.search(each.name)]
        clauses = list(split[:1])
        for before, clause in pairwise(split):
            verbs = roots_of(f"{verb_of(before.text)} {verb_of(clause.text)}")
            is_one_job = len(verbs) == 2 and any(verbs <= name for name in names)
            clauses.append(_joined(clauses.pop(), clause) if is_one_job else clause)
        return clauses

    def _for_tools(self, split: Sequence[Clause]) -> list[Clause]:
        """A chain of calls takes all its values from one clause, so a lone word or "name it X" joins the one before."""
        clauses: list[Clause] = []
        for clause in split:
            verb = verb_of(clause.text)
            gives_a_value = verb in self._rules["slot_cue"] and verb not in self._rules["effect_verb"]
            if clauses and (gives_a_value or " " not in clause.written):
                clause = _joined(clauses.pop(), clause)
            clauses.append(self._with_antecedent(clause))
        return clauses

    def _with_antecedent(self, clause: Clause) -> Clause:
        """Spells out an "it" that no earlier result stands for: the object of a refusal, or one such as "pet 7"."""
        thing = clause.antecedent
        is_identified = any(
            each.before and each.end == len(thing) and len(thing.removeprefix("the ").split()) <= 2
            for each in self._vocabulary.identifiers(thing)
        )
        if not (thing and (clause.follows_a_refusal or is_identified) and _PRONOUN.match(after_verb(clause.written))):
            return clause
        written, text = (_PRONOUN.sub(lambda _: thing, each, count=1) for each in (clause.written, clause.text))
        return clause._replace(written=written, text=text)

    def _match(self, clauses: Sequence[Clause], kind: str, most: int) -> None:
        """States the skills that fit each clause. Of a request in words, the last clause is the whole."""
        fits = self._find([each.text for each in clauses], most) if any(each.text for each in clauses) else []
        for number, (clause, found) in enumerate(zip(clauses, fits, strict=False), 1):
            self._state(number, "whole" if kind == "clause" and number == len(clauses) else kind, clause, found)

    def _state(self, number: int, kind: str, clause: Clause, fits: Fits) -> None:
        for relation, *row in [("request_part", kind), *self._facts(clause, fits)] if clause.text else ():
            self._problem.facts[str(relation)].append((float(number), *row))

    def _facts(self, clause: Clause, fits: Fits) -> Iterator[Row]:
        said, verb = f" {' '.join(words_of(clause.text))} ", roots_of(verb_of(clause.text))
        yield from (("part_word", form, "any") for word in set(said.split()) for form in base_forms(word))
        yield "part_word", verb_of(clause.text), "verb"
        yield from (("part_word", word, "after verb") for word in words_of(after_verb(clause.text))[:1])
        for skill, (by_words, by_meaning) in fits.items():
            about = self._catalogue.skills[skill]
            opening = verb_of(about.description or "")
            yield "part_match", skill, by_words, by_words if by_meaning is None else by_meaning
            if skill in self._rules["exacting"] and not self._vocabulary.acts_on(clause, skill):
                yield "part_misses", skill
            if not verb.isdisjoint(roots_of(f"{about.name} {opening}")):
                yield "part_verb", skill
            if not verb.isdisjoint(roots_of(" ".join([*name_words(about.name)[:1], opening]))):
                yield "part_action", skill
            if f" {' '.join(words_of(about.name))} " in said:
                yield "part_names", skill


def _joined(first: Clause, second: Clause) -> Clause:
    texts = f"{first.written}, {second.written}", f"{first.text}, {second.text}"
    return Clause(*texts, first.names + second.names, first.references + second.references)
