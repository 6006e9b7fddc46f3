"""Which of the values that would do is the one that a step means."""

from collections.abc import Collection, Mapping

from ..catalogue import Port
from ..partial_plan import Node, PartialPlan, Value
from ..request.parsing import Part, roots_of
from ..terms import Kind

_AS_IT_CAME = roots_of("original provided attached")


def by_preference(partial: PartialPlan, kind: Kind, part: Part | None, taken: Collection[Value]) -> list[Value]:
    """The values of the type, in any format, best first. `taken` are in the step's other slots already.

    What the step's words name or point back to comes first, then the newest result, then what is at hand.
    """
    places = {value: place for place, value in enumerate(partial.values)}
    roots = {value.root for value in taken}
    part = part or Part("", "")
    references = roots_of(" ".join(part.references))
    is_second = any(value.has_type(kind.type) for value in taken)

    def preference(value: Value) -> tuple[float, ...]:
        root = value.root
        is_unused = root not in partial.used
        if root.node:
            is_named = root.node.part is not None and root.node.part.number in part.steps
            is_meant = not references.isdisjoint(_word_roots(root.node))
        else:
            is_named = is_unused and root.name in part.names
            is_meant = is_unused and root.origin != "ambient" and not references.isdisjoint(_AS_IT_CAME)
        return (
            root not in roots,
            is_named,
            is_meant,
            is_second and is_unused and root.origin != "ambient",
            root.origin == "step",
            root.origin != "ambient",
            is_unused and root.node is None,
            places[root] if root.node else -places[root],
            kind in value.fills,
            places[value],
        )

    values = [value for value in partial.values if kind in value.fills or value.has_type(kind.type)]
    return sorted(values, key=preference, reverse=True)


def in_order_made(partial: PartialPlan, wires: Mapping[Port, Value]) -> dict[Port, Value]:
    """Slots of one kind take the newest results, but the first of them takes the earliest of those."""
    ordered = dict(wires)
    for kind in {port.kind for port in wires}:
        ports = [port for port, value in wires.items() if port.kind == kind and value.root.node]
        values = sorted(map(wires.__getitem__, ports), key=lambda value: partial.values.index(value.root))
        ordered |= zip(ports, values, strict=True)
    return ordered


def _word_roots(node: Node) -> set[str]:
    return roots_of(f"{node.skill} {node.part.text if node.part else ''}")
