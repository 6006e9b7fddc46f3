"""What is found in a document's text, before and after it is resolved."""

from typing import NamedTuple

from ..repository.model import Mention, UnresolvedReference


class Candidate(NamedTuple):
    """Something that is written as parts or files are. Those of one passage, or of one list, share its key."""

    written: str
    form: str
    passage: int
    list: int
    number: int


# The line, counted from 0 in the body, the column where it is known, and the cues.
Context = tuple[int, int | None, frozenset[str]]
# What code runs or calls: the path or name as written, its form, and its context.
Command = tuple[str, str, Context]


class Referral(NamedTuple):
    """A name that means a part. It has cues only where the part is an agent, or limits who may start it."""

    target: str
    written: str
    form: str
    line: int
    cues: frozenset[str] = frozenset()


class FileReference(NamedTuple):
    """A path that leads to a file or folder, which `target` gives from the top of the tree."""

    target: str
    written: str
    form: str
    line: int


class DocumentFacts(NamedTuple):
    """What a document refers to, with one mention for each skill and line. An ambiguous name is a mention of none."""

    mentions: tuple[Mention, ...]
    names: tuple[UnresolvedReference, ...] = ()
    paths: tuple[UnresolvedReference, ...] = ()
    referrals: tuple[Referral, ...] = ()
    files: tuple[FileReference, ...] = ()
