"""Rewrites clauses for tables that hold skills as numbers, which are joined and told apart in half the time of text.

A variable that such a column binds becomes its number. Where its text is needed too, the body gains an atom of the
table of symbols, which pairs the two.
"""

from collections.abc import Collection, Mapping, Sequence, Set

from skilllog.dsl import Absent, Aggregate, Atom, Body, Check, Clause, Literal, Term, Var, variables_in, variables_of

SYMBOLS = "symbols#"

_UNKNOWN = -1.0


class Coding:
    """Dictionary-encodes clauses.

    `columns` are those of each table that hold numbers for text, and `codes` gives each text's number.
    """

    def __init__(self, columns: Mapping[str, Set[int]], codes: Mapping[str, int]) -> None:
        self._columns, self._codes = columns, codes

    def clauses(self, clauses: Sequence[Clause], allowed: Collection[int] = ()) -> tuple[Sequence[Clause], set[int]]:
        """The clauses over numbers, and those of the allowed columns in which every clause now yields numbers."""
        return self._alternatives(clauses, allowed, frozenset(), frozenset()) if self._columns else (clauses, set())

    def row(self, table: str, terms: Sequence[Term]) -> tuple[Term, ...]:
        columns = self._columns.get(table, ())
        return tuple(self._code(term) if i in columns else term for i, term in enumerate(terms))

    def _alternatives(
        self, clauses: Sequence[Clause], allowed: Collection[int], reads: Set[Var], outer: Set[Var]
    ) -> tuple[list[Clause], set[int]]:
        """Encodes the branches of one rule, negation or aggregate.

        `reads` have their values from outside, and `outer` are those of them that have numbers there.
        """
        pairs = [(clause, {*outer, *self._coded_by(clause.body)}) for clause in clauses]
        columns = {i for i in allowed if all(clause.head[i] in coded for clause, coded in pairs)}
        rewritten = []
        for clause, coded in pairs:
            head = tuple(self._code(term) if i in columns else term for i, term in enumerate(clause.head))
            body = [self._literal(literal, coded) for literal in clause.body]
            as_text = (coded - outer) & {*reads, *variables_in(head), *variables_of(body)}
            body += [Atom(SYMBOLS, (_number_of(each), each), clause.span) for each in sorted(as_text)]
            rewritten.append(Clause(head, tuple(body), clause.span))
        return rewritten, columns

    def _coded_by(self, body: Body) -> set[Var]:
        atoms = (literal for literal in body if isinstance(literal, Atom))
        return set(variables_in(atom.args[i] for atom in atoms for i in self._columns.get(atom.relation, ())))

    def _literal(self, literal: Literal, coded: Set[Var]) -> Literal:
        match literal:
            case Atom():
                return literal._replace(args=self.row(literal.relation, literal.args))
            case Check(function="=" | "!=") if (own := set(variables_in(literal.args))) and own <= coded:
                return literal._replace(args=tuple(map(self._code, literal.args)))
            case Absent() | Aggregate():
                return self._nested(literal, literal.reads & coded)
        return literal

    def _nested(self, literal: Absent | Aggregate, outer: Set[Var]) -> Literal:
        outputs: tuple[Term, ...] = ()
        first = 0
        if isinstance(literal, Aggregate):
            # Only a count does not care what its term stands for.
            outputs, first = (literal.term, *literal.per), int(literal.function != "count")
        branches = [Clause(outputs, branch, literal.span) for branch in literal.branches]
        branches, _ = self._alternatives(branches, range(first, len(outputs)), literal.reads, outer)
        head, bodies = branches[0].head, tuple(branch.body for branch in branches)
        used = set(variables_in(head)).union(*map(variables_of, bodies))
        reads = frozenset(used & {*literal.reads, *map(_number_of, outer)})
        if isinstance(literal, Absent):
            return Absent(bodies, reads, literal.span)
        return literal._replace(term=head[0], per=tuple(variables_in(head[1:])), branches=bodies, reads=reads)

    def _code(self, term: Term) -> Term:
        return _number_of(term) if isinstance(term, Var) else float(self._codes.get(str(term), _UNKNOWN))


def _number_of(variable: Var) -> Var:
    return Var(f"#{variable.name}", variable.scope)
