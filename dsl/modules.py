"""Follows `use` statements to every file of a program."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from . import syntax
from .diagnostics import BadInput, Diagnostic, RuleError
from .source import Source, Span
from .strata import strong_components

Statements = tuple[syntax.Node, ...]
Parse = Callable[[Source], Statements]


class Loader(Protocol):
    """Decides what a program may read, and raises BadInput for the rest. One file gives one Source, every time."""

    def pack(self, name: str) -> Source: ...

    def file(self, written: str, beside: Source) -> Source: ...


@dataclass(eq=False)
class Module:
    """A parsed file. Its tests are left out, since only one command reads them."""

    source: Source
    statements: Statements
    uses: list["Module"] = field(default_factory=list)

    @cached_property
    def exports(self) -> dict[str, Span]:
        """Where each name is exported. A param's has its `$`."""
        lists = (each.operands for each in self.statements if isinstance(each, syntax.Export))
        return {name.span.text: name.span for names in lists for name in names}

    def hides(self, name: str) -> bool:
        """Whether a name that it defines is a helper. A user's file that has no `export` hides nothing."""
        return bool(self.exports or self.source.pack) and name not in self.exports

    def reachable(self) -> list["Module"]:
        """This module, then those that it uses, nearest first."""
        found = {self: None}
        waiting = [self]
        for module in waiting:
            for used in module.uses:
                if used not in found:
                    found[used] = None
                    waiting.append(used)
        return waiting


def statements_of(source: Source) -> Statements:
    """A file's statements but for its tests."""
    from .parser import parse_file

    return tuple(each for each in parse_file(source) if not isinstance(each, syntax.Test))


def load_modules(sources: Iterable[Source], loader: Loader, parse: Parse = statements_of) -> list[Module]:
    """Parses the sources and all that they use. Packs come first, and each module after those that it uses."""
    modules: dict[Source, Module] = {}
    faults: list[Diagnostic] = []

    def module_of(source: Source) -> Module:
        if source not in modules:
            try:
                modules[source] = Module(source, parse(source))
            except RuleError as error:
                modules[source] = Module(source, ())
                faults.extend(error.diagnostics)
            waiting.append(modules[source])
        return modules[source]

    waiting: list[Module] = []
    for source in sources:
        module_of(source)
    for module in waiting:
        for use in (statement for statement in module.statements if isinstance(statement, syntax.Use)):
            try:
                if isinstance(use.target, syntax.Word):
                    source = loader.pack(use.target.name)
                else:
                    source = loader.file(str(use.target.value), module.source)
            except BadInput as error:
                faults.append(Diagnostic("file", str(error), use.target.span))
            else:
                module.uses.append(module_of(source))
    if faults:
        raise RuleError(faults)
    circles = strong_components({module: module.uses for module in waiting})
    in_order = (module for circle in circles for module in reversed(circle))
    return sorted(in_order, key=lambda module: module.source.pack is None)
