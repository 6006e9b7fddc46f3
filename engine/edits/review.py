"""The questions that the reader leaves open, and the saving of their answers."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path

from skilllog.dsl import BadInput

from .. import llm, references
from ..facts import ANSWERS_FILE, committed_answers, logged_answers, where
from ..files import as_saved, read_file, replace_file
from ..log import LogEntry
from ..repository import Skill
from ..repository.contents import Contents
from ..workspace.session import Session
from .entries import Evidence
from .gate import observe

# What each answer means. A person, an agent and a model are all told the same.
MEANINGS = {
    "depends_on": "the source would break without the target: a prerequisite, or a step that it runs itself",
    "composes_with": "the target is a next step, an optional call or a related skill",
    "similar_to": "the target is to be used instead, for a neighbouring need",
    "none": "the target is the source's caller, an example, or no skill at all",
    "reads": "the source reads the file when it runs",
    "writes": "the source creates or changes the file when it runs",
    "both": "the source reads the file and changes it",
    "neither": "the file is an example, a document of the library itself, or only spoken of",
    "missing": "it should be in this repository, and is not",
    "external": "it comes from elsewhere, or is a file in the user's project",
    "no_reference": "it is an example or a plain word",
}

# A pair that is only suggested has no direction yet. A conflict is learnt from a failed run, never guessed from text.
_PAIR_MEANINGS = {
    "needed_by": "the target would break without the source",
    "specializes": "the source does the target's job for a narrower case, and is preferred there",
    "specialized_by": "the target does the source's job for a narrower case, and is preferred there",
}

# An id opens with a hash of its source, so that an answer finds its subject without reading the others.
_SOURCE_DIGITS = 4
_SUBJECT_DIGITS = 8
_MAX_SENTENCES = 4
_MAX_QUOTED_CHARACTERS = 1200
_MAX_FAULTS = 10
_QUESTIONS_A_REQUEST = 10
_INSTRUCTIONS = (
    "You are given questions on the skills of an AI agent. Each quotes the sentences in which a source names a target, "
    "or what each of two skills does and needs. Skills that only share a topic have `none`. "
    'Pick one of its choices for each, and reply as {"ID": "choice", ...}. Leave out those that you cannot tell.\n'
) + "\n".join(f"{answer}: {meaning}" for answer, meaning in (MEANINGS | _PAIR_MEANINGS).items())


@dataclass(frozen=True)
class Quote:
    """A sentence, with the heading and the lead-in that it stands `under`."""

    file: str
    line: int
    text: str
    under: str


@dataclass(frozen=True)
class Question:
    """`reading` is what holds now, with a `confidence` of 1 once answered. The `id` changes with the sentences."""

    id: str
    kind: str
    source: str
    target: str
    reading: str
    confidence: float
    choices: tuple[str, ...]
    evidence: tuple[Quote, ...]


def questions(session: Session, *, everything: bool = False) -> list[Question]:
    """The open questions, those that matter most first. With `everything`, the sure and the answered ones follow."""
    with session.current(), session.evaluator.question():
        read, answered, unsure = map(session.all_rows, ("best_reading", "answered", "open_question"))
    readings = {row[:3]: (str(row[3]), float(row[4])) for row in read} | {e[:3]: (str(e[3]), 1.0) for e in answered}
    priorities = {row[:3]: float(row[3]) for row in unsure}
    found = []
    for key in sorted(readings if everything else priorities, key=lambda key: (-priorities.get(key, 0), key)):
        kind, source, target = map(str, key)
        if subject := session.graph.reader.subjects(kind, source).get(target):
            found.append(_question(session, subject, *readings[key]))
    return found


def pair_question(source: Skill, target: Skill, said: Sequence[tuple[Skill, str, str]]) -> Question:
    """The question on two skills that may deserve an edge. `said` has whose each text is, its title and the text."""
    evidence = tuple(Quote(skill.file, 1, text[:_MAX_QUOTED_CHARACTERS], title) for skill, title, text in said if text)
    choices = (*references.ANSWERS["edge"], *_PAIR_MEANINGS)
    return Question(
        _digits(_SUBJECT_DIGITS, source.id, target.id), "edge", source.id, target.id, "none", 0, choices, evidence
    )


def read_answers(text: str, name: str) -> list[tuple[str, object]]:
    """The values in a file of JSON lines, or of one JSON list, each with where it stands."""
    if text.lstrip().startswith("["):
        try:
            return [(f"{name}: item {number}", each) for number, each in enumerate(json.loads(text), 1)]
        except (json.JSONDecodeError, RecursionError) as fault:
            raise BadInput(f"{name} is no JSON list: {fault}") from None
    found: list[tuple[str, object]] = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            found += [(f"{name}:{number}", json.loads(line))] if line.strip() else []
        except (json.JSONDecodeError, RecursionError):
            found.append((f"{name}:{number}", None))
    return found


def checked_answers(
    session: Session, given: Mapping[str, str] | Sequence[tuple[str, object]]
) -> list[references.Answer]:
    """Takes answers by id, or as `read_answers` finds them. If any is faulty, it raises and says where."""
    if isinstance(given, Mapping):
        given = [(id_, {"id": id_, "answer": answer}) for id_, answer in given.items()]
    reader = session.graph.reader
    ids = {str(value.get("id")).strip().lower()[:_SOURCE_DIGITS] for _, value in given if isinstance(value, dict)}
    sources = ((kind, each) for kind in references.ANSWERS for each in reader.sources(kind) if ids)
    subjects = (reader.subjects(*each).values() for each in sources if _digits(_SOURCE_DIGITS, *each) in ids)
    asked = {_question_id(each, reader): each for own in subjects for each in own}
    answers, faults = {}, []
    for place, value in given:
        match value:
            case {"id": str(id_), "answer": str(written)} if subject := asked.get(id_.strip().lower()):
                if fault := references.answer_fault(subject.kind, answer := written.strip().lower()):
                    faults.append(f"{place}: {fault}")
                else:
                    answers[subject[:3]] = references.answer_to(subject, answer, reader)
            case {"id": str(id_), "answer": str()}:
                faults.append(f"{place}: there is no question `{id_}`; its sentences may have changed")
            case _:
                faults.append(f'{place}: an answer is written {{"id": "...", "answer": "..."}}')
    if faults:
        more = [f"and {len(faults) - _MAX_FAULTS:,} more"] if len(faults) > _MAX_FAULTS else []
        raise BadInput("\n".join(["no answer was saved:", *faults[:_MAX_FAULTS], *more]))
    return list(answers.values())


def log_answers(session: Session, answers: Sequence[references.Answer], evidence: Evidence) -> list[LogEntry]:
    """Puts answers in the log, as one entry. No file of the user's is touched."""
    details = {"answers": [list(each) for each in answers]}
    return observe(session, lambda: [evidence.entry("answer", details=details)]) if answers else []


