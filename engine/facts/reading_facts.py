"""The facts that the trained reader gives, and the answers with which the library's owner overrules it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, cached_property

from skilllog.dsl import Location, Pattern, Row

from .. import references
from ..datalog import RowSet
from ..graph import History, SkillGraph
from ..repository.contents import Contents
from ..repository.files import File, decode
from ..repository.path_patterns import fitting, is_data_file, type_and_format
from .inputs import BulkInput, Input, Origin, SourcedRows, matching
from .log_facts import origin_of

# A reading below this is of no use to any rule.
_LEAST_CONFIDENCE = 0.15
_FILE_USES = {"reads": ("reads", "both"), "writes": ("writes", "both")}


class PerPart:
    """Rows that start with a part's id, so that a question about one part reads no other."""

    def __init__(self, graph: SkillGraph, stated: Callable[[str], SourcedRows]) -> None:
        self._graph = graph
        self._of = cache(lambda part: dict(stated(part)))

    @cached_property
    def _index(self) -> RowSet:
        return RowSet(self.rows())

    def parts(self) -> Collection[str]:
        self._graph.scanner.scan_all()
        return self._graph.reader.instructions

    def rows(self) -> Collection[Row]:
        return [row for part in self.parts() for row in self._of(part)]

    def matching(self, pattern: Pattern) -> Collection[Row]:
        return self._index.matching(pattern) if pattern[0] is None else matching(self._of(pattern[0]), pattern)

    def origin(self, row: Row) -> Origin | None:
        return self._of(row[0]).get(row)


def reading_inputs(graph: SkillGraph) -> dict[str, Input]:
    def placed(start: Row, confidence: float, kind: str, answer: str, place: references.Place) -> tuple[Row, Origin]:
        file, line, sentence = where(graph, place)
        words = references.weightiest_words(kind, answer, place)
        return (*start, round(confidence, 2), file, float(line), sentence, words), Location(file, line)

    def edges(part: str) -> SourcedRows:
        for target, subject in graph.reader.subjects("edge", part).items():
            for type_, (confidence, place) in graph.reader.read(subject).items():
                if confidence >= _LEAST_CONFIDENCE:
                    yield placed((part, type_, target), confidence, "edge", type_, place)

    def files(part: str) -> SourcedRows:
        for written, subject in graph.reader.subjects("file", part).items():
            readings = graph.reader.read(subject)
            for use, answers in _FILE_USES.items():
                if (confidence := sum(readings[each].confidence for each in answers)) >= _LEAST_CONFIDENCE:
                    yield placed((part, use, written), confidence, "file", use, readings[use].place)

    def paths(part: str) -> SourcedRows:
        for written, subject in graph.reader.subjects("file", part).items():
            document, mention = subject.places[0]
            location = Location(graph.file_fact(document.root, document.file), mention.line)
            yield (part, written, *type_and_format(written)), location

    def path_sentences(part: str) -> SourcedRows:
        for written, subject in graph.reader.subjects("file", part).items():
            for place in subject.places:
                file, line, sentence = where(graph, place)
                yield (part, written, sentence, references.wording_of(place.mention).title), Location(file, line)

    def paths_beside_skills() -> SourcedRows:
        graph.scanner.scan_all()
        for skill in graph.skills.values():
            for written, other, line in references.paths_beside_skills(graph.reader, skill.id):
                location = graph.location(skill, line)
                yield (skill.id, written, other, location.file, float(line)), location

    def fits() -> SourcedRows:
        stated = (each.contract for each in graph.skills.values() if each.contract)
        slots = (slot for each in stated for slot in (*(each.inputs or ()), *(each.outputs or ())))
        types = {
            *(str(row[2]) for row in named_paths.rows()),
            *(slot.type for slot in slots if is_data_file(f"{slot.type}.{slot.format}")),
        }
        return ((row, "the two patterns") for row in fitting(types))

    def faults() -> SourcedRows:
        file, _, lines = filed_answers(graph)
        return (((file, float(line), reason), Location(file, line)) for line, reason in lines)

    named_paths = PerPart(graph, paths)
    return {
        "edge_reading": PerPart(graph, edges),
        "file_reading": PerPart(graph, files),
        "named_path": named_paths,
        "path_sentence": PerPart(graph, path_sentences),
        "path_beside_skill": BulkInput(paths_beside_skills),
        "type_fit": BulkInput(fits),
        "answer_fault": BulkInput(faults),
    }


def answer_rows(history: History, graph: SkillGraph) -> SourcedRows:
    """One answer for each subject: the committed one, or else the log's newest."""
    file, filed, _ = filed_answers(graph)
    saved: list[tuple[references.Answer, Origin]] = [*logged_answers(history)]
    saved += ((each, Location(file, line)) for each, line in filed.items())
    if not saved:
        return
    origins = dict(saved)
    held = references.holding((each for each, _ in saved), graph.reader)
    latest = {subject[:3]: (each, subject) for each, subject in held}
    for each, subject in latest.values():
        place = graph.reader.read(subject)[each.answer].place if each.kind != "reference" else subject.places[0]
        source, line, sentence = where(graph, place)
        yield (*subject[:3], each.answer, source, float(line), sentence), origins[each]


def logged_answers(history: History) -> Iterator[tuple[references.Answer, str]]:
    for entry in history.entries:
        if entry.action == "answer" and history.stands(entry):
            for each in map(references.Answer._make, entry.details["answers"]):
                if not references.answer_fault(each.kind, each.answer):
                    yield each, origin_of(entry)


def filed_answers(
    graph: SkillGraph, contents: Contents | None = None
) -> tuple[str, dict[references.Answer, int], Iterable[tuple[int, str]]]:
    """The file of answers at the top of the repository, its answers with their lines, and its faulty lines."""
    tree = graph.layout.trees[graph.roots[0]]
    file, contents = tree.from_root(references.ANSWERS_FILE), contents or tree.contents
    if not contents.exists(path := tree.on_disk(references.ANSWERS_FILE)):
        return file, {}, ()
    if contents.real_path(path) != path:
        return file, {}, [(1, "the file is a link, and is not read")]
    try:
        return file, *references.parse_answers(decode(contents.read(File(tree.root, file, path))))
    except OSError as error:
        return file, {}, [(1, f"it cannot be read: {error.strerror or error}")]


def where(graph: SkillGraph, place: references.Place) -> tuple[str, int, str]:
    """The file, the line and the sentence of a mention."""
    document, mention = place
    return graph.file_fact(document.root, document.file), mention.line, references.sentence_of(mention)
