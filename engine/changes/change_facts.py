"""The facts on a change, which fill the inputs of rules/changes/changes.skl."""

from collections.abc import Callable, Container, Iterable, Iterator
from functools import cache

from skilllog.dsl import Location, Row

from ..facts import BulkInput, Input, SourcedRows
from ..graph import SkillGraph
from ..repository import Edge
from .lost_references import Lost, LostReferences
from .pairing import Pairing
from .version import ResolvedDocument

# A pack cannot mark its inputs, and the work that needs none of these can start before the old side is read.
CHANGE_INPUTS = (
    *("added_part", "removed_part", "renamed_part", "moved_part", "edited_part", "gained_edge", "dropped_edge"),
    *("old_edge", "old_part", "old_field", "catalogue_change", "lost", "lost_cue", "lost_sentence"),
    *("changed_file", "old_line", "old_setting", "old_path"),
)


def change_inputs(pairing: Pairing, graph: SkillGraph, ref: str) -> dict[str, Input]:
    old, new, pairs = pairing.old, pairing.new, pairing.parts

    def stated(rows: Callable[[], Iterable[Row]]) -> Input:
        return BulkInput(lambda: ((row, f"the change since {ref}") for row in rows()))

    def old_fields() -> Iterator[Row]:
        for text in old.texts.values():
            yield from ((text.id, key, value) for key, value, _ in text.document.fields if text.id in old.parts)

    old_edges = pairing.in_new_ids(old.edges)

    @cache
    def lost() -> list[Lost]:
        return list(LostReferences(pairing, graph))

    def lost_rows() -> SourcedRows:
        for source, written, file, line, kind, target, meant, *_ in lost():
            yield (source, written, file, float(line), kind, target, meant), Location(file, line)

    def lost_cues() -> SourcedRows:
        for each in lost():
            place = Location(each.file, each.line)
            yield from (((each.source, each.written, float(each.line), cue), place) for cue in sorted(each.cues))

    def lost_sentences() -> SourcedRows:
        for each in lost():
            row = each.source, each.written, float(each.line), each.mention.before, each.mention.after
            yield row, Location(each.file, each.line)

    moves = ((now, old.parts[then].file) for then, now in pairs.items() if old.parts[then].file != new.parts[now].file)
    return {
        "added_part": stated(lambda: (e[:2] for id_, e in new.parts.items() if id_ not in pairing.old_parts)),
        "removed_part": stated(lambda: (each[:2] for id_, each in old.parts.items() if id_ not in pairs)),
        "renamed_part": stated(lambda: (pair for pair in pairs.items() if pairing.is_renamed(pair[0]))),
        "moved_part": stated(list(moves).copy),
        "edited_part": stated(lambda: ((id_,) for id_ in _edited(pairing))),
        "gained_edge": stated(lambda: _only_in(new.edges, old_edges, graph.symmetric_types)),
        "dropped_edge": stated(lambda: _only_in(old_edges, new.edges, graph.symmetric_types)),
        "old_edge": stated(lambda: map(tuple, old_edges)),
        "old_part": stated(lambda: ((each.id, each.kind, each.file) for each in old.parts.values())),
        "old_field": stated(old_fields),
        "catalogue_change": stated(lambda: [(float(old.catalogue), float(new.catalogue))]),
        "lost": BulkInput(lost_rows),
        "lost_cue": BulkInput(lost_cues),
        "lost_sentence": BulkInput(lost_sentences),
    }


def _only_in(edges: set[Edge], others: set[Edge], symmetric: Container[str]) -> Iterator[Row]:
    """A symmetric edge is the same either way round, and is given once."""
    for a, type_, b in edges - others:
        back = Edge(b, type_, a)
        if type_ not in symmetric or not (back in others or (back in edges and b < a)):
            yield a, type_, b


def _edited(pairing: Pairing) -> set[str]:
    """The parts of both versions that have gained or lost a document, or whose documents say something else."""

    def said(text: ResolvedDocument | None) -> object:
        return text and (text.document.body, [each[:2] for each in text.document.fields if each.key != "name"])

    old, new = pairing.old.texts, pairing.new.texts
    changed = {e.document.owner for file, e in new.items() if said(e) != said(old.get(pairing.old_files.get(file, "")))}
    losers = {pairing.parts.get(each.document.owner, "") for file, each in old.items() if file not in pairing.files}
    return (changed | losers) & pairing.old_parts.keys()
