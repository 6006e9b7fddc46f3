"""The definition of a REPL command. Its usage line is also how its arguments are read and completed."""

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from skilllog import BadInput, Library, did_you_mean

from ..reply import Reply
from ..scratchpad import Scratchpad

_PART = re.compile(r"(\[?)(?:(--?[a-z-]+)(?: ([A-Z]+))?|([A-Z]+))(\.\.\.)?\]?")


class Kind(Enum):
    SKILL = auto()
    PART = auto()
    NAME = auto()
    INVARIANT = auto()
    FILE = auto()
    COMMAND = auto()


@dataclass
class Context:
    """What a command can read and change."""

    scratchpad: Scratchpad
    form: str = "text"
    width: int | None = None
    is_over: bool = False
    last_query: str = ""

    @property
    def library(self) -> Library:
        return self.scratchpad.library


@dataclass(frozen=True)
class Part:
    """One argument or option of a usage line. An option with no `placeholder` is a switch."""

    option: str
    placeholder: str
    is_optional: bool
    takes_many: bool

    @property
    def keyword(self) -> str:
        return (self.option.lstrip("-") or self.placeholder).lower().replace("-", "_")


@dataclass(frozen=True)
class Command:
    """A command. `action` gets the context, and what was given by keyword: SKILL as `skill`, --dry-run as `dry_run`.

    An N is a whole number. Dots take all words up to the next option: `TEXT...` as one text, and others as a list.
    `completes` is by placeholder. A `verbatim` command gets the rest of its line untouched.
    """

    usage: str
    about: str
    action: Callable[..., Reply]
    completes: Mapping[str, Kind | Sequence[str]] = field(default_factory=dict)
    verbatim: bool = False

    @property
    def name(self) -> str:
        return self.usage.split()[0]

    @property
    def parts(self) -> list[Part]:
        found = _PART.findall(self.usage.partition(" ")[2])
        return [
            Part(option, value or alone, bool(bracket), bool(dots)) for bracket, option, value, alone, dots in found
        ]

    @property
    def options(self) -> dict[str, Part]:
        return {part.option: part for part in self.parts if part.option}

    def run(self, context: Context, rest: str) -> Reply:
        given, _ = self._assigned([rest] * bool(rest) if self.verbatim else self._words(rest))
        for part in self.parts:
            if not part.is_optional and part not in given:
                raise self._misused(f"{part.option or part.placeholder} is missing")
        return self.action(context, **{part.keyword: self._value(part, words) for part, words in given.items()})

    def kind_after(self, words: Sequence[str]) -> Kind | Sequence[str]:
        try:
            _, part = self._assigned(words)
        except BadInput:
            return ()
        return self.completes.get(part.placeholder, ()) if part else ()

    def _assigned(self, words: Sequence[str]) -> tuple[dict[Part, list[str]], Part | None]:
        """The words of each part, and the part that one more word would go to."""
        options, waiting = self.options, [part for part in self.parts if not part.option]
        given: dict[Part, list[str]] = {}
        taking: Part | None = None
        for word in words:
            if word in options:
                given[options[word]] = []
                taking = options[word] if options[word].placeholder else None
            elif re.fullmatch(r"--[a-z-]+", word) and not self.verbatim:
                raise self._misused(f"there is no option {word}", did_you_mean(word, options))
            elif taking or waiting:
                part = taking or (waiting[0] if waiting[0].takes_many else waiting.pop(0))
                given.setdefault(part, []).append(word)
                taking = part if part.takes_many else None
            else:
                raise self._misused(f"`{word}` is one word too many")
        return given, taking or next(iter(waiting), None)

    def _value(self, part: Part, words: list[str]) -> str | int | bool | list[str]:
        if not part.placeholder:
            return True
        if not words:
            raise self._misused(f"{part.option} needs a value")
        if part.takes_many and part.placeholder != "TEXT":
            return words
        if part.placeholder != "N":
            return " ".join(words)
        if not re.fullmatch("[0-9]{1,9}", words[0]):
            raise self._misused(f"{part.option} takes a whole number, not `{words[0]}`")
        return int(words[0])

    def _words(self, rest: str) -> list[str]:
        # Only double quotes, as in rules: an apostrophe is part of a reason, and a backslash part of a path.
        reader = shlex.shlex(re.sub(r"(?<!\S)(--[a-z-]+)=", r"\1 ", rest), posix=True)
        reader.whitespace_split, reader.commenters, reader.escape, reader.quotes = True, "", "", '"'
        try:
            return list(reader)
        except ValueError:
            raise self._misused("a quote is not closed") from None

    def _misused(self, message: str, hint: str = "") -> BadInput:
        return BadInput(f"{message}{hint and f'; {hint}'}\n    usage: {self.usage}")
