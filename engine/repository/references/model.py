"""What is found in a body's text, before anything is known of the library."""

from typing import NamedTuple


class Candidate(NamedTuple):
    """Something that is written as skills or files are. Those of one passage, or of one list, share its key."""

    written: str
    form: str
    passage: int
    list: int
    number: int


# The line, counted from 0 in the body, the column where it is known, and the cues.
Context = tuple[int, int | None, frozenset[str]]
# A file that a command runs: its path, the form, whether it is in the skill's own folder, and its context.
Command = tuple[str, str, bool, Context]
