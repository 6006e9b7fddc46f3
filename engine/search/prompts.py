"""What a language model is asked during a cold start, and which of its answers count."""

from typing import NamedTuple

from ..llm import Client
from ..repository import EdgeType, Skill
from .texts import what_it_does, what_it_needs

_MAX_DESCRIPTION_CHARACTERS = 1200
_MAX_BODY_CHARACTERS = 1500
_MAX_SENTENCE_CHARACTERS = 240
_MAX_NEEDS = 4

_NEEDS = f"""You are given one skill from an AI agent's library.
Say what has to be done, or to exist, before the skill can be used. Word each need as a short description of another \
skill that would supply it. Leave out the installing of software.
Reply as {{"needs": ["..."]}} with at most {_MAX_NEEDS} needs. The list is empty if the skill stands alone."""
_NEEDS_SCHEMA = {
    "type": "object",
    "properties": {
        "needs": {
            "type": "array",
            "items": {"type": "string", "maxLength": _MAX_SENTENCE_CHARACTERS},
            "maxItems": _MAX_NEEDS,
        }
    },
    "required": ["needs"],
    "additionalProperties": False,
}

_RELATION = """You are given two skills, a and b, from an AI agent's library. Choose the one relation that fits best:
a_depends_on_b: a needs the result of b first
b_depends_on_a: b needs the result of a first
a_specializes_b: a does the job of b for a narrower case, and is preferred there
b_specializes_a: b does the job of a for a narrower case, and is preferred there
composes_with: they do different jobs and are better used together
similar_to: they do the same job, so one of them is enough
none: they only share a topic, or you are unsure
Reply as {"reason": "one sentence that uses the skills' names", "relation": "..."}."""
# Each answer's type, and whether it runs from b to a. A conflict is learnt from a failed run, never guessed from text.
_RELATIONS: dict[str, tuple[EdgeType | None, bool]] = {
    "a_depends_on_b": ("depends_on", False),
    "b_depends_on_a": ("depends_on", True),
    "a_specializes_b": ("specializes", False),
    "b_specializes_a": ("specializes", True),
    "composes_with": ("composes_with", False),
    "similar_to": ("similar_to", False),
    "none": (None, False),
}
_RELATION_SCHEMA = {
    "type": "object",
    "properties": {
        "reason": {"type": "string", "maxLength": _MAX_SENTENCE_CHARACTERS},
        "relation": {"type": "string", "enum": list(_RELATIONS)},
    },
    "required": ["reason", "relation"],
    "additionalProperties": False,
}


class Verdict(NamedTuple):
    """The model's judgement of a pair of skills. `type` is `None` where it sees no relation."""

    type: EdgeType | None
    backwards: bool
    reason: str


def ask_needs(client: Client, skill: Skill) -> str:
    data = _prompt_data(skill) | {"body": skill.body[:_MAX_BODY_CHARACTERS]}
    return client.ask(_NEEDS, data, _read_needs, schema=_NEEDS_SCHEMA)


def ask_relation(client: Client, a: Skill, b: Skill) -> Verdict:
    return client.ask(_RELATION, {"a": _prompt_data(a), "b": _prompt_data(b)}, _read_verdict, schema=_RELATION_SCHEMA)


def _prompt_data(skill: Skill) -> dict[str, str]:
    data = {"name": skill.name[:_MAX_SENTENCE_CHARACTERS], "does": what_it_does(skill)[:_MAX_DESCRIPTION_CHARACTERS]}
    return data | {"prerequisites": needs} if (needs := what_it_needs(skill)) else data


def _read_needs(reply: object) -> str:
    needs = reply.get("needs") if isinstance(reply, dict) else None
    if not isinstance(needs, list) or not all(isinstance(need, str) for need in needs):
        raise ValueError('"needs" must be a list of strings')
    return " ".join(map(_sentence, needs[:_MAX_NEEDS])).strip()


def _read_verdict(reply: object) -> Verdict:
    fields = reply if isinstance(reply, dict) else {}
    relation, reason = fields.get("relation"), fields.get("reason")
    if not isinstance(relation, str) or relation not in _RELATIONS:
        raise ValueError(f'"relation" must be one of {", ".join(_RELATIONS)}')
    if not isinstance(reason, str) or not _sentence(reason):
        raise ValueError('"reason" must be a sentence')
    # A model that is too small for the task copies the form that it was shown, and its relation is worth no more.
    if _sentence(reason).rstrip(".").lower() in _RELATION.lower():
        raise ValueError('"reason" must be about these two skills')
    return Verdict(*_RELATIONS[relation], _sentence(reason))


def _sentence(text: str) -> str:
    """One short line with no control characters, since it is printed and logged."""
    printable = "".join(character if character.isprintable() else " " for character in text)
    return " ".join(printable.split())[:_MAX_SENTENCE_CHARACTERS]
