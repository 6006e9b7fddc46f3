"""The type names that a library's contracts use."""

from collections import Counter, defaultdict

from ..graph import SkillGraph

_MOST_TYPES = 200


def type_names(
    graph: SkillGraph, *, besides: str | None = None, most: int | None = _MOST_TYPES
) -> dict[str, list[str]]:
    """Each type with its formats, the most used first. `besides` leaves one skill's contract out."""
    uses: Counter[str] = Counter()
    formats: dict[str, set[str]] = defaultdict(set)
    for skill in graph.skills.values():
        if skill.contract and skill.id != besides:
            for slot in (*(skill.contract.inputs or ()), *(skill.contract.outputs or ())):
                uses[slot.type] += 1
                formats[slot.type].add(slot.format)
    return {name: sorted(formats[name] - {"*"}) for name, _ in uses.most_common(most)}
