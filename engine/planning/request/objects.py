"""Compares what a clause acts on with what a tool acts on, so that "delete the owner's email" deletes no owner."""

from collections.abc import Iterable, Iterator

from ...search import stems
from ..terms import name_words
from .literals import without
from .parsing import Part, after_verb, words_of
from .phrases import direct_object
from .problem import PlanningProblem


def acting_on_another_thing(problem: PlanningProblem, part: Part, skills: Iterable[str]) -> Iterator[str]:
    """Those of the skills whose object is not the part's."""
    said = without(part.written, problem.filler.spelt_out(part.written))
    asked = direct_object(words_of(after_verb(said)), problem.catalogue.rules)
    for skill in skills:
        if not (own := _objects(problem, skill)):
            continue
        if asked.nouns:
            if not any(_is_one_of(problem, noun, own) for noun in asked.nouns):
                yield skill
        elif not set(stems(" ".join(own))).isdisjoint(stems(" ".join(asked.rest))):
            # In "remove it from the pet", whatever "it" is, it is not the pet.
            yield skill


def _objects(problem: PlanningProblem, skill: str) -> list[str]:
    """What a skill acts on, by its description, its name and the last fixed segment of its path."""
    about, rules = problem.catalogue.skills[skill], problem.catalogue.rules
    fields = {field.key: str(field.value) for field in about.fields}
    operation = fields.get("metadata.operation", about.name)
    if " /" in operation:
        name = name_words(next((each for each in operation.split("/")[:0:-1] if "{" not in each), ""))
    else:
        name = name_words(operation)
    heading = words_of(after_verb((about.description or "").partition(". ")[0]))
    phrases = (heading, [word for word in name if word not in rules.table("effect_verb")])
    return [noun for words in phrases for noun in direct_object(words, rules).nouns]


def _is_one_of(problem: PlanningProblem, noun: str, nouns: list[str]) -> bool:
    """Whether the noun is one of these, or means the same and names no entity of its own."""
    if not set(stems(noun)).isdisjoint(stems(" ".join(nouns))):
        return True
    if problem.filler.is_entity(noun):
        return False
    # This imports numpy, which most plans do without.
    from .vocabulary import Vocabulary

    likeness = Vocabulary(problem.catalogue).likeness([noun], nouns)
    return bool(likeness.max() >= problem.catalogue.rules.number("least_object_likeness"))
