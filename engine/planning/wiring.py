"""Which of the values that would do is the one that a step means."""

from collections.abc import Collection

from .draft import Draft, Value
from .terms import Kind
from .wording import Part, words_of

_STEM = 5


def by_preference(draft: Draft, kind: Kind, part: Part | None, taken: Collection[Value]) -> list[Value]:
    """The values of the type, in any format, best first. `taken` are in the step's other slots already."""
    places = {value: place for place, value in enumerate(draft.values)}
    roots = {value.root for value in taken}

    def preference(value: Value) -> tuple[float, ...]:
        root = value.root
        is_named = part is not None and root.name in part.names and root.node is None
        is_fresh = root not in draft.used
        return (
            root not in roots,
            is_named and is_fresh,
            root.origin == "step",
            root.origin != "ambient",
            is_fresh and root.node is None,
            places[root] if root.node else -places[root],
            kind in value.fills,
            places[value],
        )

    values = [value for value in draft.values if kind in value.fills or value.has_type(kind.type)]
    return sorted(values, key=preference, reverse=True)


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in words_of(text)}
