"""Writes a query that has answers as an invariant, with a test made from the library's own facts."""

import re
from collections import Counter
from collections.abc import Sequence

from skilllog import dsl
from skilllog.dsl import BadInput, Source, Var, as_literal

from .. import datalog
from ..workspace.session import Session

_MAX_ARGUMENT_LENGTH = 200
_MAX_LINE_LENGTH = 100
_MAX_TRIED = 3
_MAX_ROWS_READ = 10_000


def invariant_text(session: Session, written: str, name: str, severity: str, message: str | None) -> str:
    """The invariant and its test, formatted. The test has passed."""
    if not re.fullmatch("[a-z][a-z0-9_]*", name):
        raise BadInput(f"`{name}` cannot name an invariant; use lower-case letters, digits and `_`, as in no_orphans")
    if taken := [
        each for each in session.rules.compiled.relations_named(name, None) if not (each.hidden and each.pack)
    ]:
        raise BadInput(f"`{name}` is defined at {taken[0].span.location}; choose another name")
    query = session.rules.compiled.query(written)
    with session.current():
        if not (rows := session.evaluator.select(dsl.possible(query.rules), _MAX_ROWS_READ)):
            raise BadInput("the query has no answer to make a test from; type the invariant, and `save` it")
        hits, misses = datalog.examples_of(session.evaluator, query)
    lines, place = _place(query, session.program)
    head, shown = _variables(query, rows, lines)
    # A variable that stands only once would draw a warning.
    unread = {each for each in lines if each not in place and re.findall(r"\w+", query.span.text).count(each) == 1}
    shown = [each for each in shown if each not in unread]
    listed = ", ".join(f"{{{each}}}" for each in shown if each not in place or set(shown) <= set(place))
    message = message or f"{name.replace('_', ' ')}: {listed}".removesuffix(": ")
    invariant = (
        f"invariant {name}({', '.join(head)})\n{severity} if {_body(query, unread)}\nmessage {as_literal(message)}"
    )
    invariant += f"\nat {', '.join(place)}.\n" if place else ".\n"

    def passing_test(title: str, verb: str, examples: Sequence[datalog.Example]) -> str:
        for values, facts in examples[:_MAX_TRIED]:
            stated = (_fact(session.program.relations[id_].name, row) for id_, row in facts)
            lines = [*stated, f"{verb} {_fact(name, [values[Var(each)] for each in head])}"]
            test = "\n".join([f'\ntest "{name} {title}" {{', *lines, "}\n"])
            if _passes(session, name, invariant, test):
                return test
        return ""

    if not (test := passing_test("finds a violation", "expect", hits)):
        raise BadInput("no short test can be made from this query's answers; type the invariant, and `save` it")
    return dsl.format_rules(Source(name, invariant + test + passing_test("allows a near miss", "expect not", misses)))


def _place(query: dsl.Query, program: dsl.Program) -> tuple[set[str], list[str]]:
    """The variables that hold lines' numbers, and those that give a finding its file and line. Columns' names tell."""
    lines = {"Line"} & set(query.columns)
    place = ["File", *lines] if "File" in query.columns else []
    for atom, _ in (each for rule in query.rules for each in dsl.atoms_of(rule.clause.body)):
        columns = program.relations[atom.relation].columns if atom.relation in program.relations else ()
        pairs = zip(columns, atom.args, strict=False)
        given = {column.name: arg.name for column, arg in pairs if isinstance(arg, Var) and arg.name in query.columns}
        # A relation of lines, such as `code_line`, calls it `number`.
        if number := given.get("number" if atom.relation.endswith("line") else "line"):
            lines.add(number)
            place = [given["file"], number] if "file" in given and len(place) < 2 else place
    return lines, place


def _variables(query: dsl.Query, rows: Sequence[dsl.Row], lines: set[str]) -> tuple[list[str], list[str]]:
    """The variables that identify a violation, and those that its message shows.

    A baseline must survive an edit elsewhere. So a line's number never identifies, and its text does instead. A count
    or another long text identifies only where it must tell rows apart.
    """
    atoms = [each for rule in query.rules for each in rule.clause.body if isinstance(each, dsl.Atom)]
    stated = {arg.name for atom in atoms for arg in atom.args if isinstance(arg, Var)}
    values = dict(zip(query.columns, zip(*rows, strict=True), strict=True))
    prose = {name for name in query.columns if any(_is_prose(value) for value in values[name])}
    counts = {
        name for name in query.columns if name not in stated and not any(isinstance(v, str) for v in values[name])
    }
    uses = Counter(re.findall(r"\w+", query.span.text))  # one that stands only once would draw a warning
    head = [name for name in query.columns if name not in counts and (name not in prose or uses[name] == 1 or lines)]
    apart = {*head, *lines}
    if len(rows) > len({tuple(values[name][number] for name in apart) for number in range(len(rows))}):
        head = list(query.columns)
    head = [name for name in head if name not in lines]
    return head, [name for name in query.columns if name not in prose] or head


def _is_prose(value: dsl.Value) -> bool:
    return isinstance(value, str) and (len(value) > _MAX_ARGUMENT_LENGTH or value.count(" ") > 2)


def _body(query: dsl.Query, unread: set[str]) -> str:
    """The conditions on one line or, where that is long, with a line for each."""
    text = re.sub(r"\w+", lambda word: "_" if word[0] in unread else word[0], dsl.one_line(query.span.text))
    if len(text) <= _MAX_LINE_LENGTH:
        return text
    return re.sub(r'("(?:\\.|[^"\\])*")| (and|or) ', lambda found: found[1] or f"\n{found[2]} ", text)


def _fact(name: str, row: Sequence[dsl.Value]) -> str:
    return f"{name}({', '.join(map(as_literal, row))})."


def _passes(session: Session, name: str, invariant: str, test: str) -> bool:
    """Whether the invariant passes the test. Raises where the invariant itself does not compile."""
    source = Source(name, invariant + test)
    rules = session.with_rules([source]).rules.compiled
    try:
        tests = (each for each in rules.tests if each.span.source is source)
        return datalog.run_test(rules, next(tests), ["memory"], session.options.limits).passed
    except dsl.RuleError:  # such as a fact stated for another invariant
        return False
