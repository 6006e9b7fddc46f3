"""Writes clauses as DuckDB's SQL. Values travel as parameters, never as text."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import count
from typing import NamedTuple

from skilllog.dsl import (
    ARITHMETIC,
    COMPARISONS,
    INTERPOLATE,
    JOIN_SEPARATOR,
    LARGEST_EXACT,
    MAX_TEXT_LENGTH,
    REQUIRED_TEXT,
    TEXT_TOO_LONG,
    Absent,
    Aggregate,
    Apply,
    Atom,
    Body,
    Check,
    Clause,
    Compute,
    Literal,
    OneOf,
    Program,
    Relation,
    Term,
    Value,
    Var,
    as_literal,
    can_repeat,
    inputs_of,
    many_valued_in,
    possible,
    schedule,
    variables_in,
    variables_of,
)

Names = Mapping[Var, str]

# DuckDB's own function serves where it means exactly what ours does. Any other is called back in Python.
_NATIVE = {
    "contains": "contains({})",
    "starts_with": "starts_with({})",
    "ends_with": "ends_with({})",
    "length": "length({})::DOUBLE",
    "abs": "abs({})",
    "floor": "floor({})",
    "least": "least({})",
    "greatest": "greatest({})",
}
OPERATIONS = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide"}
# Doubles are added in order, so that a sum does not depend on how the rows were found.
_TOTAL = "list_sum(list_sort(list(c0)))"


def _finite(number: str) -> str:
    return f"CASE WHEN isfinite({number}) THEN {number} + 0 END"


def _joined(*parts: str) -> str:
    length = " + ".join(f"length({part})" for part in parts)
    return f"CASE WHEN {length} > {MAX_TEXT_LENGTH} THEN error('{TEXT_TOO_LONG}') ELSE {' || '.join(parts)} END"


def _as_text(value: str) -> str:
    """A clause does not say which kind a variable has, but DuckDB knows before it runs the query."""
    return f"CASE WHEN typeof({value}) = 'VARCHAR' THEN {value}::VARCHAR ELSE skl_text(TRY_CAST({value} AS DOUBLE)) END"


def _exactly(bound: str, native: str, callback: str) -> str:
    """SQL that uses DuckDB's own arithmetic while `bound` keeps whole numbers exact, and the callback beyond that."""
    return _finite(f"(CASE WHEN {bound} < {LARGEST_EXACT} THEN {native} ELSE {callback} END)")


_AGGREGATES = {
    "count": "count(*)::DOUBLE",
    "sum": _exactly("coalesce(sum(abs(c0)), 0)", f"coalesce({_TOTAL}, 0)", "skl_sum(list(c0))"),
    "mean": _exactly("coalesce(sum(abs(c0)), 0)", f"{_TOTAL} / count(*)", "skl_mean(list(c0))"),
    "min": "min(c0)",
    "max": "max(c0)",
    "join": _joined(f"coalesce(array_to_string(list_sort(list(c0)), '{JOIN_SEPARATOR}'), '')"),
}


def quoted(table: str) -> str:
    return '"' + table.replace('"', '""') + '"'


def column_list(arity: int) -> str:
    # SQL has no row without columns, so a relation with none gets one that is always true.
    return ", ".join(f"c{i}" for i in range(arity)) or "present"


class _Query(NamedTuple):
    """A SELECT in the making. `names` has the SQL for each variable, and `outer` for those from the query around it."""

    outer: Names
    names: dict[Var, str]
    tables: list[str]
    conditions: list[str]

    def sql(self, outputs: Iterable[str]) -> str:
        sql = "SELECT " + (", ".join(f"{output} AS c{i}" for i, output in enumerate(outputs)) or "true AS present")
        sql += f" FROM {', '.join(self.tables)}" if self.tables else ""
        return sql + (f" WHERE {' AND '.join(self.conditions)}" if self.conditions else "")

    def add_layer(self, variable: Var, value: str, alias: str) -> None:
        """Wraps the query in one that has a new value too, so that its text stands once however often it is used."""
        local = {each: sql for each, sql in self.names.items() if each not in self.outer} | {variable: value}
        self.tables[:] = [f"({self.sql(local.values())}) {alias}"]
        self.names.update({each: f"{alias}.c{i}" for i, each in enumerate(local)})
        self.conditions.clear()


