"""Tells a finished plan from a draft: a step that calls a service or changes something must rest on no guess.

It looks only at the plan that was built, so words, listed steps, a language model and a repair all meet the same test.
"""

import re
from collections.abc import Iterable, Iterator

from ...search import stems
from ..catalogue import Port
from ..model import Gap
from ..partial_plan import Node, PartialPlan, Value
from ..request.literals import Literal, without
from ..request.parsing import verb_of, words_of
from ..request.problem import PlanningProblem
from ..request.vocabulary import entity_of
from ..terms import name_words, reached

_MAX_RIVALS = 2
_MAX_CUE_WORDS = 3


def doubts(problem: PlanningProblem, partial: PartialPlan, done: int = 0) -> tuple[Gap, ...]:
    """All that is unsure in the steps after the first `done`."""
    audited = [node for node in partial.nodes[done:] if node.skill in problem.rules["audited"]]
    audits = [_StepAudit(problem, partial, node) for node in audited]
    found = [Gap("unsure", message, (audit.skill,)) for audit in audits for message in audit.doubts()]
    if any(audit.is_call for audit in audits):
        found += [Gap("unsure", f'no step answers "{clause}"') for clause in problem.unanswered]
    for message, is_misspelt in problem.untaken(partial):
        if any(audit.is_change or is_misspelt for audit in audits):
            found.append(Gap("unsure", message))
    return tuple({gap.message: gap for gap in found}.values())


