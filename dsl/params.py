"""Settles each param's value: a test's, else the caller's, else a user's file's, else a pack's."""

import re
from collections.abc import Callable, Mapping, Sequence

from . import syntax
from .diagnostics import BadInput, Diagnostics, did_you_mean
from .functions import JOIN_SEPARATOR
from .modules import Module
from .program import Param
from .values import EXACT_RANGE, Setting, Value, as_literal, as_text, is_too_large, parse_number

Evaluate = Callable[[syntax.Node], Value | tuple[Value, ...] | None]

_MAX_CHAIN = 16


class Params:
    """Evaluates each param when it is first read, so that one may be defined through others in any order."""

    def __init__(
        self,
        modules: Sequence[Module],
        settings: Mapping[str, Setting],
        in_test: Sequence[syntax.Param],
        diagnostics: Diagnostics,
    ) -> None:
        self.settled: dict[str, Param] = {}
        self._diagnostics = diagnostics
        self._evaluating: list[str] = []
        self._faulty: set[str] = set()
        self._defaults: dict[str, syntax.Param] = {}
        self._chosen: dict[str, syntax.Param] = {}
        self._hidden: set[str] = set()
        owners: dict[str, Module] = {}
        for module in modules:
            for node in module.statements:
                if isinstance(node, syntax.Param):
                    if node.name not in owners and module.hides(f"${node.name}"):
                        self._hidden.add(node.name)
                    self._choose(node, module, owners.get(node.name))
                    owners[node.name] = module
        self._settings = {name.removeprefix("$"): value for name, value in settings.items()}
        for name in self._settings.keys() - self._chosen.keys():
            raise BadInput(f"there is no param `{name}`; {self._hint(name)}")
        self._unread = {node.name: node for node in in_test if node.name not in self._chosen}
        for node in in_test:
            self._defaults.setdefault(node.name, node)
            self._chosen[node.name] = node
            self._settings.pop(node.name, None)

    def evaluate_all(self, evaluate: Evaluate) -> None:
        for name, node in self._chosen.items():
            self._value(syntax.ParamRef(node.span, name), evaluate, self._diagnostics)

    def read(self, reference: syntax.ParamRef, evaluate: Evaluate, faults: Diagnostics) -> Param | None:
        self._unread.pop(reference.name, None)
        return self._value(reference, evaluate, faults)

    def __contains__(self, name: str) -> bool:
        return name in self._chosen

    def refuse_unread(self) -> None:
        """Reports a test's params that no rule reads, since a misspelt one would leave the default in force."""
        for name, node in self._unread.items():
            hint = did_you_mean(f"${name}", (f"${each}" for each in self._chosen if each not in self._unread))
            self._diagnostics.error("name", f"no rule reads `${name}`", node.span, hint)

    def _value(self, reference: syntax.ParamRef, evaluate: Evaluate, faults: Diagnostics) -> Param | None:
        name = reference.name
        if name in self.settled:
            return self.settled[name]
        if name in self._faulty:
            return None
        if name not in self._chosen:
            faults.error("name", f"there is no param `${name}`", reference.span, self._hint(name))
            return None
        if name in self._evaluating or len(self._evaluating) > _MAX_CHAIN:
            message = f"`${name}` is defined through " + ("itself" if name in self._evaluating else "too many params")
            faults.error("name", message, reference.span)
            return None
        self._evaluating.append(name)
        first, chosen = self._defaults[name], self._chosen[name]
        default = evaluate(first.value)
        value = default if chosen is first else evaluate(chosen.value)
        self._evaluating.pop()
        if default is None or value is None:
            self._faulty.add(name)
            return None
        if isinstance(default, tuple) and isinstance(value, str):
            value = _coerced(name, value, default)
        if _kind(value) != _kind(default):
            faults.error("type", f"`${name}` is {_kind(default)}", chosen.value.span, f"see {first.span.location}")
            value = default
        if name in self._settings:
            value = _coerced(name, self._settings[name], default)
        if isinstance(value, tuple):
            self.settled[name] = Param(
                JOIN_SEPARATOR.join(map(as_text, value)), first.span, name in self._hidden, value
            )
        else:
            self.settled[name] = Param(value, first.span, name in self._hidden)
        return self.settled[name]

    def _choose(self, node: syntax.Param, module: Module, owner: Module | None) -> None:
        if owner and not owner.source.pack:
            earlier = self._chosen[node.name]
            overrides = owner is not module and owner in module.reachable()
            if not overrides and earlier.value.span.text != node.value.span.text:
                message = f"`${node.name}` is also set at {earlier.span.location}"
                self._diagnostics.error("name", message, node.span, "keep one, or `use` that file to override it")
        self._defaults.setdefault(node.name, node)
        self._chosen[node.name] = node

    def _hint(self, name: str) -> str:
        known = [f"${each}" for each in self._chosen]
        return did_you_mean(f"${name}", known) or f"a rule file defines one with `param ${name} = 1.`"


def _kind(value: Setting) -> str:
    return "text" if isinstance(value, str) else "a list" if isinstance(value, Sequence) else "a number"


def _coerced(name: str, setting: Setting, default: Value | tuple[Value, ...]) -> Value | tuple[Value, ...]:
    """Converts a setting to its default's type. A command line has only text, which may spell a number or a list."""
    if not isinstance(default, tuple):
        return _coerced_value(name, setting, default)
    if isinstance(setting, str):
        setting = [item.strip() for item in setting.split(",") if item.strip()]
    items = setting if isinstance(setting, Sequence) else [setting]
    return tuple(_coerced_value(name, item, (*default, *items)[0]) for item in items)


def _coerced_value(name: str, setting: Setting, default: Value) -> Value:
    if not isinstance(setting, str | int | float):
        raise BadInput(f"the param `{name}` takes {_kind(default)}, not a list")
    if isinstance(default, str):
        if isinstance(setting, str):
            if re.search("[\ud800-\udfff]", setting):
                raise BadInput(f"the value of the param `{name}` is not UTF-8 text")
            return setting
    elif (number := parse_number(str(setting))) is not None:
        return number
    elif is_too_large(str(setting)):
        raise BadInput(f"the value of the param `{name}` is too large; {EXACT_RANGE}")
    raise BadInput(f"the param `{name}` takes {_kind(default)}, not {as_literal(setting)}")
