"""Random programs, each as rule text and as Python that a naive evaluator runs. It shares no code with the engine."""

import operator
import random
import re
from collections.abc import Callable
from typing import NamedTuple

DOMAIN = range(5)
COMPARISONS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt}
OPERATIONS = {
    "({} + {})": operator.add,
    "({} - {})": operator.sub,
    "({} * {})": operator.mul,
    "({} / {})": lambda a, b: a / b if b else None,
    "least({}, {})": min,
    "abs({} - {})": lambda a, b: abs(a - b),
}
AGGREGATES = {
    "count": lambda values: len(set(values)),
    "sum": lambda values: sum_in_order(values),
    "mean": lambda values: sum_in_order(values) / len(values) if values else None,
    "min": lambda values: min(values, default=None),
    "max": lambda values: max(values, default=None),
}

# Calls on a text of digits and commas, each with its values.
PIECES = {
    'split({}, ",")': lambda text: text.split(","),
    'split({}, ",|0")': lambda text: re.split(",|0", text),
    'capture({}, "[1-3]")': lambda text: re.findall("[1-3]", text),
    'capture({}, ",([0-4])")': lambda text: re.findall(",([0-4])", text),
}


def sum_in_order(values):
    total = 0
    for value in sorted(values):
        total += value
    return total


class Piece(NamedTuple):
    """`run` takes the tables and a binding. A condition gives the bindings that extend it; a term gives a value."""

    text: str
    run: Callable


def constant(value):
    return Piece(str(value), lambda tables, binding: value)


def variable(name):
    return Piece(name, lambda tables, binding: binding[name])


def operation(form, left, right):
    def run(tables, binding):
        values = left.run(tables, binding), right.run(tables, binding)
        return None if None in values else OPERATIONS[form](*values)

    return Piece(form.format(left.text, right.text), run)


def atom(name, args):
    def run(tables, binding):
        for row in tables[name]:
            extended = dict(binding)
            pairs = zip(args, row, strict=True)
            if all((extended.setdefault(arg, value) if isinstance(arg, str) else arg) == value for arg, value in pairs):
                yield extended

    return Piece(f"{name}({', '.join('_' if str(arg)[0] == '_' else str(arg) for arg in args)})", run)


def check(text, holds):
    return Piece(text, lambda tables, binding: [binding] if holds(tables, binding) else [])


def assignment(name, term):
    def run(tables, binding):
        value = term.run(tables, binding)
        return [] if value is None else [binding | {name: value}]

    return Piece(f"{name} = {term.text}", run)


def either(left, right):
    return Piece(f"({left.text} or {right.text})", lambda *state: [*left.run(*state), *right.run(*state)])


