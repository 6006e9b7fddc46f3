"""What to mend first."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from rich.text import Text

from skilllog.dsl import plural
from skilllog.engine.upkeep import Concern, Priority

from .text import heading, line


def priority_line(item: Priority) -> Text:
    """A part, its concerns counted by kind, and what relies on it."""
    kinds = Counter(each.kind for each in item.concerns)
    counts = ", ".join(kind if count == 1 else f"{count:,} {kind}" for kind, count in kinds.items())
    reach = [plural(count, noun) for count, noun in ((item.dependents, "dependent"), (item.uses, "use")) if count]
    return line(
        (item.id or "the library", "bold"), (f"  {counts}", "yellow"), (f"  {', '.join(reach)}" * bool(reach), "dim")
    )


def concern_lines(concerns: Sequence[Concern], indent: str = "") -> Iterator[Text]:
    for each in concerns:
        place = ":".join(str(part) for part in (each.path, each.line) if part)
        yield line(indent, (place and f"{place}: ", "dim"), each.message)


def _main_concern(item: Priority) -> list[Concern]:
    """The heaviest concern of the kind that weighs most in all, so that one error does not hide twenty broken links."""
    totals: dict[str, float] = defaultdict(float)
    for each in item.concerns:
        totals[each.kind] += each.weight
    return sorted(item.concerns, key=lambda each: -totals[each.kind])[:1]


def priority_lines(items: Sequence[Priority], limit: int) -> Iterator[Text]:
    """The first items, each with its main concern."""
    if not items:
        yield from (line(), line(("Nothing is known to need mending.", "green")))
    if not (first := items[:limit]):
        return
    yield from heading("Mend first")
    width = len(str(len(first)))
    for rank, item in enumerate(first, 1):
        yield line((f"{rank:>{width}} ", "dim")) + priority_line(item)
        yield from concern_lines(_main_concern(item), " " * (width + 1))
    more = f"and {len(items) - len(first):,} more; " if len(items) > len(first) else ""
    yield line((f"{more}`health NAME` lists all of one's concerns", "dim"))
