"""The texts by which a skill is found. Edges are no part of any, so they cannot change a match."""

import re
from collections.abc import Iterator

from ..references.markdown import marked_lines
from ..repository import ANY_FORMAT, Entry, Skill, Slot

_OPENING_CHARACTERS = 400
_MAX_NEEDS_CHARACTERS = 600
_NEEDS = (
    r"pre-?requisites?|pre-?conditions?|requirements?|dependencies|(?:required )?inputs?|before you (?:start|begin)"
)
_NEEDS_HEADING = re.compile(rf"[\W\d]*(?:{_NEEDS})\b", re.IGNORECASE)
_NEEDS_LABEL = re.compile(rf"[\s>*_+-]*(?:{_NEEDS}|requires|required background|depends on)[*_]*:[*_]*(.*)", re.I)
# From words that open a clause and turn a request away, to the sentence's end or to a clause that invites one.
_EXCLUSION = re.compile(
    r"(?:^|(?<=[.!?;:(\u2014\u2013])|(?<=[,-] )|(?<=\n))[ *_]{0,4}(?:but )?"
    r"(?:(?:do not|don['\u2019]t|never|(?:should|must) not be) (?:use|trigger|invoke|activate|load)d?"
    r"(?: (?:it|this(?: skill)?))?(?=\W{0,3}(?:for|when|if|on|to)\b|:)"
    r"|not (?:intended |meant |suitable )?for\b|(?:refuse and )?route elsewhere\b|skip (?:for|when|if)\b)"
    r".*?(?:[.!?](?=\s|$)|\n|$|(?=; (?:use (?:it |this |only )?(?:for|when)|only)\b))",
    re.IGNORECASE,
)
_HEADING = re.compile(r"(#{1,6})\s(.*)")


def summary(skill: Skill) -> str:
    """The name and what the skill says that it is for, or failing that the contract's goal or the body's opening."""
    goal = skill.contract.goal if skill.contract else None
    about = purpose(skill) or goal or skill.body.strip()[:_OPENING_CHARACTERS]
    return f"{skill.name.replace('-', ' ')}: {about}"


def full_text(skill: Skill) -> str:
    goal = skill.contract.goal if skill.contract else None
    return f"{skill.name}\n{purpose(skill)}\n{goal or ''}\n{skill.body}"


def purpose(skill: Skill) -> str:
    """The description and `when_to_use`, less the clauses that say what the skill is not for."""
    uses = (field.value for field in skill.fields if field.key in ("when_to_use", "when-to-use"))
    return " ".join(_EXCLUSION.sub("", text) for text in (skill.description or "", *uses)).strip()


def what_it_does(skill: Skill) -> str:
    """The summary, with what the contract says that the skill leaves behind."""
    contract = skill.contract
    results = _terms(contract.outputs, contract.adds) if contract else []
    return f"{summary(skill)} Gives {', '.join(results)}." if results else summary(skill)


def what_it_needs(skill: Skill) -> str:
    """What the contract and the skill's own prose ask for. It is empty where neither says."""
    contract = skill.contract
    needs = _terms(contract.inputs, contract.requires) if contract else []
    return " ".join(" ".join([*needs, *_prerequisite_lines(skill.body)]).split())[:_MAX_NEEDS_CHARACTERS]


def _terms(slots: tuple[Slot, ...] | None, states: tuple[Entry, ...] | None) -> list[str]:
    types = [slot.type if slot.format == ANY_FORMAT else f"{slot.type} {slot.format}" for slot in slots or ()]
    return [*types, *(state.text for state in states or ())]


def _prerequisite_lines(body: str) -> Iterator[str]:
    """The prose under a heading such as "Prerequisites", or from a label such as "Requires:" to the paragraph's end."""
    section_level, in_label = 0, False
    for line, kind in marked_lines(body):
        if kind != "text":
            in_label = False
        elif heading := _HEADING.match(line):
            in_label = False
            if not section_level or len(heading[1]) <= section_level:
                section_level = len(heading[1]) if _NEEDS_HEADING.match(heading[2]) else 0
        elif label := _NEEDS_LABEL.match(line):
            in_label = True
            yield label[1]
        elif not line.strip():
            in_label = False
        elif section_level or in_label:
            yield line
