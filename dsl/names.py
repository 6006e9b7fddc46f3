"""Which relation each name means, in each file."""

from collections import defaultdict
from collections.abc import Sequence

from . import syntax
from .diagnostics import Diagnostics, did_you_mean, plural
from .functions import AGGREGATORS, FUNCTIONS, function_meant
from .modules import Module
from .program import COLUMN_TYPES, Best, Column, Enumeration, Relation
from .source import Span

_MODIFIERS = ("extend", "replace")


class Names:
    """Resolves relations' names.

    A file sees its own names and those of the files that it uses, then the user's other files, then the packs.
    The packs come last, and never see the user's names, so that a new bundled relation changes no user's program.
    """

    def __init__(self, modules: Sequence[Module], diagnostics: Diagnostics) -> None:
        self.relations: dict[str, Relation] = {}
        self.declared: dict[syntax.Declaration, Relation] = {}
        self.enumerations: dict[Enumeration, Span] = {}
        self._types: dict[tuple[bool, str], Enumeration] = {}  # by whether a pack declares it, then by name
        self._diagnostics = diagnostics
        self._defined: dict[str, dict[Module, Relation]] = defaultdict(dict)
        self._bundled: dict[str, Relation] = {}
        self._near = {module: [near for near in module.reachable() if not near.source.pack] for module in modules}
        for module in modules:
            for statement in module.statements:
                if isinstance(statement, syntax.Enumeration):
                    self._enumerate(statement, module)
        # Declarations go first, so that a file's facts can fill an input that a later file declares.
        for group in ([m for m in modules if m.source.pack], [m for m in modules if not m.source.pack]):
            for module in group:
                for statement in module.statements:
                    if isinstance(statement, syntax.Declaration):
                        self._declare(statement, module)
            for module in group:
                for statement in module.statements:
                    if isinstance(statement, syntax.Invariant):
                        self._define(statement.head, "invariant", statement.span, module)
                    elif isinstance(statement, syntax.Rule) and not statement.modifier:
                        self._define(statement.head, "relation", statement.span, module)
        for module in modules:
            self._check_exports(module)

    def candidates(self, name: str, module: Module | None) -> list[Relation]:
        """What a name may mean in a module, or in a query where that is None."""
        if not (module and module.source.pack):
            if module and (near := self._near_ones(name, module)):
                return near[:1] if near[0].span.source is module.source else _visible(near)
            if elsewhere := list(dict.fromkeys(self._defined.get(name, {}).values())):
                return _visible(elsewhere)
        return [self._bundled[name]] if name in self._bundled else []

    def resolve(self, call: syntax.Call, module: Module | None, diagnostics: Diagnostics) -> Relation | None:
        relation = self.lookup(call.name, _name_span(call), module, diagnostics)
        if relation and relation.arity != len(call.operands):
            columns = f"({', '.join(column.name for column in relation.columns)})" if relation.columns else ""
            message = f"`{call.name}` takes {plural(relation.arity, 'argument')}, not {len(call.operands)}"
            hint = f"see {call.name}{columns} at {relation.span.location}"
            if len(call.operands) < relation.arity:
                hint += "; `_` stands for a column that does not matter"
            diagnostics.error("arity", message, call.span, hint)
            return None
        return relation

    def lookup(self, name: str, span: Span, module: Module | None, diagnostics: Diagnostics) -> Relation | None:
        found = self.candidates(name, module)
        if len(found) == 1:
            return found[0]
        if found:
            places = " and ".join(str(relation.span.location) for relation in found)
            hint = "`use` the file that you mean, or rename one of them"
            diagnostics.error("name", f"`{name}` is defined in several files: {places}", span, hint)
        else:
            diagnostics.error("name", f"there is no relation `{name}`", span, self._hint(name))
        return None

    def target(self, rule: syntax.Rule, module: Module) -> Relation | None:
        """The relation that a rule adds to."""
        head, modifier = rule.head, rule.modifier
        if modifier and modifier.name not in _MODIFIERS:
            words = (*_MODIFIERS, "invariant", "input", "relation", "action", "expect")
            hint = did_you_mean(modifier.name, words) or "a rule reads `head(X) if condition(X).`"
            self._diagnostics.error("syntax", f"`{modifier.name}` cannot start a statement", modifier.span, hint)
            return None
        relation = self.resolve(head, module, self._diagnostics)
        if relation and relation.kind == "invariant":
            hint = "give this rule another name; skilllog.toml can change an invariant's severity or turn it off"
            self._diagnostics.error("name", f"`{head.name}` is an invariant", _name_span(head), hint)
            return None
        return relation

    def define_in_test(self, rule: syntax.Rule, module: Module) -> None:
        """Defines a test's own relation for a name that its file does not see. Its other facts add to what it sees."""
        if not rule.modifier and not self.candidates(rule.head.name, module):
            self._define(rule.head, "relation", rule.span, module)

    def _nearest(self, name: str, module: Module) -> Relation | None:
        """The relation that a definition here would add to, which is never another file's helper."""
        near = self._near_ones(name, module)
        return next((each for each in near if not each.hidden or each.span.source is module.source), None)

    def _near_ones(self, name: str, module: Module) -> list[Relation]:
        defined = self._defined.get(name, {})
        return list(dict.fromkeys(defined[near] for near in self._near[module] if near in defined))

    def _existing(self, name: str, module: Module) -> Relation | None:
        if module.source.pack:
            return self._bundled.get(name)
        inputs = (relation for relation in self._defined.get(name, {}).values() if relation.kind == "input")
        return self._nearest(name, module) or next((each for each in inputs if not each.hidden), None)

    def _define(self, head: syntax.Call, kind: str, span: Span, module: Module) -> None:
        existing = self._existing(head.name, module)
        if not existing:
            self._add(head.name, kind, span, len(head.operands), module, _name_span(head))
        elif kind == "invariant" and existing.kind != kind:
            message = f"`{head.name}` is already a relation, at {existing.span.location}"
            self._diagnostics.error("name", message, _name_span(head), "give the invariant another name")
        elif not module.source.pack:
            self._defined[head.name][module] = existing
        elif kind != "invariant" and existing.span.source is not module.source:
            # The packs share their names, so two helpers of one name would become one relation.
            message = f"`{head.name}` belongs to another pack, at {existing.span.location}"
            self._diagnostics.error("name", message, _name_span(head), "rename it, or start the rule with `extend`")

    def _declare(self, node: syntax.Declaration, module: Module) -> None:
        name = node.name.name
        if existing := self._bundled.get(name) if module.source.pack else self._nearest(name, module):
            self._diagnostics.error(
                "name", f"`{name}` is already declared, at {existing.span.location}", node.name.span
            )
            return
        relation = self._add(name, node.kind, node.span, len(node.columns), module, node.name.span)
        relation.declared = True
        self.declared[node] = relation
        relation.columns = tuple(self._column(column, module) for column in node.columns)
        for position, column in enumerate(node.columns):
            if any(earlier.name == column.name for earlier in node.columns[:position]):
                self._diagnostics.error("name", f"two columns are called `{column.name}`", column.span)
            if not column.keep:
                continue
            if column.keep.name not in ("min", "max"):
                self._diagnostics.error("syntax", "only `min` or `max` can stand before a type", column.keep.span)
            elif relation.best or column.type.name != "Number":
                self._diagnostics.error("type", "a relation can have one min or max column, a Number", column.span)
            else:
                relation.best = Best(position, "min" if column.keep.name == "min" else "max")

    def _enumerate(self, node: syntax.Enumeration, module: Module) -> None:
        name, values = node.name.name, []
        for item in node.values.operands:
            if isinstance(item, syntax.Constant) and isinstance(item.value, str):
                values.append(item.value)
            else:
                self._diagnostics.error("type", "a type's values are texts in quotes", item.span)
        new = Enumeration(name, tuple(values), module.source.pack)
        self.enumerations[new] = node.span
        if name in COLUMN_TYPES or self._types.setdefault((bool(module.source.pack), name), new) is not new:
            self._diagnostics.error("name", f"there is already a type `{name}`", node.name.span)

    def _column(self, column: syntax.Column, module: Module) -> Column:
        for known in COLUMN_TYPES:
            if column.type.name == known:
                return Column(column.name, known)
        for is_bundled in (bool(module.source.pack), True):
            if enumeration := self._types.get((is_bundled, column.type.name)):
                return Column(column.name, "Text", enumeration)
        hint = did_you_mean(column.type.name, (each.name for each in self.enumerations))
        hint = hint or f"the types are {', '.join(COLUMN_TYPES)}, and those that `type` declares"
        self._diagnostics.error("type", f"there is no type `{column.type.name}`", column.type.span, hint)
        return Column(column.name, "Text")

    def _add(self, name: str, kind: str, span: Span, arity: int, module: Module, name_span: Span) -> Relation:
        namesakes = len(set(self._defined[name].values())) + (name in self._bundled)
        relation = Relation(f"{name}.{namesakes + 1}" if namesakes else name, name, kind, span, arity)
        relation.hidden = kind != "invariant" and module.hides(name)
        self.relations[relation.id] = relation
        if module.source.pack:
            self._bundled[name] = relation
            return relation
        self._defined[name][module] = relation
        if name in self._bundled and not self._bundled[name].hidden:
            message = f"this `{name}` is your own: the bundled rules keep using theirs"
            hint = f"write `extend {name}(...)` to add to theirs or `replace {name}(...)` to redefine it, or rename it"
            self._diagnostics.warn("name", message, name_span, "rename it" if kind == "invariant" else hint)
        return relation

    def _check_exports(self, module: Module) -> None:
        if not module.exports:
            return
        own = {each.name for each in self.relations.values() if each.span.source is module.source}
        own |= {f"${each.name}" for each in module.statements if isinstance(each, syntax.Param)}
        for name in module.exports.keys() - own:
            hint = did_you_mean(name, own) or "a file exports only what it defines itself"
            self._diagnostics.error("name", f"this file does not define `{name}`", module.exports[name], hint)

    def _hint(self, name: str) -> str:
        if name in AGGREGATORS:
            return f"an aggregate is a value, as in `N = {name}(X for p(X))`"
        if name in ("findall", "setof", "bagof", "aggregate_all", "forall", "exists"):
            return "write `N = count(X for p(X))`, compare sets such as `{X for p(X)}`, or use `not (... and ...)`"
        known = {relation.name for relation in self.relations.values() if not relation.hidden} | set(FUNCTIONS)
        general = f"define it with a fact or a rule, or declare it with `input {name}(...)`"
        if not self._bundled:
            general += "; a library's relations need `use core.` here"
        return function_meant(name) or did_you_mean(name, known) or did_you_mean(name, self._bundled) or general


def _visible(namesakes: list[Relation]) -> list[Relation]:
    """The namesakes that a name resolves to: helpers only where no other relation has the name."""
    return [each for each in namesakes if not each.hidden] or namesakes


def _name_span(call: syntax.Call) -> Span:
    return Span(call.span.source, call.span.start, call.span.start + len(call.name))
