"""What the word at the cursor could become."""

import glob
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from skilllog import Library
from skilllog.cli.commands import Command, Kind
from skilllog.cli.commands.command import TYPED_WORD, path_of
from skilllog.dsl import FUNCTION_NAMES, SEVERITIES, as_literal
from skilllog.engine.printing import printable
from skilllog.engine.repository import EDGE_TYPES, Part
from skilllog.engine.views import short_names
from skilllog.operations import PART_COLUMNS, Definition

from .commands import COMMANDS, heading, prominence
from .statements import command_in
from .tokens import CONNECTIVES, OPENERS, Token, code_of, depth_change, tokens_of

MAX_CANDIDATES = 200


class Candidate(NamedTuple):
    """One offer: `text` in the place of the `replaces` characters before the cursor. Its `name` finds it too."""

    text: str
    label: str
    about: str = ""
    replaces: int = 0
    name: str = ""


@dataclass(frozen=True)
class Vocabulary:
    """A copy of the names, so that completing never waits for the library."""

    definitions: Sequence[Definition] = ()
    skills: Sequence[str] = ()
    parts: Sequence[Part] = ()
    short_names: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, library: Library) -> "Vocabulary":
        offered = (each for each in library.rules() if not each.hidden)
        definitions = sorted(offered, key=lambda each: (prominence(each), each.name))
        names = short_names({**library.skills, **library.parts})
        return cls(definitions, sorted(library.skills), sorted(library.parts.values()), names)


def complete(before: str, after: str, vocabulary: Vocabulary, *, commands: bool = True) -> list[Candidate]:
    """What to offer at a cursor that has these texts before and after it."""
    command = command_in(before) if commands and "\n" not in before else None
    if command and command[0] != "why" and re.search(r"\S\s", before):
        return _argument_at_end(COMMANDS[command[0]], before, vocabulary)
    tokens = tokens_of(before)
    last = tokens[-1] if tokens and tokens[-1].end == len(before) else Token("mark", "", 0, 0)
    if last.kind == "comment" or last.kind == "number":
        return []
    if last.kind == "string":
        is_closed = re.fullmatch(r'"(?:\\.|[^"\\])*"', last.text)
        return [] if is_closed else _matching(last.text[1:], _texts(tokens, after, vocabulary))
    if last.kind == "variable":
        names = dict.fromkeys(
            each.text for each in code_of(f"{before[: last.start]} {after}") if each.kind == "variable"
        )
        return _matching(last.text, (Candidate(name, name, "variable") for name in names))
    word = "" if last.kind == "mark" else last.text
    if commands and re.fullmatch(r"\s*[a-z-]*", before):
        word = before.lstrip()
        verbs = [Candidate(f"{name} ", name, each.about.partition("\n")[0]) for name, each in COMMANDS.items()]
        return _matching(word, [*verbs, *_names(after, vocabulary)])
    return _matching(word, _names(after, vocabulary))


def _matching(word: str, candidates: Iterable[Candidate]) -> list[Candidate]:
    """Those that start with the word, or else those that hold it."""
    folded = word.lower()
    holding = [each for each in candidates if folded in each.text.lower()]
    starting = [each for each in holding if each.text.lower().startswith(folded) or each.name.startswith(word)]
    safe = (each for each in starting or holding if each.text == printable(each.text))
    return [each._replace(about=printable(each.about), replaces=len(word)) for each in islice(safe, MAX_CANDIDATES)]


def _names(after: str, vocabulary: Vocabulary) -> list[Candidate]:
    bracket = "" if after.startswith("(") else "("
    defined = [
        Candidate(each.name + ("" if each.value is not None else bracket), heading(each), each.doc)
        for each in vocabulary.definitions
    ]
    functions = [Candidate(name + bracket, name, "function") for name in FUNCTION_NAMES]
    return [*defined, *functions, *(Candidate(f"{w} ", w, "keyword") for w in (*CONNECTIVES, *OPENERS, *SEVERITIES))]


def _texts(tokens: list[Token], after: str, vocabulary: Vocabulary) -> list[Candidate]:
    """What may stand between quotes, going by the column that they are in."""
    name, position = _call_around(tokens)
    columns = next((each.columns for each in vocabulary.definitions if each.name == name), ())
    names = [column.name for column in columns]
    if not name and len(tokens) > 1 and tokens[-2].text in ("message", "help", "test", "use", "from"):
        return []
    texts = vocabulary.skills
    if position in PART_COLUMNS.get(name, ()):
        texts = [*texts, *(part.id for part in vocabulary.parts)]
    elif position < len(columns) and (declared := columns[position].enumeration):
        texts = declared.values
    elif position < len(columns) and columns[position].type != "Skill":
        texts = EDGE_TYPES if names[:3] == ["source", "type", "target"] else ()
    quote = "" if after.startswith('"') else '"'
    return [Candidate(as_literal(text)[1:-1] + quote, text) for text in texts]


def _call_around(tokens: list[Token]) -> tuple[str, int]:
    depth = commas = 0
    for index in reversed(range(1, len(tokens))):
        depth += depth_change(tokens[index])
        if depth > 0:
            return tokens[index - 1].text, commas
        commas += not depth and tokens[index].text == ","
    return "", 0


def _argument_at_end(command: Command, before: str, vocabulary: Vocabulary) -> list[Candidate]:
    """A name or a path with a space in it comes in quotes, as the command must be given it."""
    *earlier, typed = TYPED_WORD.findall(f"{before}_")  # the mark stands for a word that is not begun
    word = typed[:-1].replace('"', "")
    found = _matching(word, _arguments(command, earlier[1:], word, vocabulary))
    return [
        each._replace(text=f'"{each.text}"' if " " in each.label else each.text, replaces=len(typed) - 1)
        for each in found
    ]


def _arguments(command: Command, earlier: list[str], word: str, vocabulary: Vocabulary) -> Iterable[Candidate]:
    if word.startswith("-"):
        return (Candidate(f"{option} ", option) for option in command.typed.options)
    parameter = command.typed.parameter_at_end(" ".join(earlier))
    kind = parameter.choices or parameter.arg.completes if parameter else ()
    if kind is Kind.FILE:
        folder = word.removesuffix(os.path.basename(word))  # noqa: PTH119 - the path stays as it was typed
        paths = sorted(glob.glob(f"{glob.escape(word.removeprefix(folder))}*", root_dir=path_of(folder)))  # noqa: PTH207
        typed = [folder + path for path in paths]
        named = (path + os.sep if os.path.isdir(path_of(path)) else path for path in typed)  # noqa: PTH112
        return (Candidate(path, path) for path in named if path.endswith((os.sep, ".skl")))
    if kind in (Kind.NAME, Kind.INVARIANT):
        wanted = (each for each in vocabulary.definitions if kind is Kind.NAME or each.kind == "invariant")
        return (Candidate(each.name, each.name, each.doc) for each in wanted)
    if kind is Kind.PART:
        return [*(Candidate(each, each) for each in vocabulary.skills), *_parts(word, vocabulary)]
    words = vocabulary.skills if kind is Kind.SKILL else list(COMMANDS) if kind is Kind.COMMAND else kind
    return (Candidate(each, each) for each in (() if isinstance(words, Kind) else words))


def _parts(word: str, vocabulary: Vocabulary) -> Iterable[Candidate]:
    """Each part by its name, unless another has that too or the word begins its id."""
    for part in vocabulary.parts:
        is_begun = part.id.startswith(word) and not part.name.startswith(word)
        text = part.id if is_begun else vocabulary.short_names.get(part.id, part.id)
        yield Candidate(text, text, part.kind, name=part.name)
