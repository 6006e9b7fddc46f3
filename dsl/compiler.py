"""Runs the passes, from sources to a program."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from . import syntax
from .diagnostics import Diagnostics, plural
from .functions import ALGORITHM_INPUTS, ALGORITHMS, Kind
from .lowering import Lowering, LoweringError
from .modules import Loader, Module, Parse, Statements, load_modules, statements_of
from .names import Names
from .params import Params
from .program import Algorithm, Invariant, Program, Query, Relation, relations_read
from .source import Source, Span
from .statements import check_size, lower_invariant, lower_query, lower_rule, lower_table
from .strata import stratify
from .typecheck import TypeChecker
from .values import Setting

_PLACE_KINDS: tuple[Kind, ...] = ("text", "number")


@dataclass(frozen=True)
class RuleTest:
    name: str
    span: Span
    _node: syntax.Test
    _module: Module

    @property
    def tested(self) -> Source:
        return self._module.source


def compile_rules(
    sources: Iterable[Source], loader: Loader, params: Mapping[str, Setting] | None = None, parse: Parse = statements_of
) -> "Compilation":
    """Compiles sources and all that they use. Raises RuleError with every fault that it finds."""
    return Compilation(load_modules(sources, loader, parse), params or {})


class Compilation:
    """A program, with the names that later queries are read against."""

    def __init__(
        self, modules: Sequence[Module], settings: Mapping[str, Setting], test: RuleTest | None = None
    ) -> None:
        self._modules, self._settings = modules, settings
        self._faults = faults = Diagnostics()
        self._names = Names(modules, faults)
        in_test = test._node.statements if test else ()
        self._params = Params(modules, settings, [each for each in in_test if isinstance(each, syntax.Param)], faults)
        self._params.evaluate_all(lambda node: self._lowering(None, faults).constant(node))
        self._invariants: list[Invariant] = []
        self._queries: list[Query] = []

        statements = [(statement, module) for module in modules for statement in module.statements]
        if test:
            statements = [pair for pair in statements if not isinstance(pair[0], syntax.Query)]
            statements += [(statement, test._module) for statement in in_test]
            for statement in in_test:
                if isinstance(statement, syntax.Rule):
                    self._names.define_in_test(statement, test._module)
        self._lower(statements, test)
        relations = self._names.relations
        for relation in relations.values():
            check_size(relation.rules, relation.span, faults)
        strata = stratify(relations, faults)
        self._check_types([relations[id_] for stratum in strata for id_ in stratum])
        if test:
            self._check_test(test)
        faults.raise_errors()
        self.program = Program(
            relations,
            strata,
            tuple(self._invariants),
            tuple(self._queries),
            self._params.settled,
            faults.warnings,
            self._names.enumerations,
        )

    @property
    def sources(self) -> list[Source]:
        return [module.source for module in self._modules]

    @property
    def parsed(self) -> dict[Source, Statements]:
        """Each source's statements, which another compilation can use."""
        return {module.source: module.statements for module in self._modules}

    @cached_property
    def tests(self) -> list[RuleTest]:
        from .parser import parse_file

        return [
            RuleTest(node.name, node.span, node, module)
            for module in self._modules
            for node in parse_file(module.source.test_source)
            if isinstance(node, syntax.Test)
        ]

    def for_test(self, test: RuleTest) -> "Compilation":
        """The program with a test's facts, rules and params. Its queries are the test's expectations."""
        return Compilation(self._modules, self._settings, test)

    def relations_named(self, name: str, source: Source | None) -> list[Relation]:
        """What a name may mean in one of the sources, or else in a query."""
        return self._names.candidates(name, next((each for each in self._modules if each.source is source), None))

    def query(self, text: str) -> Query:
        from .parser import parse_query

        faults = Diagnostics()
        try:
            query = lower_query(parse_query(Source("query", text)), self._lowering(None, faults))
        except LoweringError:
            faults.raise_errors()
            raise
        TypeChecker(self.program.relations, faults).check_query(query)
        faults.raise_errors()
        return query

    def _lowering(self, module: Module | None, faults: Diagnostics) -> Lowering:
        return Lowering(self._names, self._params, module, faults)

    def _lower(self, statements: Sequence[tuple[syntax.Node, Module]], test: RuleTest | None) -> None:
        faults = self._faults
        targets = {
            node: self._names.target(node, module) for node, module in statements if isinstance(node, syntax.Rule)
        }
        # A later file's `replace` drops what earlier files said, and keeps the `extend`s of all.
        replaced = {
            targets[node]: module
            for node, module in statements
            if isinstance(node, syntax.Rule) and node.modifier and node.modifier.name == "replace"
        }
        given = set(test._node.statements if test else ())
        for node, module in statements:
            lowering = self._lowering(module, faults)
            with suppress(LoweringError):
                match node:
                    case syntax.Declaration(origin=syntax.List() | syntax.ParamRef() as table):
                        if (relation := self._names.declared.get(node)) and relation not in replaced:
                            lower_table(table, relation, lowering)
                    case syntax.Declaration():
                        self._attach_origin(node, module)
                    case syntax.Rule():
                        relation = targets[node]
                        stays = node in given or (node.modifier and node.modifier.name == "extend")
                        is_dropped = (
                            relation in replaced and not stays and not (node.modifier and replaced[relation] is module)
                        )
                        lower_rule(node, None if is_dropped else relation, lowering)
                    case syntax.Invariant():
                        if relation := self._names.resolve(node.head, module, faults):
                            self._invariants.append(lower_invariant(node, relation, lowering))
                    case syntax.Query():
                        self._queries.append(lower_query(node, lowering))
        for relation in filter(None, replaced):
            relation.table = relation.algorithm = None
            relation.kind = "relation" if relation.kind == "input" else relation.kind

    def _attach_origin(self, node: syntax.Declaration, module: Module) -> None:
        relation = self._names.declared.get(node)
        origin, faults = node.origin, self._faults
        if relation is None or not isinstance(origin, syntax.Constant | syntax.Call):
            return
        if isinstance(origin, syntax.Constant):
            if node.kind != "input":
                faults.error("usage", "only an `input` is read from a file", origin.span, "declare it with `input`")
            relation.table = origin.span
        elif node.kind == "input":
            faults.error("usage", "an `input` is not computed", origin.span, "declare it with `relation`")
        elif origin.name not in ALGORITHMS:
            hint = f"there are {', '.join(ALGORITHMS)}"
            faults.error("name", f"there is no algorithm `{origin.name}`", origin.span, hint)
        elif len(origin.operands) != 1 or not isinstance(word := origin.operands[0], syntax.Word):
            faults.error("usage", "an algorithm takes one relation's name", origin.span, f"as in `{origin.name}(link)`")
        elif graph := self._names.lookup(word.name, word.span, module, faults):
            if (columns := ALGORITHM_INPUTS.get(origin.name)) and graph.arity != len(columns):
                reads = f"`{origin.name}` reads {len(columns)} columns, and `{graph.name}` has {graph.arity}"
                faults.error("arity", reads, word.span)
            elif not columns and graph.arity != 2:
                hint = "define a relation that has only the two ends of each edge"
                faults.error("arity", f"a graph has 2 columns, and `{graph.name}` has {graph.arity}", word.span, hint)
            elif relation.arity != len(ALGORITHMS[origin.name]):
                gives = plural(len(ALGORITHMS[origin.name]), "column")
                faults.error("arity", f"`{origin.name}` gives {gives}, not {relation.arity}", node.name.span)
            else:
                relation.algorithm = Algorithm(origin.name, graph.id)

    def _check_types(self, relations: Iterable[Relation]) -> None:
        checker = TypeChecker(self._names.relations, self._faults)
        for relation in relations:
            checker.check_relation(relation)
        for invariant in self._invariants:
            place = dict(enumerate(_PLACE_KINDS[: invariant.place_size], invariant.relation.arity))
            checker.check_query(invariant.details, place)
        for query in self._queries:
            checker.check_query(query)
        checker.infer_columns()

    def _check_test(self, test: RuleTest) -> None:
        """Refuses a test that expects nothing or whose facts nothing reads, since it would pass under any rules."""
        if not any(isinstance(statement, syntax.Query) for statement in test._node.statements):
            self._faults.error("usage", "this test expects nothing", test.span, "add `expect some_fact(...).`")
        self._faults.raise_errors()
        self._params.refuse_unread()
        relations = self._names.relations.values()
        owners: list[Relation | Query] = [*relations, *self._queries]
        rules = [rule for owner in owners for rule in owner.rules]
        read = relations_read(rule.clause for rule in rules)
        for relation in relations:
            span = relation.span
            is_local = span.source is test.span.source and test.span.start < span.start < test.span.end
            if is_local and relation.id not in read:
                self._faults.error("name", f"no rule reads `{relation.name}`", span, "check its spelling")