class RandomProgram:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.arity, self.tables, self.lines, self.serial = {}, {}, [], 0
        for name, arity in [("e", 2), ("f", 2), ("u", 1), ("w", 3)]:
            self.declare("input", name, arity)
            self.state(name, self.random.choice([0, 3, 5, 7, 9, 9, 12]))
        for level in range(3):
            self.random.choice([self.group, self.group, self.group, self.closure, self.best])(f"p{level}")
        self.text = "\n".join(self.lines)

    def declare(self, kind, name, arity):
        self.arity[name], self.tables[name] = arity, set()
        if arity:
            self.lines.append(f"{kind} {name}({', '.join(f'c{i}: Number' for i in range(arity))}).")

    def state(self, name, count):
        rows = {tuple(self.random.choices(DOMAIN, k=self.arity[name])) for _ in range(count)}
        self.tables[name] |= rows
        self.lines += [f"{atom(name, row).text}." for row in sorted(rows)]

    def fresh(self, prefix="V"):
        self.serial += 1
        return f"{prefix}{self.serial}"

    def all_of(self, conditions):
        def run(tables, binding):
            bindings = [binding]
            for condition in conditions:
                bindings = [after for before in bindings for after in condition.run(tables, before)]
            return bindings

        return Piece(" and ".join(each.text for each in self.random.sample(conditions, len(conditions))), run)

    def atom(self, names, bound, may_bind=True):
        name, args = self.random.choice(names), []
        for _ in range(self.arity[name]):
            roll = self.random.random()
            if roll < 0.08:
                args.append(self.random.choice(DOMAIN))
            elif roll < 0.4 and bound:
                args.append(self.random.choice(bound))
            elif roll < 0.5 or not may_bind:
                args.append(self.fresh("_"))
            else:
                bound.append(self.fresh())
                args.append(bound[-1])
        return atom(name, args)

    def term(self, bound, depth=0):
        if depth and self.random.random() < 0.6:
            return operation(self.random.choice(list(OPERATIONS)), self.term(bound, depth - 1), self.term(bound))
        if bound and self.random.random() < 0.85:
            return variable(self.random.choice(bound))
        return constant(self.random.choice(DOMAIN))

    def comprehension(self, lower, outer, depth, width=1):
        """Its text, and a function that gives the terms' values once for each distinct binding."""
        bound = list(outer)
        conditions = [self.atom(lower, bound)]
        if self.random.random() < 0.4:
            conditions.append(self.test(lower, bound, depth - 1))
        if self.random.random() < 0.15:
            conditions.append(self.alias(bound))
        if self.random.random() < 0.25:
            conditions.append(self.random.choice([self.pieces, self.listed, self.choice])(lower, bound))
        body, terms = self.all_of(conditions), [self.term(bound[len(outer) :] or bound, 1) for _ in range(width)]

        def members(tables, binding):
            distinct = {frozenset(each.items()) for each in body.run(tables, binding)}
            rows = [tuple(term.run(tables, dict(each)) for term in terms) for each in distinct]
            return [row for row in rows if None not in row]

        return f"{', '.join(term.text for term in terms)} for {body.text}", members

    def alias(self, bound):
        """A new variable that only copies a value, or one of two."""
        name = self.fresh()
        one, other = (assignment(name, self.term(bound)) for _ in range(2))
        bound.append(name)
        return one if self.random.random() < 0.5 else either(one, other)

    def listed(self, lower, bound):
        """A new variable from a list, perhaps with an atom that may read it or give it too."""
        name, values = self.fresh(), self.random.sample(DOMAIN, self.random.choice([0, 1, 2, 3, 3, 4]))
        ranging = Piece(f"{name} in {values}", lambda tables, binding: [binding | {name: each} for each in values])
        bound.append(name)
        return self.all_of([ranging, self.atom(lower, bound)]) if self.random.random() < 0.5 else ranging

    def choice(self, lower, bound):
        """A new variable from the first arm that applies. An arm may have variables of its own."""
        arms, texts = [], []
        for _ in range(self.random.choice([1, 2])):
            inner = list(bound)
            condition = self.atom(lower, inner) if self.random.random() < 0.6 else self.test(lower, inner, 0)
            arms.append((self.term(inner), condition))
            texts.append(f"{arms[-1][0].text} if {condition.text}")
        if self.random.random() < 0.7:
            arms.append((self.term(bound), check("", lambda *state: True)))
            texts.append(arms[-1][0].text)
        name = self.fresh()

        def run(tables, binding):
            found = ({value.run(tables, each) for each in condition.run(tables, binding)} for value, condition in arms)
            return [binding | {name: each} for each in next(filter(None, found), ())]

        bound.append(name)
        return Piece(f"{name} = first({', '.join(texts)})", run)

    def pieces(self, lower, bound):
        """A new variable that ranges over the pieces of a text, perhaps with an atom that may look them up."""
        form, parts = self.random.choice(list(PIECES)), [self.term(bound) for _ in range(3)]
        joined = ', ",", '.join(f'"{{{p.text}}}"' if p.text[0] == "V" else f"text({p.text})" for p in parts)
        piece, name = self.fresh(), self.fresh()

        def run(tables, binding):
            text = ",".join(str(int(part.run(tables, binding))) for part in parts)
            return [binding | {piece: each, name: int(each)} for each in set(PIECES[form](text)) if each]

        ranging = Piece(f"{piece} = {form.format(f'concat({joined})')} and {name} = number({piece})", run)
        bound.append(name)
        return self.all_of([ranging, self.atom(lower, bound)]) if self.random.random() < 0.5 else ranging

    def aggregate(self, lower, bound, depth):
        name, (text, members) = self.random.choice(list(AGGREGATES)), self.comprehension(lower, bound, depth)
        return Piece(f"{name}({text})", lambda *state: AGGREGATES[name]([row[0] for row in members(*state)]))

    def test(self, lower, bound, depth):
        """A condition that binds nothing."""
        kinds = ["compare", "in", "not", *(["or", "not all", "aggregate", "sets"] if depth > 0 else [])]
        kind = self.random.choice(kinds)
        if kind == "in":
            (value, *items), word = (self.term(bound) for _ in range(4)), self.random.choice(["in", "not in"])
            text = f"{value.text} {word} [{', '.join(item.text for item in items)}]"
            return check(text, lambda *s: (value.run(*s) in [item.run(*s) for item in items]) == (word == "in"))
        if kind == "or":
            return either(self.test(lower, bound, depth - 1), self.test(lower, bound, 0))
        if kind in ("not", "not all"):
            inner = list(bound)
            denied = self.atom(lower, inner, may_bind=kind == "not all")
            if kind == "not all":
                denied = self.all_of([denied, self.test(lower, inner, depth - 1)])
            return check(f"not ({denied.text})", lambda *state: not list(denied.run(*state)))
        if kind == "sets":
            sign, width = self.random.choice(["=", "!=", "subset"]), self.random.choice([1, 1, 2])
            (left, small), (right, large) = (self.comprehension(lower, bound, depth, width) for _ in range(2))
            compare = COMPARISONS.get(sign, operator.le)
            return check(f"{{{left}}} {sign} {{{right}}}", lambda *s: compare(set(small(*s)), set(large(*s))))
        sign = self.random.choice(list(COMPARISONS))
        sides = self.aggregate(lower, bound, depth) if kind == "aggregate" else self.term(bound, 2), self.term(bound)

        def holds(*state):
            values = [side.run(*state) for side in sides]
            return None not in values and COMPARISONS[sign](*values)

        return check(f"{sides[0].text} {sign} {sides[1].text}", holds)

    def rule(self, name, lower, own):
        bound = []
        conditions = [self.atom(lower + own * 3, bound) for _ in range(self.random.choice([1, 1, 2, 2, 3]))]
        if self.random.random() < 0.3:
            value = self.aggregate(lower, bound, 1) if self.random.random() < 0.5 else self.term(bound, 2)
            # Recursion ends because new values are whole and few.
            small = Piece(
                f"least(floor(abs({value.text})), 6)",
                lambda *state: None if (number := value.run(*state)) is None else min(int(abs(number)), 6),
            )
            bound.append(self.fresh())
            conditions.append(assignment(bound[-1], small))
        if self.random.random() < 0.2:
            conditions.append(self.alias(bound))
        if self.random.random() < 0.4:
            conditions.append(self.random.choice([self.pieces, self.listed, self.choice])(lower, bound))
        conditions += [self.test(lower, bound, 2) for _ in range(self.random.choice([0, 0, 1, 1, 2]))]
        return name, [self.term(bound) for _ in range(self.arity[name])], self.all_of(conditions)

    def group(self, prefix):
        lower, own = list(self.arity), [f"{prefix}{letter}" for letter in "ab"[: self.random.choice([1, 1, 2])]]
        for name in own:
            self.declare("relation", name, self.random.choice([0, 1, 1, 2, 2, 2, 3]))
            self.state(name, self.random.choice([0, 0, 2]))
        self.settle([self.rule(name, lower, reads) for name in own for reads in ([], own, own)])

    def closure(self, name):
        link = self.random.choice([each for each, arity in self.arity.items() if arity == 2])
        self.declare("relation", name, 2)
        first, second = self.random.choice([(name, link), (link, name), (name, name)])
        step = self.all_of([atom(first, "AB"), atom(second, "BC")])
        head = [variable("A"), variable("C")]
        self.settle([(name, head, atom(link, "AC")), (name, head, step)])

    def best(self, name):
        """Cheapest or widest paths: better premises never give a worse result, so the order of work cannot matter."""
        keep, form = self.random.choice([(min, "({} + {})"), (max, "least({}, {})")])
        self.arity[name], self.tables[name] = 3, set()
        self.lines.append(f"relation {name}(start: Number, end: Number, value: {keep.__name__} Number).")
        step = self.all_of([atom(name, "ABX"), atom(self.random.choice(["w", name]), "BCY")])
        ends, value = [variable("A"), variable("C")], operation(form, variable("X"), variable("Y"))
        self.settle([(name, [*ends, variable("X")], atom("w", "ACX")), (name, [*ends, value], step)], keep)

    def settle(self, rules, keep=None):
        """Writes the rules, and runs all of them over all rows until nothing changes."""
        self.lines += [f"{name}({', '.join(t.text for t in head)}) if {body.text}." for name, head, body in rules]
        before = None
        while before != self.tables:
            before = dict(self.tables)
            for name, head, body in rules:
                rows = self.tables[name] | {tuple(t.run(before, each) for t in head) for each in body.run(before, {})}
                if keep:
                    rows = {keep(other for other in rows if other[:-1] == row[:-1]) for row in rows}
                self.tables[name] = rows
