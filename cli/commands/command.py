"""How a command declares its arguments, and how they are read from a shell's words or from a typed line."""

import argparse
import inspect
import math
import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, NoReturn, Union, get_args, get_origin

from skilllog.dsl import BadInput, did_you_mean

_OPTION = re.compile(r"--?[A-Za-z][\w-]*(=|$)")
# A quotation is matched only so that an option inside one is passed over.
_TYPED_OPTION = re.compile(r'"[^"]*"|(?<!\S)(--[a-z-]+|-[a-z])(?:=|\s+|$)')
# Only double quotes, as in rules: an apostrophe is part of a reason, and a backslash part of a path.
TYPED_WORD = re.compile(r'(?:"[^"]*"?|[^\s"])+')


class Kind(Enum):
    """What the REPL offers to complete an argument."""

    SKILL = auto()
    PART = auto()
    NAME = auto()
    INVARIANT = auto()
    FILE = auto()
    COMMAND = auto()


@dataclass(frozen=True)
class Arg:
    """Annotates a command's parameter. `spelling` is as in a usage line: `PART`, `--all` or `-n --limit N`.

    The parameter's type says the rest: a bool is a switch, a sequence may repeat, and a Literal gives the choices.
    """

    spelling: str
    help: str
    completes: Kind | Sequence[str] = ()
    minimum: float = -math.inf
    maximum: float = math.inf
    env: str | None = None
    # Free text needs no quotes: it takes all the words up to the next option.
    is_text: bool = False
    # In the REPL, this option's values may stand without its name.
    is_bare: bool = False
    in_repl: bool = True


class Parameter:
    """An `Arg`, with what its parameter's name, type and default say."""

    def __init__(self, name: str, arg: Arg, type_: Any, *, is_required: bool = False) -> None:
        self.name, self.arg, self.is_required = name, arg, is_required
        self.flags = [word for word in arg.spelling.split() if word.startswith("-")]
        self.placeholder = " ".join(word for word in arg.spelling.split() if word not in self.flags)
        if get_origin(type_) in (Union, UnionType):
            (type_,) = (each for each in get_args(type_) if each is not NoneType)
        self.repeats = get_origin(type_) in (list, Sequence)
        self.type = get_args(type_)[0] if self.repeats else type_
        self.choices = get_args(self.type) if get_origin(self.type) is Literal else None

    @property
    def usage(self) -> str:
        written = " ".join(filter(None, [*self.flags[:1], self.placeholder]))
        written += "..." if self.repeats and not self.flags else ""
        return written if self.is_required else f"[{written}]"

    def add_to(self, group: argparse._ActionsContainer) -> None:
        settings: dict[str, Any] = {"help": self.arg.help, "default": None}
        if self.type is bool:
            group.add_argument(*self.flags, dest=self.name, action="store_true", **settings)
            return
        settings |= {"type": self.value_of, "choices": self.choices, "metavar": self.placeholder}
        if self.choices:
            settings["help"] += f" One of {', '.join(self.choices)}."
        if self.flags:
            action = "append" if self.repeats else "store"
            group.add_argument(*self.flags, dest=self.name, action=action, required=self.is_required, **settings)
        elif self.repeats or self.arg.is_text:
            group.add_argument(self.name, nargs="+" if self.is_required else "*", **settings)
        else:
            group.add_argument(self.name, nargs=None if self.is_required else "?", **settings)

    def value_of(self, written: str) -> Any:
        if self.choices:
            return written.lower()
        if self.type is Path:
            return path_of(written)
        if self.type not in (int, float):
            return self.type(written)
        try:
            if self.arg.minimum <= (number := self.type(written)) <= self.arg.maximum:
                return number
        except ValueError:
            pass
        bounds = {"from": self.arg.minimum, "to": self.arg.maximum}
        allowed = "".join(f" {word} {bound}" for word, bound in bounds.items() if math.isfinite(bound))
        expected = "whole number" if self.type is int else "number"
        raise argparse.ArgumentTypeError(f"takes a {expected}{allowed}, not `{written}`")


def parameters_of(function: Callable[..., object]) -> list[Parameter]:
    """The parameters that are annotated with an `Arg`."""
    return [
        Parameter(each.name, annotated[1], annotated[0], is_required=each.default is each.empty)
        for each in inspect.signature(function).parameters.values()
        if (annotated := get_args(each.annotation)) and isinstance(annotated[-1], Arg)
    ]


@dataclass(frozen=True)
class Command:
    """A row of the table. `source` is the function, or the module that has one of this name.

    `common` limits the options for opening a library that it takes. With no `formats`, it has its own `--format`.
    """

    name: str
    source: str | Callable[..., Any]
    in_repl: bool = False
    formats: tuple[str, ...] = ("text", "json")
    common: Collection[str] | None = None

    @cached_property
    def action(self) -> Callable[..., Any]:
        if callable(self.source):
            return self.source
        module, name = import_module(self.source, __package__), self.name.replace("-", "_")
        # `import_` stands for a name that Python has taken.
        found: Callable[..., Any] = getattr(module, f"{name}_", None) or getattr(module, name)
        return found

    @property
    def about(self) -> str:
        return inspect.getdoc(self.action) or ""

    @cached_property
    def parameters(self) -> list[Parameter]:
        return parameters_of(self.action)

    @cached_property
    def typed(self) -> "Syntax":
        """Its arguments in the REPL."""
        return Syntax(self.name, [each for each in self.parameters if each.arg.in_repl])