class Statement:
    """Collects the parameters and the Python functions of one SQL statement, while its parts are written."""

    def __init__(self, renamed: Mapping[str, str] | None = None) -> None:
        self._values: list[Value] = []
        self.callbacks: set[str] = set()
        self._renamed = renamed or {}
        self._aliases = count(1)

    def union(self, clauses: Iterable[Clause]) -> str:
        """The results of all the clauses, with repeats."""
        return "\nUNION ALL\n".join(self._select(clause.head, clause.body, {}) for clause in clauses)

    def distinct(self, clauses: Sequence[Clause]) -> str:
        if len(clauses) == 1 and not can_repeat(clauses[0].head, clauses[0].body):
            return self.union(clauses)
        return f"SELECT DISTINCT * FROM ({self.union(clauses)})"

    def parameter(self, value: Value) -> str:
        self._values.append(value)
        return f"$v{len(self._values)}::{'VARCHAR' if isinstance(value, str) else 'DOUBLE'}"

    def parameters_of(self, sql: str) -> dict[str, Value]:
        """The parameters that the SQL uses. DuckDB refuses others, and `X = 3` leaves none where nothing reads X."""
        return {f"v{number}": self._values[int(number) - 1] for number in re.findall(r"\$v(\d+)", sql)}

    def _select(self, outputs: Sequence[Term], body: Body, outer: Names) -> str:
        query = _Query(outer, dict(outer), [], [])
        for stage in _stages(body, outer):
            self._join(stage, query)
        # An aggregate's branch may lack a variable that another branch has.
        unset = set(variables_in(outputs)) - query.names.keys()
        return query.sql("NULL" if term in unset else self._term(term, query.names) for term in outputs)

    def _join(self, body: Body, query: _Query) -> None:
        """Adds the atoms to the query, and then the other literals."""
        names = query.names
        conditions = query.conditions
        given = set(query.names)
        keys = {atom: Var(f"%{self._add_table(atom, query)}.c0") for atom in body if isinstance(atom, Atom)}
        steps = list(_join_paths(body, given))
        names |= {keys[atom]: keys[atom].name[1:] for _, atoms in steps for atom in atoms}
        for literal, atoms in steps:
            path = [keys[atom] for atom in atoms]
            match literal:
                case Check() if literal.function == "=":
                    conditions += self._check(literal, names)
                case Check():
                    conditions += [_with_join_path(path, sql, names) for sql in self._check(literal, names)]
                case Absent():
                    conditions += [self._absent(branch, names, path) for branch in literal.branches]
                case Compute(value=OneOf() as listed) if not isinstance(literal.target, Var) or literal.target in names:
                    conditions.append(f"{self._term(literal.target, names)} IN {self._call(listed, names)}")
                case Compute(is_many_valued=True):
                    piece = Var(f"%{self._alias('piece')}")
                    query.add_layer(piece, f"unnest({self._call(literal.value, names)})", self._alias("s"))
                    conditions += self._check(Check("=", (literal.target, piece), literal.span), names)
                case Compute() | Aggregate():
                    value = self._value(literal, names)
                    if not isinstance(literal.target, Var) or literal.target in names:
                        conditions.append(f"{value} = {self._term(literal.target, names)}")
                        continue
                    query.add_layer(literal.target, value, self._alias("s"))
                    conditions.append(_with_join_path(path, f"{names[literal.target]} IS NOT NULL", names))

    def _add_table(self, atom: Atom, query: _Query) -> str:
        """Joins an atom's table to the query, and gives its alias."""
        alias = self._alias("t")
        query.tables.append(f"{self._renamed.get(atom.relation) or quoted(atom.relation)} {alias}")
        for position, arg in enumerate(atom.args):
            if isinstance(arg, Var) and arg not in query.names:
                query.names[arg] = f"{alias}.c{position}"
            else:
                query.conditions.append(f"{alias}.c{position} = {self._term(arg, query.names)}")
        if atom.rounds:
            query.conditions.append(f"{alias}.round BETWEEN {atom.rounds[0]:d} AND {atom.rounds[1]:d}")
        return alias

    def _check(self, check: Check, names: dict[Var, str]) -> list[str]:
        if check.function not in COMPARISONS:
            test, (text, pattern) = self._call(Apply(check.function, check.args), names), check.args
            if check.function == "matches" and (required := names.get(_required_by(pattern))):
                return [f"CASE WHEN contains({self._term(text, names)}, {required}) THEN {test} ELSE false END"]
            return [test]
        for new, known in (check.args, check.args[::-1]):
            if isinstance(new, Var) and new not in names:
                names[new] = self._term(known, names)
                return []
        return [f" {check.function} ".join(self._term(arg, names) for arg in check.args)]

    def _absent(self, branch: Body, names: dict[Var, str], path: Sequence[Var]) -> str:
        checks = [each for each in branch if isinstance(each, Check) and names.keys() >= set(variables_in(each.args))]
        if len(checks) == len(branch):
            all_hold = " AND ".join(sql for check in checks for sql in self._check(check, names))
            return _with_join_path(path, f"NOT ({all_hold})", names)
        return f"NOT EXISTS ({self._select((), branch, names)})"

    def _value(self, literal: Compute | Aggregate, names: Names) -> str:
        if isinstance(literal, Compute):
            is_arithmetic = literal.value.function in ARITHMETIC
            return (self._arithmetic if is_arithmetic else self._call)(literal.value, names)
        outputs = (literal.term, *literal.per)
        members = " UNION ALL ".join(self._select(outputs, branch, names) for branch in literal.branches)
        if len(literal.branches) > 1 or can_repeat((*outputs, *names), literal.branches[0]):
            members = f"SELECT DISTINCT * FROM ({members})"
        function = "count" if literal.is_count else literal.function
        self.callbacks |= {function} & {"sum", "mean"}
        return f"(SELECT {_AGGREGATES[function]} FROM ({members}))"

    def _arithmetic(self, tree: Apply, names: Names) -> str:
        def spelt(node: Term | Apply) -> tuple[str, str, str]:
            """A bound on the size of every step, the SQL, and the same in callbacks."""
            if not isinstance(node, Apply):
                value = self._term(node, names)
                return f"greatest(abs({value}), 1)", value, value
            (left_bound, left, left_call), (right_bound, right, right_call) = map(spelt, node.args)
            self.callbacks.add(name := OPERATIONS[node.function])
            call = f"skl_{name}({left_call}, {right_call})"
            if node.function == "/":
                # DuckDB divides by zero to give infinity, which a further division would hide.
                right = f"nullif({right}, 0)"
                return f"({left_bound} * greatest(abs({right}), 1 / abs({right})))", f"({left} / {right})", call
            bound = f"({left_bound} {'*' if node.function == '*' else '+'} {right_bound})"
            return bound, f"({left} {node.function} {right})", call

        return _exactly(*spelt(tree))

    def _call(self, call: Apply, names: Names) -> str:
        if isinstance(call, OneOf):
            return f"[{', '.join(map(self.parameter, sorted(call.values)))}]"
        args = [self._call(arg, names) if isinstance(arg, Apply) else self._term(arg, names) for arg in call.args]
        if call.function == INTERPOLATE:
            self.callbacks.add("text")
            return _joined(
                *(sql if isinstance(arg, str) else _as_text(sql) for arg, sql in zip(call.args, args, strict=True))
            )
        if call.function == "concat":
            return _joined(*args)
        if call.function in _NATIVE:
            return _NATIVE[call.function].format(", ".join(args))
        self.callbacks.add(call.function)
        if call.function == "join_path":  # a callback has a fixed number of arguments
            return reduce("skl_join_path({}, {})".format, args)
        return f"skl_{call.function}({', '.join(args)})"

    def _term(self, term: Term, names: Names) -> str:
        return names[term] if isinstance(term, Var) else self.parameter(term)

    def _alias(self, prefix: str) -> str:
        return f"{prefix}{next(self._aliases)}"


