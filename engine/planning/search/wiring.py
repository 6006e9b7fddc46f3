"""Chooses, of the values that would fit an input, the one that a step means."""

from collections.abc import Collection, Mapping

from skilllog.dsl import BadInput

from ..catalogue import Port
from ..partial_plan import PartialPlan, Value
from ..request.parsing import Clause, roots_of
from ..rulebook import Rulebook
from ..terms import Kind, remoteness


def by_preference(
    rules: Rulebook, partial: PartialPlan, kind: Kind, clause: Clause, taken: Collection[Value]
) -> list[Value]:
    """The values of the type, in any format, ranked by `wiring_preference`. `taken` fill the step's other slots."""
    places = {each: place for some in (partial.values, partial.nodes) for place, each in enumerate(some)}
    roots = {value.root for value in taken}
    references = roots_of(" ".join(clause.references))
    means_original = not references.isdisjoint(roots_of(" ".join(map(str, rules["original_word"]))))
    is_second = any(value.has_type(kind.type) for value in taken)
    priorities = rules["wiring_preference"]
    order = sorted(map(str, priorities), key=lambda trait: (-float(priorities[trait][0][0]), trait))

    def rank(value: Value) -> list[int]:
        root, node = value.root, value.root.node
        is_unused, is_specific = root not in partial.used, root.origin != "ambient"
        if node:
            is_named = node.clause.number in clause.steps
            is_meant = not references.isdisjoint(roots_of(f"{node.skill} {node.clause.text}"))
        else:
            is_named, is_meant = is_unused and root.name in clause.names, is_unused and is_specific and means_original
        traits = {
            "distinct": root not in roots,
            "named": is_named,
            "referred_to": is_meant,
            "spare": is_second and is_unused and is_specific,
            "result": node is not None,
            "at_hand": node is None and is_specific,
            "unused_at_hand": node is None and is_unused,
            "newest": places[node] if node else -places[root],
            "same_format": kind in value.fills,
        }
        if unknown := [trait for trait in order if trait not in traits]:
            raise BadInput(f"wiring_preference has no trait `{unknown[0]}`; there are {', '.join(traits)}")
        return [*(traits[trait] for trait in order), -remoteness(value.name) if value.is_inferred else 0, places[value]]

    values = [value for value in partial.values if kind in value.fills or value.has_type(kind.type)]
    return sorted(values, key=rank, reverse=True)


def in_order_made(partial: PartialPlan, wires: Mapping[Port, Value]) -> dict[Port, Value]:
    """Reorders the results wired to slots of one kind, so that the first slot takes the earliest of them."""
    ordered = dict(wires)
    for kind in {port.kind for port in wires}:
        ports = [port for port, value in wires.items() if port.kind == kind and value.root.node]
        values = sorted(map(wires.__getitem__, ports), key=lambda value: partial.values.index(value.root))
        ordered |= zip(ports, values, strict=True)
    return ordered
