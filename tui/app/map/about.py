"""What the map says of the row at the cursor."""

from collections import Counter
from collections.abc import Iterator, Mapping

from rich.text import Text

from skilllog import Finding
from skilllog.dsl import plural
from skilllog.engine.views import LibraryMap, other_end
from skilllog.render import line, some_of, wrap

from ..widgets.skill_facts import edge_lines, findings_lines, more_line
from .scenes import Row, Scene, size_of

_MAX_LISTED, _MAX_NAMES, _MAX_RULES = 30, 4, 3
_LONGEST_DESCRIPTION = 300


def about_lines(
    map_: LibraryMap, scene: Scene, index: int, findings: Mapping[str, list[Finding]], width: int
) -> Iterator[Text]:
    row = scene.rows[index]
    if row.group:
        return _group_lines(map_, scene, index, findings, width)
    return _part_lines(map_, scene, row, findings) if row.members else iter([line(row.name)])


def _group_lines(
    map_: LibraryMap, scene: Scene, index: int, findings: Mapping[str, list[Finding]], width: int
) -> Iterator[Text]:
    members, linked = scene.rows[index].members, Counter[str]()
    for link in scene.links:
        if link.source == index:
            linked[scene.rows[link.target].name] += link.weight
        elif link.target == index:
            linked[scene.rows[link.source].name] += link.weight
    rules = Counter(finding.rule for part in members for finding in findings.get(part, ()))
    orphans = len(map_.orphans(members))
    yield line(size_of(map_, members), f"; {plural(orphans, 'orphan')}" if orphans else "")
    lists = {
        "Linked to": some_of([f"{name} ({count:,})" for name, count in linked.most_common()], _MAX_NAMES),
        "Findings": some_of([f"{rule} ({count:,})" for rule, count in rules.most_common()], _MAX_RULES),
    }
    yield from (line((f"{title}: ", "bold"), text) for title, text in lists.items() if text)
    for part in map_.ranked(members)[:_MAX_LISTED]:
        node = map_.nodes[part]
        said = line("● ", node.name, (f"  {' '.join(node.description[:_LONGEST_DESCRIPTION].split())}", "dim"))
        said.truncate(width, overflow="ellipsis")
        yield said
    yield from more_line(members, _MAX_LISTED)


def _part_lines(map_: LibraryMap, scene: Scene, row: Row, findings: Mapping[str, list[Finding]]) -> Iterator[Text]:
    """Its edges to the other rows come before the rest, since they are the ones that are drawn."""
    node, shown = map_.nodes[row.key], {each.key for each in scene.rows}
    edges = sorted(map_.edges_at(node.id), key=lambda edge: other_end(edge, node.id) not in shown)
    description = " ".join(node.description.split())
    if not scene.is_about_edges:
        if description:
            yield line((wrap(description, _LONGEST_DESCRIPTION, most_lines=1)[0], "italic"))
        yield from findings_lines(findings.get(node.id, ()))
    for edge in edges[:_MAX_LISTED]:
        yield from edge_lines(edge, map_)
    yield from more_line(edges, _MAX_LISTED)
