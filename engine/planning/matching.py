"""Splits a request into parts, and asks the rules which skills may answer each."""

from collections import defaultdict
from dataclasses import dataclass

from skilllog.dsl import Row

from .situation import Situation
from .wording import Part, Splitter, roots_of, verb_of, words_of

_MATCHES_OF_A_PART = 8
_MATCHES_OF_THE_WHOLE = 8
# Reading a pasted document clause by clause would take long, and find nothing that its start does not ask for.
_MOST_CLAUSES_READ = 48


@dataclass(frozen=True)
class Question:
    """A part of the request, with what each candidate is worth. One that the caller listed must be answered."""

    part: Part
    listed: bool
    candidates: dict[str, float]


def questions_of(situation: Situation) -> list[Question]:
    """Also tells the situation which skills the words hint at."""
    request, catalogue = situation.request, situation.catalogue
    splitter = Splitter({value.name: value.kind.type for value in situation.values if value.origin != "ambient"})
    listed = bool(request.steps)
    parts = [splitter.step(*each) for each in enumerate(request.steps, 1)] or splitter.clauses(request.task)
    if not listed and len(parts) > _MOST_CLAUSES_READ:
        situation.notes.append(f"only the first {_MOST_CLAUSES_READ} clauses of the request were read")
        del parts[_MOST_CLAUSES_READ:]
    exact = {number: skill for number, part in enumerate(parts) if listed and (skill := _called(situation, part))}
    worded = {number: part for number, part in enumerate(parts) if number not in exact and part.text}
    kinds = dict.fromkeys(worded, "step" if listed else "clause")
    if request.task and not listed:
        worded[len(parts)], kinds[len(parts)] = Part(request.task, request.task), "whole"
    candidates: dict[int, dict[str, float]] = defaultdict(dict, {number: {exact[number]: 0.0} for number in exact})
    if worded:
        facts = _match_facts(situation, worded)
        facts["request_part"] = [(float(number), kind) for number, kind in kinds.items()]
        contracts = (catalogue.skills[str(row[1])].contract for row in facts["part_match"])
        if not listed and not all(contracts):
            matches = catalogue.workspace.index.search(request.task, _MATCHES_OF_THE_WHOLE)
            facts["request_match"] = [(match.id,) for match in matches]
        rows, discounts = situation.ask([("candidate", ()), ("discount", ())], facts)
        situation.discounts = {str(skill): float(share) for skill, share in discounts}
        for part, match, worth in sorted(rows, key=lambda row: (-float(row[2]), row[1])):
            candidates[int(part)].setdefault(str(match), float(worth))
    questions = [Question(part, listed, candidates[number]) for number, part in enumerate(parts)]
    if candidates[len(parts)] and not any(question.candidates for question in questions):
        return [Question(worded[len(parts)], False, candidates[len(parts)])]
    return questions


def _called(situation: Situation, part: Part) -> str | None:
    """The skill whose id, name or path is the whole of a step."""
    found = situation.catalogue.workspace.graph.resolver.resolve(part.written)
    return found[0] if len(found) == 1 else None


def _match_facts(situation: Situation, parts: dict[int, Part]) -> dict[str, list[Row]]:
    catalogue = situation.catalogue
    facts: dict[str, list[Row]] = defaultdict(list)
    fits = catalogue.workspace.index.fits([part.text for part in parts.values()], _MATCHES_OF_A_PART)
    for (number, part), found in zip(parts.items(), fits, strict=True):
        words, verb = words_of(part.text), roots_of(verb_of(part.text))
        for skill, (by_words, by_meaning) in found.items():
            facts["part_match"].append((float(number), skill, by_words, by_words if by_meaning is None else by_meaning))
            about = catalogue.skills[skill]
            if not verb.isdisjoint(roots_of(f"{about.name} {verb_of(about.description or '')}")):
                facts["part_verb"].append((float(number), skill))
            if f" {' '.join(words_of(about.name))} " in f" {' '.join(words)} ":
                facts["part_names"].append((float(number), skill))
    return facts
