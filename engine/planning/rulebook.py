"""The rules' conclusions for the planner. Each is asked for once, and kept until an input that it rests on changes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from skilllog.dsl import BadInput, Pattern, Row, Value

from ..datalog import Change, Lookup
from ..workspace import Session

# Rows of inputs that hold for one request, by the relation's name.
AssumedFacts = Mapping[str, Iterable[Row]]

# Beyond this, the evaluator derives a whole relation sooner than look-ups do.
_MAX_SKILLS_FOR_LOOKUP = 5000


class Rulebook:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._tables: dict[str, dict[Value, list[Row]]] = {}
        # The rows of a relation for the keys that were asked for, where it has not been read whole.
        self._keyed: dict[str, dict[Value, list[Row]]] = defaultdict(dict)
        # The relations that proved too much work to look up by key.
        self._deep: set[str] = set()
        self._seen: Counter[str] = session.store.revisions.copy()

    def refresh(self) -> set[str]:
        """Drops the relations that the log has made stale, and gives their names."""
        program, revisions = self._session.program, self._session.store.revisions
        changed, self._seen = revisions - self._seen, revisions.copy()
        stale = {program.relations[id_].name for id_ in program.downstream(changed)} if changed else set()
        for name in stale:
            self._tables.pop(name, None)
            self._keyed.pop(name, None)
        return stale

    def number(self, param: str) -> float:
        value = self._session.program.params[param].value
        if isinstance(value, str) or value < 0:
            raise BadInput(f"the param {param} must be a number, 0 or more")
        return value

    def table(self, name: str) -> Mapping[Value, list[Row]]:
        """All the rows in order, by their first column and without it."""
        if name not in self._tables:
            table = defaultdict(list)
            for row in self._all_rows(name):
                table[row[0]].append(row[1:])
            self._tables[name] = dict(table)
        return self._tables[name]

    def about(self, name: str, key: Value) -> list[Row]:
        """The rest of each row that starts with the key. A relation that cannot be looked into is read whole, once."""
        if key in self._keyed[name]:
            return self._keyed[name][key]
        if name not in self._tables and name not in self._deep:
            relation = self._session.program.bundled(name)
            pattern = (key, *[None] * (relation.arity - 1))
            rows = self._session.ask(
                lambda source: source.rows(relation, pattern) if isinstance(source, Lookup) else None
            )
            if rows is not None:
                return self._keyed[name].setdefault(key, [row[1:] for row in rows])
            self._deep.add(name)
        return self.table(name).get(key, [])

    def _all_rows(self, name: str) -> Collection[Row]:
        session, relation = self._session, self._session.program.bundled(name)
        is_large = relation.clauses and len(session.graph.skills) > _MAX_SKILLS_FOR_LOOKUP
        return session.evaluator.rows(relation) if is_large or name in self._deep else session.rows(name)

    def texts(self, name: str, key: Value) -> list[str]:
        return [str(row[0]) for row in self.about(name, key)]

    def supposing(self, facts: AssumedFacts, questions: Sequence[tuple[str, Pattern]]) -> list[Collection[Row]]:
        """The rows that fit each pattern, if these facts held too. An empty pattern asks for all."""
        bundled = self._session.program.bundled
        changes = {bundled(name).id: Change(dict.fromkeys(rows, "the request")) for name, rows in facts.items()}
        return self._session.ask(
            lambda source: [source.rows(bundled(name), pattern) for name, pattern in questions], changes
        )