def _join_paths(body: Body, given: set[Var]) -> Iterator[tuple[Literal, list[Atom]]]:
    """Each condition in its turn and, if it reads several tables, the atoms that are to be joined before it.

    DuckDB takes a condition on two tables for a way to join them, and may then pair all their rows, though other tables
    link the two by keys. It does not when the condition names those tables too.
    """
    joined: list[Atom] = []
    for literal in schedule(body, given).order:
        if not isinstance(literal, Atom):
            read = inputs_of(literal) - given
            is_on_one_table = any(read.issubset(atom.args) for atom in joined)
            yield literal, [] if is_on_one_table or len(joined) < 3 else list(joined)
        elif literal.args:
            joined.append(literal)


def _with_join_path(path: Sequence[Var], condition: str, names: Names) -> str:
    """Makes a condition name the columns on its join path. It means the same, since no column is ever null."""
    return f"({condition} OR {' OR '.join(f'{names[key]} IS NULL' for key in path)})" if path else condition


def _stages(body: Body, given: Collection[Var]) -> list[Body]:
    """The body, cut after each many-valued function, so that a text is split before its pieces are joined."""
    if first := _pattern_stage(body, given):
        rest = tuple(literal for literal in body if literal not in first)
        return [first, *_stages(rest, {*given, *variables_of(first)})]
    if not (cuts := [each for each in many_valued_in(body) if not isinstance(each.value, OneOf)]):
        return [body]
    stages: list[Body] = [()]
    for literal in schedule(body, given).order:
        stages[-1] += (literal,)
        if literal in cuts:
            stages.append(())
    return stages


