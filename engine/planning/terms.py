"""The two things that a plan deals in: kinds of data, and facts about the world."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple, TypeVar

from skilllog.dsl import BadInput, did_you_mean

from ..repository import ANY_FORMAT

Bindings = Mapping[str, str]
Key = TypeVar("Key")
Item = TypeVar("Item")

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_CALL = re.compile(r"([^()]+)\((.*)\)", re.DOTALL)
_NAME_WORD = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_MAX_NAMES_TO_GUESS_FROM = 2000


class Kind(NamedTuple):
    type: str
    format: str = ANY_FORMAT

    @property
    def is_path(self) -> bool:
        """Whether the type is the pattern of a file's path, and the format its extension."""
        return "/" in self.type

    def __str__(self) -> str:
        if self.is_path:
            return self.type.removeprefix("./") + ("" if self.format == ANY_FORMAT else f".{self.format}")
        return self.type if self.format == ANY_FORMAT else f"{self.type}/{self.format}"


TEXT = Kind("text")


class Atom(NamedTuple):
    """A piece of state, as in `on(a, {b})`. Letter case and spacing make no difference."""

    predicate: str
    args: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.predicate}({', '.join(self.args)})" if self.args else self.predicate

    def bound(self, bindings: Bindings) -> "Atom":
        return Atom(self.predicate, tuple(substitute(arg, bindings).lower() for arg in self.args))

    @property
    def parameters(self) -> list[str]:
        return [name for arg in self.args for name in placeholders(arg)]

    def match(self, ground: "Atom", bindings: Bindings) -> dict[str, str] | None:
        """Unifies this atom with a ground one. Gives the extended bindings, or None."""
        if self.predicate != ground.predicate or len(self.args) != len(ground.args):
            return None
        extended = dict(bindings)
        for pattern, value in zip(self.args, ground.args, strict=True):
            found = _pattern(pattern).fullmatch(value)
            if not found:
                return None
            for name, part in zip(placeholders(pattern), found.groups(), strict=True):
                if extended.setdefault(name, part) != part:
                    return None
        return extended


def parse_kind(written: str) -> Kind:
    type_name, slash, format_name = (part.strip() for part in written.lower().partition("/"))
    if not type_name or (slash and not format_name) or "," in written:
        raise BadInput(f"`{written}` is not one `type` or `type/format`")
    return Kind(type_name, format_name or ANY_FORMAT)


def guess_name(name: str, known: Collection[str]) -> str | None:
    return did_you_mean(name, known) if len(known) <= _MAX_NAMES_TO_GUESS_FROM else None


def hinted(message: str, hint: str | None) -> str:
    return f"{message}; {hint}" if hint else message


def guess_kind(kind: Kind, known: Collection[Kind]) -> str | None:
    """A hint for an unknown type, which may be misspelt, or a format or a file's name in place of a type."""
    meant = next((each for each in known if each.format == kind.type.rpartition(".")[2]), None)
    return f"did you mean `{meant}`?" if meant else guess_name(kind.type, dict.fromkeys(each.type for each in known))


def split_call(written: str) -> tuple[str, list[str]]:
    """Splits `on(a, b)` into its predicate and arguments, keeping their letter case."""
    call = _CALL.fullmatch(written.strip())
    if not call:
        return " ".join(written.split()), []
    return call[1].strip(), [" ".join(arg.split()) for arg in call[2].split(",")] if call[2].strip() else []


def parse_atom(written: str) -> Atom:
    predicate, args = split_call(written.lower())
    return Atom(predicate, tuple(args))


def name_words(name: str) -> list[str]:
    """The words of an identifier in any style, in lower case."""
    return [word.lower() for word in _NAME_WORD.findall(name)]


def key_of(name: str) -> str:
    """A name without its case and separators, so that `userId=7` reaches the slot `user_id`."""
    return re.sub(r"[\W_]", "", name.lower())


def nesting(slot: str) -> int:
    """How far an output lies below the things that a call lists. `albums.items[].id` is not below them."""
    return slot.partition("[]")[2].count(".") - 1 if "[]." in slot else max(0, slot.count(".") - 1)


def remoteness(slot: str) -> int:
    """How far an output is from being the id of what a call answers with: `[].id` is nearer than `[].site_id`."""
    return nesting(slot) + slot.partition("[]")[0].count(".") + (len(name_words(slot.rpartition(".")[2])) > 1)


def type_words(type_: str) -> list[str]:
    """The words of a type without its API's name: "movie" and "id" for `films.movie_id`."""
    return name_words(type_.rpartition(".")[2])


def placeholders(text: str) -> list[str]:
    return [name.strip().lower() for name in _PLACEHOLDER.findall(text)]


def substitute(text: str, bindings: Bindings) -> str:
    """Fills in the `{placeholders}` of a text. One with no binding stays as it is."""
    return _PLACEHOLDER.sub(lambda found: bindings.get(found[1].strip().lower(), found[0]), text)


def grouped(pairs: Iterable[tuple[Key, Item]]) -> dict[Key, list[Item]]:
    found = defaultdict(list)
    for key, item in pairs:
        found[key].append(item)
    return dict(found)


def reached(start: Iterable[Item], onward: Callable[[Item], Iterable[Item]]) -> list[Item]:
    """The items, and all that they lead to, nearest first."""
    found = list(seen := dict.fromkeys(start))
    for item in found:
        found += (new := {each: None for each in onward(item) if each not in seen})
        seen |= new
    return found


@lru_cache(maxsize=4096)
def _pattern(arg: str) -> re.Pattern[str]:
    return re.compile("(.+?)".join(map(re.escape, _PLACEHOLDER.split(arg)[::2])), re.DOTALL)