class _StepAudit:
    def __init__(self, problem: PlanningProblem, partial: PartialPlan, node: Node) -> None:
        self._problem, self._vocabulary, self._rules = problem, problem.vocabulary, problem.rules
        self._node, self.skill, self._clause = node, node.skill, node.clause
        self._words = self._clause.with_continuations if self._clause.text else ""
        reasons = self._rules.texts("audited", node.skill)
        self.is_call, self.is_change = "call" in reasons, "change" in reasons
        siblings = [each for each in partial.nodes if self._words and each.clause.written == self._clause.written]
        # The steps for the same words, and all that feed them.
        self._chain = reached([node, *siblings], lambda each: each.sources)
        self._is_last = not siblings or siblings[-1] is node
        self._literals = self._vocabulary.spelt_out(self._words)
        self._plain = words_of(without(self._words, self._literals))
        # The words that say what is wanted, less the values.
        self._said = self._vocabulary.asked(self._plain)
        # The words of the slots that get a value from the request or from a step.
        filled = (port for port, value in node.wires.items() if value.is_specific and value.origin != "assumed")
        self._filled = name_words(" ".join(port.slot for port in filled))

    def doubts(self) -> Iterator[str]:
        for port, value in self._node.wires.items():
            yield from self._of_input(port, value)
        if self._words and self._is_last and (dropped := self._dropped()):
            values = " or ".join(f"`{each}`" for each in dropped)
            cure = "give each value as `NAME=VALUE`" + (", and leave out the words" if self._clause.label else "")
            yield f'no input of {self.skill} takes {values} in "{self._words}"; {cure}'
        if self._words and not self._clause.picked:
            yield from self._of_tool()

    def _of_input(self, port: Port, value: Value) -> Iterator[str]:
        slot, cure = f"`{port.slot}` of {self.skill}", f"give it as `{port.slot}=VALUE`"
        if value.is_guess:
            yield f"`{value.literal}` may not be meant for {slot}; {cure}"
        elif value.origin == "ambient" and self._words:
            yield f"{slot} would get the whole request; {cure}"
        elif not self.is_change:
            return
        elif value.origin == "assumed" and self._words and port.is_identifier:
            yield f'"{self._words}" does not say which one {self.skill} is to act on; {cure}'
        elif self.is_call and self._may_be_swapped(port, value):
            yield f"`{value.name}` may not be meant for {slot}; {cure}"
        elif self.is_call and self._only_locates(port, value):
            yield f'"{self._words}" may not be about `{value.literal or value.name}` itself; {cure}'
        elif source := self._blind_source(value):
            yield f"{slot} comes from all that {source.skill} lists, and nothing picks one out; {cure}"
        elif self._destroys_all(port, value):
            yield f"{slot} would get every result of an earlier step; {cure}"

    def _only_locates(self, port: Port, value: Value) -> bool:
        """Whether what would be destroyed only tells where others are: "the rows in a.csv", "orders since order 7"."""
        if self._node.operator.effect != "destructive" or self._clause.picked:
            return False
        if value.origin == "named" and sum(each.is_specific for each in self._node.wires.values()) == 1:
            lead = words_of(self._words.partition(value.name)[0])
            return any(word in self._rules["container_word"] for word in lead)
        if value.origin != "literal" or not port.is_identifier:
            return False
        nouns = stems(re.sub(r"(?i)\w+[ _]id\b", "", self._words))
        slots = sum(each.kind == port.kind for each in self._node.wires)
        return any(nouns.count(noun) > slots for noun in entity_of(port.kind.type))

    def _may_be_swapped(self, port: Port, value: Value) -> bool:
        """Whether a file or URL might as well go where another does. All but one need a cue for their own slot."""
        alike = {
            each: other
            for each, other in self._node.wires.items()
            if other.origin == "named" and each.kind == port.kind and other.name in self._words
        }
        uncued = [each for each, other in alike.items() if each not in self._cued(other, alike)]
        return port in uncued and (len(uncued) > 1 or bool(self._cued(value, alike)))

    def _cued(self, value: Value, ports: Iterable[Port]) -> list[Port]:
        """The slots that the nearest telling word before a file names, as "to" names `destination`."""
        lead = re.split(r"\S[./]\S+", self._words.partition(value.name)[0])[-1]
        for word in words_of(lead)[::-1][:_MAX_CUE_WORDS]:
            cues = {word, *self._rules.texts("slot_cue", word)}
            if named := [port for port in ports if not cues.isdisjoint(name_words(port.slot))]:
                return named
        return []

    def _blind_source(self, value: Value) -> Node | None:
        """The step, however far back, that lists things with nothing in the request to narrow them."""
        if (source := value.node) is None:
            return None
        is_narrowed = any(each.is_specific for port, each in source.wires.items() if not port.is_credential)
        if value.is_list and not (is_narrowed or self._is_wired_by_the_caller(value) or self._singles_out(source)):
            return source
        return next(filter(None, map(self._blind_source, source.wires.values())), None)

    def _destroys_all(self, port: Port, value: Value) -> bool:
        """Whether a step destroys all that a search finds, which may be more than was meant."""
        takes_all = port.is_list and value.is_list and not self._is_wired_by_the_caller(value)
        return takes_all and self._node.operator.effect == "destructive"

    def _is_wired_by_the_caller(self, value: Value) -> bool:
        return value.is_meant and (not self._words or bool(self._clause.label))

    def _singles_out(self, source: Node) -> bool:
        """Whether the words say which of a list they mean: "the first", or "saved" for the saved books."""
        if any(each.sort == "ordinal" for each in self._vocabulary.literals(self._words)):
            return True
        vocabulary = self._vocabulary
        said = [word for word in self._said if word != verb_of(self._words) and not vocabulary.is_entity(word)]
        words = vocabulary.of(source.skill)
        is_own = any(word in self._rules["own_word"] for word in vocabulary.matched(said, list(words.own)))
        return source.role == "support" and (is_own or bool(vocabulary.matched(said, words.title)))

    def _dropped(self) -> list[str]:
        """The values in the words that no step takes. An ordinal picks from a list, which is left to the caller."""
        wires = [(port, value) for node in self._chain for port, value in node.wires.items()]
        # A name may be what the caller picks an item by, from a list that the caller asked for.
        picks = any(value.is_list and not port.is_list and self._is_wired_by_the_caller(value) for port, value in wires)
        values = [] if picks else self._vocabulary.names(self._words)
        values += [each for each in self._literals if each.sort in ("number", "identifier")]
        dropped = [each.text for each in values if not any(self._takes(node, each) for node in self._chain)]
        return list(dict.fromkeys(dropped)) if self._node.operator.typed else []

    def _takes(self, node: Node, literal: Literal) -> bool:
        ports = [port for port, value in node.wires.items() if literal.text.lower() in value.texts]
        if ports and node is not self._node and all(port.is_query for port in ports) and not self._clause.label:
            return not self._vocabulary.is_another_kind(self._words, literal, node.skill)
        return bool(ports) or literal.text.lower() in node.bindings.values()

    def _of_tool(self) -> Iterator[str]:
        """Whether the words ask for this skill, for no other as well, and for nothing more."""
        vocabulary, cure = self._vocabulary, "list the skill that is meant as a step"
        unasked = f'"{self._words}" may not ask for {self.skill}; {cure}'
        # The verb is that of the last step. One before it, such as the making of a new list, has another word.
        said = [verb_of(self._words)] if self._is_last else words_of(self._words)
        if self.is_change and not vocabulary.ordered(said, self.skill):
            yield unasked
        elif not (self.is_call and self._is_last):
            return
        elif self.is_change and not vocabulary.acts_on(self._clause, self.skill, self._filled):
            yield unasked
        elif left := self._unaccounted():
            yield f'no step accounts for "{" ".join(left)}" in "{self._words}"'
        elif rivals := self._rivals():
            yield f'"{self._words}" may mean {" or ".join([self.skill, *rivals])}; {cure}'

    def _unaccounted(self) -> list[str]:
        vocabulary = self._vocabulary
        known = [word for node in self._chain for word in vocabulary.of(node.skill).weights]
        taken = [text for node in self._chain for value in node.wires.values() for text in value.texts]
        # A word may be about a value that the caller is asked to supply.
        asked = (port for node in self._chain for port, value in node.wires.items() if value.origin == "assumed")
        taken += [port.description for port in asked if not port.is_credential]
        accounted = vocabulary.matched(self._said, [*known, *words_of(" ".join([*taken, *self._clause.names]))])
        left = [word for word in self._said if word not in accounted and word not in self._rules["grammar_word"]]
        left += [word for word in self._plain if word in self._rules["exception_word"] and word not in left]
        if self.is_change:
            left += [word for word in self._plain if word in self._rules["scope_word"] and word not in self._filled]
        return [word for word in left if not (self.is_change and word == verb_of(self._words))]

    def _rivals(self) -> list[str]:
        """The skills of the same effect that account for the words as well, and whose names say no more."""
        vocabulary, operator = self._vocabulary, self._problem.catalogue.operator
        # A text to send is a message, whether or not the words call it one.
        content = list(self._rules["content_word"])
        implied = content if any(word in content for word in self._filled) else []

        def fit(skill: str) -> tuple[set[str], int]:
            words = vocabulary.of(skill)
            unsaid = set(words.name) - vocabulary.matched(words.name, [*self._said, verb_of(self._words), *implied])
            return vocabulary.matched(self._said, list(words.own)), len(unsaid)

        def is_rival(skill: str) -> bool:
            if operator(skill).effect != self._node.operator.effect or any(node.skill == skill for node in self._chain):
                return False
            if self.is_change and not vocabulary.ordered([verb_of(self._words)], skill):
                return False
            words, more = fit(skill)
            return words >= said and more <= unsaid and taken(skill) >= taken(self.skill)

        def taken(skill: str) -> set[str]:
            values = self._problem.filler.for_step(operator(skill), self._clause).values()
            return {text for value in values for text in value.texts}

        said, unsaid = fit(self.skill)
        return list(filter(is_rival, self._clause.rivals or self._clause.candidates))[:_MAX_RIVALS]
