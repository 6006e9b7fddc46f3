"""What the map says of a group or a part: in its row, at the cursor, and in the list of what to look at first."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rich.text import Text

from skilllog import Finding, render
from skilllog.dsl import SEVERITIES, plural
from skilllog.engine import changes
from skilllog.engine.views import LibraryMap, MapGroup, shortened
from skilllog.render import SEVERITY_STYLES, first_of, line, link_lines, wrap

from .part_details import findings_lines

# A group, or a part's id.
Item = MapGroup | str

_MAX_LISTED, _MAX_NAMES = 30, 3
_MAX_DESCRIPTION_LENGTH = 300
_CHANGE_STYLES = {"added": "green", "removed": "red", "reached": "cyan"}


@dataclass(frozen=True)
class MapLines:
    """The lines for one state of the map, with the findings by part and any changes since a commit."""

    map: LibraryMap
    findings: Mapping[str, Sequence[Finding]]
    diff: "changes.Diff | None"

    @cached_property
    def changed(self) -> Mapping[str, str]:
        return self.diff.change_by_part if self.diff else {}

    def name(self, item: Item) -> str:
        return self.map.name_of(item) if isinstance(item, str) else item.name

    def members(self, item: Item) -> Sequence[str]:
        """The parts that an item stands for. One that a change has removed is not on the map."""
        if isinstance(item, MapGroup):
            return item.members
        return [item] if item in self.map.nodes else []

    def row(self, item: Item, name_width: int, size_width: int) -> Text:
        members, is_part = self.members(item), isinstance(item, str)
        name = line((shortened(self.name(item), name_width), "" if is_part else "bold"))
        name.truncate(name_width + 2, pad=True)
        row = line("● " if is_part else "■ ") + name + line((self.size(item).ljust(size_width), "dim"))
        row += self._change_marks(item) + self._severities(members)
        return row + line((f"  {self._description(members[0])}", "dim")) if is_part and members else row

    def size(self, item: Item) -> str:
        members = self.members(item)
        return self.map.size_of(members).removeprefix("1 " if isinstance(item, str) else "")

    def about(self, item: Item, beside: Sequence[Item], width: int) -> Iterator[Text]:
        """`beside` are the rows that it is listed with."""
        if isinstance(item, MapGroup):
            yield from self._about_group(item, [each for each in beside if isinstance(each, MapGroup)], width)
            return
        if self.diff:
            edges = tuple(edge for edge in self.diff.edges if item in (edge.source, edge.target))
            reached = tuple(each for each in self.diff.reached if each.id == item)
            yield from render.diff_lines(replace(self.diff, parts=(), edges=edges, reached=reached))
        yield from (line((self._description(part), "italic")) for part in self.members(item))
        yield from findings_lines(self.findings.get(item, ()))
        yield from first_of(self.map.edges_at(item), _MAX_LISTED, lambda edge: link_lines([edge], self.map.name_of))

    def first_looks(self, parts: Sequence[str], most: int) -> Iterator[tuple[str, Text]]:
        """The parts with errors or warnings, those that most others lean on, and those that stand alone, by id."""
        counts = {part: Counter(each.severity for each in self.findings.get(part, ())) for part in parts}
        faulty = [part for part in parts if counts[part]["error"] or counts[part]["warning"]]
        faulty.sort(key=lambda part: (-counts[part]["error"], -counts[part]["warning"]))
        hubs, orphans = self.map.hubs(parts), self.map.orphans(parts)
        sections = {
            f"To mend ({len(faulty):,})": [(part, self._severities([part], SEVERITIES[:2])) for part in faulty[:most]],
            "Most linked to": [(part, line((f"  by {self.map.in_degree[part]:,}", "dim"))) for part in hubs[:most]],
            f"Linked to nothing ({len(orphans):,})": [(part, Text()) for part in orphans],
        }
        for title, rows in sections.items():
            yield from [("", line((title, "bold")))] if rows else ()
            yield from ((part, line(f" {self.map.name_of(part)}") + note) for part, note in rows)

    def _about_group(self, group: MapGroup, groups: Sequence[MapGroup], width: int) -> Iterator[Text]:
        linked = self.map.links_from(group, groups)
        rules = Counter(finding.rule for part in group.members for finding in self.findings.get(part, ()))
        for title, counts in {"Findings": rules, "Linked with": linked}.items():
            if listed := " · ".join(f"{name} ({count:,})" for name, count in counts.most_common(_MAX_NAMES)):
                yield line((f"{title}: ", "bold"), listed, " · …" if len(counts) > _MAX_NAMES else "")
        yield from first_of(self.map.ranked(group.members), _MAX_LISTED, lambda part: [self._member(part, width)])

    def _member(self, part: str, width: int) -> Text:
        said = line("● ", self.map.name_of(part), (f"  {self._description(part)}", "dim"))
        said.truncate(width, overflow="ellipsis")
        return said

    def _description(self, part: str) -> str:
        return wrap(" ".join((self.map.nodes[part].description or "").split()), _MAX_DESCRIPTION_LENGTH, max_lines=1)[0]

    def _severities(self, parts: Sequence[str], shown: Sequence[str] = SEVERITIES) -> Text:
        counts = Counter[str](finding.severity for part in parts for finding in self.findings.get(part, ()))
        styles = SEVERITY_STYLES | {"note": "dim"}
        return line(*((f"  {plural(counts[each], each)}", styles[each]) for each in shown if counts[each]))

    def _change_marks(self, item: Item) -> Text:
        if isinstance(item, str):
            counts = {self.changed[item]: ""} if item in self.changed else {}
        else:
            found = Counter(self.changed[part] for part in item.members if part in self.changed)
            counts = {change: f"{count:,} " for change, count in found.items()}
        return line(
            *((f"  {count}{change}", _CHANGE_STYLES.get(change, "magenta")) for change, count in counts.items())
        )