class Syntax:
    """Reads one command's arguments. `common` are listed apart in the help, and left out of the usage line."""

    def __init__(self, program: str, own: Sequence[Parameter], common: Sequence[Parameter] = ()) -> None:
        self.program, self.own, self.common = program, own, common
        self.options = {flag: each for each in (*own, *common) for flag in each.flags}
        self._positional = [each for each in own if not each.flags]

    @property
    def usage(self) -> str:
        ordered = sorted(self.own, key=lambda each: (bool(each.flags), not each.is_required))
        return " ".join([self.program, *(each.usage for each in ordered)])

    def help(self, about: str) -> str:
        parser = self._parser(about)
        parser.add_argument("-h", "--help", action="store_true", help="Show this help.")
        return parser.format_help()

    def from_words(self, words: Sequence[str]) -> dict[str, Any]:
        """The values that a shell's words, or else the environment, give. What is not given is left out."""
        options, rest = self.options_of(words)
        parameters = (*self.own, *self.common)
        from_env = {each.name: value for each in parameters if each.arg.env and (value := os.environ.get(each.arg.env))}
        return from_env | self._parse(options, rest)

    def from_line(self, line: str) -> dict[str, Any]:
        """The values that the rest of a typed line gives."""
        options, rest = list[str](), list[str]()
        for flag, value, parameter in self._typed_words(line):
            if value and value.count('"') % 2 and not (parameter and parameter.arg.is_text):
                self._fail("a quote is not closed")
            value = value and _unquoted(value, is_text=bool(parameter and parameter.arg.is_text))
            if flag:
                options.append(flag if value is None else f"{flag}={value}")
            elif value is not None:
                rest.append(value)
        return self._parse(options, rest)

    def parameter_at_end(self, line: str) -> Parameter | None:
        """The parameter that one more word would go to."""
        return [*self._typed_words(f"{line} _")][-1][2]

    def options_of(self, words: Sequence[str], *, leading: bool = False) -> tuple[list[str], list[str]]:
        """The options, each joined to its value, and the other words. With `leading`, those before any other word.

        argparse alone would refuse a value that starts with a dash, and arguments on both sides of an option.
        """
        options, rest, remaining = list[str](), list[str](), iter(words)
        for word in remaining:
            if word == "--":
                rest += remaining
            elif word in self.options and self.options[word].placeholder:
                value = next(remaining, "--")
                options.append(word if value == "--" else f"{word}={value}")
            elif _OPTION.match(word) or word[:2] in self.options:
                options.append(word)
            else:
                rest += [word, *remaining] if leading else [word]
        return options, rest

    def _typed_words(self, line: str) -> Iterator[tuple[str, str | None, Parameter | None]]:
        """Each option with its value, and each other word with no option, as typed and with its parameter."""
        marks = [
            each for each in _TYPED_OPTION.finditer(line) if each[1] and (each[1][1] == "-" or each[1] in self.options)
        ]
        starts, ends = [0, *(each.end() for each in marks)], [*(each.start() for each in marks), len(line)]
        waiting = self._positional.copy()
        bare = next((each for each in self.own if each.arg.is_bare), None)
        for flag, start, end in zip(["", *(each[1] for each in marks)], starts, ends, strict=True):
            text, option = line[start:end].strip(), self.options.get(flag)
            if option and option.placeholder and text:
                value = text if option.arg.is_text else TYPED_WORD.findall(text)[0]
                yield flag, value, option
                text = text[len(value) :].strip()
            elif flag:
                yield flag, None, None
            for word in [text] if text and waiting and waiting[0].arg.is_text else TYPED_WORD.findall(text):
                if bare:
                    yield bare.flags[0], word, bare
                else:
                    yield "", word, next(iter(waiting), None)
                    waiting = waiting if waiting and waiting[0].repeats else waiting[1:]

    def _parse(self, options: list[str], rest: list[str]) -> dict[str, Any]:
        for flag in (each.partition("=")[0] for each in options):
            if flag not in self.options and (flag[1] == "-" or flag[:2] not in self.options):
                self._fail("; ".join(filter(None, [f"there is no option {flag}", did_you_mean(flag, self.options)])))
        if len(rest) > len(self._positional) and not any(each.repeats or each.arg.is_text for each in self._positional):
            self._fail(f"`{rest[len(self._positional)]}` is one word too many")
        parsed = vars(self._parser().parse_args([*options, "--", *rest] if rest else options))
        given = {name: value for name, value in parsed.items() if value not in (None, [])}
        texts = (each.name for each in self._positional if each.arg.is_text and each.name in given)
        return given | {name: " ".join(given[name]) for name in texts}

    def _parser(self, about: str = "") -> argparse.ArgumentParser:
        fail = self._fail

        class Parser(argparse.ArgumentParser):
            def error(self, message: str) -> NoReturn:
                fail(message)

        parser = Parser(self.program, description=about, add_help=False, allow_abbrev=False)
        parser.usage = " ".join([self.program, *(each.usage for each in self._positional), "[OPTIONS]"])
        for title, parameters in (("arguments", self.own), ("options for opening the library", self.common)):
            group = parser.add_argument_group(title)
            for parameter in parameters:
                parameter.add_to(group)
        return parser

    def _fail(self, message: str) -> NoReturn:
        raise BadInput(f"{message}\n    usage: {self.usage}")


def path_of(written: str) -> Path:
    """A path with its `~` expanded, which no shell does in the REPL or after `=`."""
    return Path(os.path.expanduser(written))  # noqa: PTH111 - Path.expanduser raises for an unknown user


def _unquoted(typed: str, *, is_text: bool) -> str:
    """A typed value less its quotes. Text keeps those that are inside it, as in `delete the pet "Rex"`."""
    if not is_text:
        return typed.replace('"', "")
    return typed[1:-1] if re.fullmatch(r'"[^"]*"|\'[^\']*\'', typed) else typed
