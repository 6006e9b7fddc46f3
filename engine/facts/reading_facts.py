"""The facts that the trained reader gives, and the answers with which the library's owner overrules it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache

from skilllog.dsl import Location, Row

from .. import references
from ..graph import History, SkillGraph
from ..repository.contents import Contents
from ..repository.files import File, decode
from ..repository.path_patterns import fitting, is_data_file, type_and_format
from .inputs import BulkInput, Input, Origin, PerDocument, Places, SourcedRows
from .log_facts import origin_of

ANSWERS_FILE = "skilllog-answers.tsv"

# A reading below this is of no use to any rule.
_MIN_CONFIDENCE = 0.15
_FILE_USES = {"reads": ("reads", "both"), "writes": ("writes", "both")}


def reading_inputs(graph: SkillGraph) -> dict[str, Input]:
    def per_part(stated: Callable[[str], Places]) -> Input:
        kept = cache(lambda part: list(stated(part)))
        return PerDocument(
            graph,
            lambda: graph.reader.parts,
            lambda each: kept(each.owner),
            lambda: graph.scanner.scan_all(),
            is_keyed=True,
        )

    def placed(start: Row, confidence: float, reading: references.Reading) -> tuple[Row, Location]:
        file, line, sentence = where(graph, reading.place)
        return (*start, round(confidence, 2), file, float(line), sentence, reading.words), Location(file, line)

    def edges(part: str) -> Places:
        for target, subject in graph.reader.subjects("edge", part).items():
            for type_, reading in graph.reader.read(subject).items():
                if reading.confidence >= _MIN_CONFIDENCE:
                    yield placed((type_, target), reading.confidence, reading)

    def files(part: str) -> Places:
        for written, subject in graph.reader.subjects("file", part).items():
            readings = graph.reader.read(subject)
            for use, answers in _FILE_USES.items():
                if (confidence := sum(readings[each].confidence for each in answers)) >= _MIN_CONFIDENCE:
                    yield placed((use, written), confidence, readings[use])

    def paths(part: str) -> Places:
        for written, subject in graph.reader.subjects("file", part).items():
            document, mention = subject.places[0]
            yield (written, *type_and_format(written)), graph.location(document, mention.line)

    def path_sentences(part: str) -> Places:
        for written, subject in graph.reader.subjects("file", part).items():
            for place in subject.places:
                file, line, sentence = where(graph, place)
                yield (written, sentence, references.wording_of(place.mention).title), Location(file, line)

    def similar_paths() -> SourcedRows:
        graph.scanner.scan_all()
        return ((row, "the two paths") for row in references.similar_paths(graph.scanner))

    def fits() -> SourcedRows:
        stated = (each.contract for each in graph.skills.values() if each.contract)
        slots = (slot for each in stated for slot in (*(each.inputs or ()), *(each.outputs or ())))
        types = {
            *(str(row[2]) for row in named_paths.rows()),
            *(slot.type for slot in slots if is_data_file(f"{slot.type}.{slot.format}")),
        }
        return ((row, "the two patterns") for row in fitting(types))

    def faults() -> SourcedRows:
        file, _, lines = committed_answers(graph)
        return (((file, float(line), reason), Location(file, line)) for line, reason in lines)

    named_paths = per_part(paths)
    return {
        "edge_reading": per_part(edges),
        "file_reading": per_part(files),
        "named_path": named_paths,
        "path_sentence": per_part(path_sentences),
        "similar_path": BulkInput(similar_paths),
        "type_fit": BulkInput(fits),
        "answer_fault": BulkInput(faults),
    }


def answer_rows(history: History, graph: SkillGraph) -> SourcedRows:
    """One answer for each subject: the committed one, or else the log's newest."""
    file, in_file, _ = committed_answers(graph)
    saved: list[tuple[references.Answer, Origin]] = [*logged_answers(history)]
    saved += ((each, Location(file, line)) for each, line in in_file.items())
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


def committed_answers(
    graph: SkillGraph, contents: Contents | None = None
) -> tuple[str, dict[references.Answer, int], Iterable[tuple[int, str]]]:
    """The file of answers at the top of the repository, its answers with their lines, and its faulty lines."""
    tree = graph.layout.trees[graph.roots[0]]
    file, contents = tree.from_root(ANSWERS_FILE), contents or tree.contents
    if not contents.exists(path := tree.on_disk(ANSWERS_FILE)):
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
