"""The facts that a library's files state."""

from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b

from skilllog.dsl import Location, Row

from ..graph import SkillGraph
from ..repository import Contract, Entry, Skill, Slot, single_spaced
from .client_facts import client_inputs
from .inputs import BulkInput, Input, Lines, PerSkill, SourcedRows
from .likeness_facts import likeness_inputs
from .part_facts import part_inputs
from .prose_facts import prose_inputs
from .reference_facts import reference_inputs
from .text_facts import text_inputs


def file_inputs(graph: SkillGraph) -> dict[str, Input]:
    def unresolved(skill: Skill) -> Lines:
        for edge, candidates in graph.unresolved.get(skill.id, ()):
            yield (edge.type, edge.written, float(edge.line), float(len(candidates))), edge.line

    def problems() -> SourcedRows:
        for problem in (*graph.problems, *graph.layout.problems):
            file = graph.file_fact(problem.root, problem.file)
            yield (problem.kind, file, float(problem.line), problem.message), Location(file, problem.line)

    def in_contract(stated: Callable[[Contract], Lines]) -> PerSkill:
        return PerSkill(graph, lambda skill: stated(skill.contract) if skill.contract else (), in_contract=True)

    return {
        **part_inputs(graph),
        **text_inputs(graph),
        **reference_inputs(graph),
        **likeness_inputs(graph),
        **client_inputs(graph),
        **prose_inputs(graph),
        "skill": PerSkill(graph, lambda skill: [((), 1)]),
        "name": PerSkill(graph, lambda skill: [((skill.name,), _line_of(skill, "name"))]),
        "description": PerSkill(graph, _description),
        "path": PerSkill(graph, lambda skill: [((skill.path,), 1)]),
        "file": PerSkill(graph, lambda skill: [((graph.file_fact(skill.root, skill.file),), 1)]),
        "plugin": PerSkill(graph, lambda skill: [((skill.plugin,), 1)] if skill.plugin else ()),
        "field": PerSkill(graph, lambda skill: (((key, value), line) for key, value, line in skill.fields)),
        "field_line": PerSkill(graph, _field_lines),
        "body": PerSkill(graph, lambda skill: [((skill.body,), skill.body_line)]),
        "declared_edge": PerSkill(graph, lambda skill: [(edge[1:], line) for edge, line in graph.declared_by(skill)]),
        "unresolved_edge": PerSkill(graph, unresolved),
        "problem": BulkInput(problems),
        "contract_key": in_contract(_known_keys),
        "goal": in_contract(lambda contract: [((contract.goal,), contract.key_lines["goal"])] if contract.goal else ()),
        "requires_slot": in_contract(lambda contract: _slots(contract.inputs)),
        "produces_slot": in_contract(lambda contract: _slots(contract.outputs)),
        "parameter": in_contract(lambda contract: _entries(contract.params)),
        "precondition": in_contract(lambda contract: _entries(contract.requires)),
        "adds": in_contract(lambda contract: _entries(contract.adds)),
        "removes": in_contract(lambda contract: _entries(contract.removes)),
        "validator": in_contract(lambda contract: _entries(contract.validators)),
        "failure_mode": in_contract(lambda contract: _entries(contract.failure_modes)),
        "operation": BulkInput(lambda: _operations(graph)),
    }


def _line_of(skill: Skill, key: str) -> int:
    return next((field.line for field in skill.fields if field.key == key), 1)


def _description(skill: Skill) -> Lines:
    return [((skill.description,), _line_of(skill, "description"))] if skill.description else ()


def _field_lines(skill: Skill) -> Lines:
    first = {field.key: field.line for field in reversed(skill.fields)}
    return (((key, float(line)), line) for key, line in first.items())


def _known_keys(contract: Contract) -> Lines:
    return (((key,), line) for key, line in contract.key_lines.items() if getattr(contract, key) is not None)


def _slots(slots: Iterable[Slot] | None) -> Lines:
    return (((slot.name, slot.type, slot.format), slot.line) for slot in slots or ())


def _entries(entries: Iterable[Entry] | None) -> Lines:
    return (((entry.text,), entry.line) for entry in entries or ())


def _operations(graph: SkillGraph) -> Iterator[tuple[Row, Location]]:
    for skill in graph.skills.values():
        if skill.contract and (steps := skill.contract.operation):
            text = "; ".join(" ".join(step.words) for step in steps)
            yield (skill.id, text), graph.location(skill, steps[0].line, skill.contract.file)
        elif words := single_spaced(skill.body):
            digest = blake2b(words.encode(), digest_size=12).hexdigest()
            yield (skill.id, f"body {digest}"), graph.location(skill, skill.body_line)
