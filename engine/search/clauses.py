"""Cuts up a request: into pieces to embed, and into the parts that may each call for a skill of their own."""

import re

_CLAUSE_END = re.compile(r"(?<=[.!?;:,])\s+|\n")
_MIN_WORDS, _MAX_WORDS = 3, 20
# A pasted file would take minutes to embed. The word indexes still read all of it.
_MAX_PIECES = 128
_MAX_PARTS = 12
_MAX_CHARACTERS = 4_000
_MIN_PART_WORDS = 2
_URL = re.compile(r"\bhttps?://\S*[^\s.,;:!?]")
_PATH = re.compile(r"(?<![\w:/.])(?:~|\.{1,2})?(?:/[\w.-]*[\w-]){2,}+/?")
_PART_END = re.compile(r"[.!?;:,]+(?:\s+|$)|\n|\b(?:and|then|also)\b", re.IGNORECASE)
_WRITING = re.compile(
    r"\b(?:sav|writ|stor|export|creat|generat|draft|mak|output|put|produc|give|summari)", re.IGNORECASE
)


def pieces(text: str) -> list[str]:
    """Clauses, with the long ones cut and the short ones joined to what follows. The text is not blank."""
    found: list[list[str]] = []
    for clause in _CLAUSE_END.split(text):
        words = clause.split()
        if found and len(found[-1]) < _MIN_WORDS:
            words = found.pop() + words
        found += [words[start : start + _MAX_WORDS] for start in range(0, len(words), _MAX_WORDS)]
    if len(found) > 1 and len(found[-1]) < _MIN_WORDS:
        found[-2:] = [found[-2] + found[-1]]
    return list(dict.fromkeys(map(" ".join, found)))[:_MAX_PIECES]


def request_parts(text: str, *, with_paths: bool = True) -> list[str]:
    """A request's clauses and, if asked, the reading or writing of each path in it. Where that is one thing, none."""
    clauses, files = [], []
    for clause in _PART_END.split(_URL.sub("a URL", text[:_MAX_CHARACTERS])):
        files += [_use_of(path[0], clause[: path.start()]) for path in _PATH.finditer(clause) if with_paths]
        # The names of a path's folders would mislead.
        if len(words := _PATH.sub("", clause).split()) >= _MIN_PART_WORDS:
            clauses.append(" ".join(words))
    parts = list(dict.fromkeys([*files, *clauses]))[:_MAX_PARTS]
    return parts if len(parts) > 1 else []


def _use_of(path: str, before: str) -> str:
    _, dot, extension = path.rpartition("/")[2].rpartition(".")
    if not dot:
        return "list the files in a directory"
    return f"{'write' if _WRITING.search(before) else 'read'} a {extension} file"
