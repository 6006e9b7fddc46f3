"""The owner's answers to what the reader is unsure of: their file, and which of them still hold."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import sha256
from typing import NamedTuple

from .reader import ANSWERS, Reader
from .resolver import bare_name
from .subjects import Subject

_HEADER = "# Answers to `skilllog review`: the kind, the source, the target, a hash of their sentences, and the answer."
_HASH_LENGTH = 10
_WORD = re.compile(r"\w++(?:[-:]\w++)*+")


class Answer(NamedTuple):
    """`sentences` is the hash of what was read. The answer lapses when that changes."""

    kind: str
    source: str
    target: str
    sentences: str
    answer: str


def answer_to(subject: Subject, answer: str, reader: Reader) -> Answer:
    return Answer(subject.kind, subject.source, subject.target, sentences_hash(subject, reader), answer)


def sentences_hash(subject: Subject, reader: Reader) -> str:
    """A key for a subject's sentences, whatever their order, their markup and the names of the skills in them."""
    sentences = set()
    for document, mention in subject.places:
        names = {document.name, *(bare_name(each.written) for each in reader.scanner.of(document).referrals)}
        sentences.add(" ".join("_" if word in names else word for word in _WORD.findall(mention.sentence)))
    return sha256("\n".join(sorted(sentences)).encode(errors="replace")).hexdigest()[:_HASH_LENGTH]


def parse_answers(text: str) -> tuple[dict[Answer, int], list[tuple[int, str]]]:
    """The answers of a file with their lines, and each line that is none, with the reason."""
    answers, faults = {}, []
    for number, line in enumerate(text.splitlines(), 1):
        cells = [cell.strip() for cell in line.strip().split("\t")]
        if not cells[0] or cells[0].startswith("#"):
            continue
        if len(cells) != len(Answer._fields):
            faults.append((number, f"an answer has {len(Answer._fields)} columns with tabs between them"))
        elif fault := answer_fault(cells[0].lower(), cells[-1].lower()):
            faults.append((number, fault))
        else:
            answers[Answer(*cells)._replace(kind=cells[0].lower(), answer=cells[-1].lower())] = number
    return answers, faults


def answer_fault(kind: str, answer: str) -> str | None:
    if kind not in ANSWERS:
        return f"`{kind}` is no kind of question; there are {', '.join(ANSWERS)}"
    return None if answer in ANSWERS[kind] else f"`{answer}` is none of {', '.join(ANSWERS[kind])}"


def answers_text(answers: Iterable[Answer]) -> str:
    """Sorted by source, so that two people who review different skills change different lines."""
    ordered = sorted(answers, key=lambda each: (each.source, each))
    return "".join(f"{line}\n" for line in (_HEADER, *map("\t".join, ordered)))


def holding(answers: Iterable[Answer], reader: Reader) -> Iterator[tuple[Answer, Subject]]:
    """Each answer whose sentences are still there, with its subject as it is called now.

    Where its source or its target is gone, it follows the one subject that has the same sentences.
    """

    @cache
    def by_hash(kind: str) -> dict[str, list[Subject]]:
        """For this the whole library is read."""
        found = defaultdict(list)
        for source in reader.sources(kind):
            for subject in reader.subjects(kind, source).values():
                found[sentences_hash(subject, reader)].append(subject)
        return found

    for each in answers:
        subjects = reader.subjects(each.kind, each.source)
        has_new_target = each.kind == "edge" and each.target not in reader.instructions
        if each.target in subjects:
            candidates = [subjects[each.target]]
        elif each.source not in reader.sources(each.kind):
            moved = by_hash(each.kind)[each.sentences]
            candidates = [subject for subject in moved if has_new_target or subject.target == each.target]
        else:
            candidates = list(subjects.values()) if has_new_target else []
        same = [subject for subject in candidates if sentences_hash(subject, reader) == each.sentences]
        if len(same) == 1:
            yield each, same[0]