def write_answers(session: Session, answers: Sequence[references.Answer]) -> int:
    """Writes these answers, and those that only the log has, into the file. Gives how many that is."""
    graph, reader = session.graph, session.graph.reader
    name, in_file, faults = committed_answers(graph, Contents())  # as it is now, since others may have added to it
    for line, reason in faults:
        raise BadInput(f"{name}:{line}: {reason}; mend that first, since saving would lose the line")
    # One that has followed a rename is written under today's names. One that holds no more is kept, and does no harm.
    renamed = {
        each: each._replace(source=to.source, target=to.target) for each, to in references.holding(in_file, reader)
    }
    holding = {each[:3] for each in renamed.values()}
    logged = references.holding((each for each, _ in logged_answers(session.store.history)), reader)
    new = {to[:3]: references.answer_to(to, each.answer, reader) for each, to in logged if to[:3] not in holding}
    new |= {each[:3]: each for each in answers}
    if new:
        kept = (each for each in in_file if renamed.get(each, each)[:3] not in new)
        # From a subfolder, a skill that seems to be gone may only be out of sight, so its answers keep their names.
        names = renamed if session.project.top == session.project.root else {}
        text = references.answers_text({*new.values(), *(names.get(each, each) for each in kept)})
        path = Path(graph.layout.trees[graph.roots[0]].on_disk(ANSWERS_FILE))
        replace_file(path, as_saved(text, read_file(path) if path.exists() else b""))
    return len(new)


def ask_model(
    client: llm.Client, asked: Sequence[Question], progress: Callable[[str, int, int | None], None], workers: int = 1
) -> dict[str, str]:
    """A language model's answers, by id. It leaves a question open where it gives no usable reply."""
    from concurrent.futures import ThreadPoolExecutor

    batches = [asked[start : start + _QUESTIONS_A_REQUEST] for start in range(0, len(asked), _QUESTIONS_A_REQUEST)]
    chosen: dict[str, str] = {}
    progress("Asking the model", 0, len(asked))
    # After an error or an interrupt, `map` cancels the questions that are not sent yet.
    with ThreadPoolExecutor(max(1, workers)) as pool:
        for done, answers in enumerate(pool.map(partial(_ask, client), batches), 1):
            chosen |= answers
            progress("Asking the model", min(done * _QUESTIONS_A_REQUEST, len(asked)), len(asked))
    return chosen


def _ask(client: llm.Client, asked: Sequence[Question]) -> dict[str, str]:
    # The reading is left out, so that it cannot sway the model.
    shown = ("id", "source", "target", "choices", "evidence")
    data = [{key: value for key, value in asdict(each).items() if key in shown} for each in asked]
    try:
        return client.ask(_INSTRUCTIONS, data, partial(_model_choices, {each.id: each for each in asked}))
    except llm.BadReply:
        return {}


def _model_choices(asked: Mapping[str, Question], reply: dict[str, str]) -> dict[str, str]:
    for id_, answer in reply.items():
        if id_ not in asked or answer not in asked[id_].choices:
            raise ValueError(f"{id_} is no question's id, or its answer is none of its choices")
    return reply


def _question_id(subject: references.Subject, reader: references.Reader) -> str:
    return _digits(_SOURCE_DIGITS, *subject[:2]) + _digits(_SUBJECT_DIGITS, *references.answer_to(subject, "", reader))


def _digits(count: int, *texts: str) -> str:
    return sha256("\t".join(texts).encode(errors="replace")).hexdigest()[:count]


def _question(session: Session, subject: references.Subject, reading: str, confidence: float) -> Question:
    graph = session.graph
    # Each answer's most telling sentence goes first, so that a long list can be cut.
    telling = [each.place for each in graph.reader.read(subject).values()] if subject.kind != "reference" else []
    places = sorted(list(dict.fromkeys([*telling, *subject.places]))[:_MAX_SENTENCES], key=subject.places.index)
    return Question(
        id=_question_id(subject, graph.reader),
        kind=subject.kind,
        source=subject.source,
        target=subject.target,
        reading=reading,
        confidence=round(confidence, 2),
        choices=references.ANSWERS[subject.kind],
        evidence=tuple(Quote(*where(graph, each), references.wording_of(each.mention).title) for each in places),
    )