def _pattern_stage(body: Body, given: Collection[Var]) -> Body:
    """The literals that give a search its pattern. Run first, they build it once, and not once for each text."""
    sources: dict[Term, Atom | Compute] = {arg: each for each in body if isinstance(each, Atom) for arg in each.args}
    sources = {each.target: each for each in body if isinstance(each, Compute) and not each.is_many_valued} | sources
    for search in (each for each in body if isinstance(each, Check) and each.function == "matches"):
        (text, pattern), stage = search.args, dict[Atom | Compute, None]()
        sought = list(variables_in([pattern]))
        for variable in sought:
            if (source := sources.get(variable)) and source not in stage:
                stage[source] = None
                sought += inputs_of(source)
        if stage and pattern not in given and text not in variables_of(stage) and not schedule(stage, given).stuck:
            return (*stage, Compute(_required_by(pattern), Apply(REQUIRED_TEXT, (pattern,)), search.span))
    return ()


def _required_by(pattern: Term) -> Var:
    return Var(f"%required by {pattern!r}")


def as_sql(program: Program, relations: Iterable[Relation]) -> str:
    """Each rule's query, for reading. The driver wraps these to drop repeats and to recurse."""
    named = [(relation.id, relation.span, relation.clauses) for relation in relations if relation.clauses]
    lines = []
    for name, span, clauses in [*named, *(("?", query.span, possible(query.rules)) for query in program.queries)]:
        statement = Statement()
        sql = statement.union(clauses)
        values = [f"-- ${key} = {as_literal(value)}" for key, value in statement.parameters_of(sql).items()]
        lines += ["", f"-- {name}, {span.location}", *values, f"{sql};"]
    return "\n".join(lines[1:]) + "\n"
