"""What the rules have concluded, as plain tables. Planning reads these, and asks the rules nothing more."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from skilllog.dsl import BadInput, Row, Value

from .terms import grouped

# Rows by their first column, and without it. The rules declare each column's type, so a reader may rely on it.
Table = Mapping[Any, list[tuple[Any, ...]]]

# The relations that no request changes, by what they are about.
_RELATIONS = {
    "slots": "step_input step_output optional_input inferred_output input_default input_value input_choice credential",
    "state": "parameter default_value precondition adds removes",
    "types": "serves_as taken_type identifier_type literal_type takes_literal extension_type wiring_preference",
    "order": "prerequisite wanted_before conflicts_with stands_in_for made_file guessed_step caveat",
    "prices": "step_price helper_factor converts",
    "checks": "real_validator checks_type needs_check failure_mode",
    "safety": "effect unusable not_a_helper goal_may_ask_for audited exacting acts_on_its_input",
    "tools": "tool operation_of source_name resource name_filter word_weight",
    "verbs": "effect_verb verb_family setting_verb question_word",
    "values": "slot_cue content_word query_word number_word naming_word original_word own_word",
    "words": "related_word idle_word generic_word filler_word joining_word scope_word container_word exception_word",
}
LIBRARY_RELATIONS = frozenset(name for names in _RELATIONS.values() for name in names.split())


@dataclass(frozen=True)
class Rulebook:
    params: Mapping[str, Value]
    tables: Mapping[str, Table] = field(default_factory=dict)

    def with_rows(self, relations: Mapping[str, Iterable[Row]]) -> "Rulebook":
        tables = {name: grouped((row[0], row[1:]) for row in sorted(rows)) for name, rows in relations.items()}
        return Rulebook(self.params, {**self.tables, **tables})

    def __getitem__(self, relation: str) -> Table:
        return self.tables[relation]

    def all(self, relation: str) -> Iterator[tuple[Any, ...]]:
        return ((key, *row) for key, rows in self[relation].items() for row in rows)

    def rows(self, relation: str, key: Value) -> list[tuple[Any, ...]]:
        return self[relation].get(key, [])

    def texts(self, relation: str, key: Value) -> list[str]:
        """The second column of each row that starts with the key."""
        return [row[0] for row in self.rows(relation, key)]

    def amount(self, relation: str, key: Value, default: float) -> float:
        """The same for a column of numbers, of which the highest counts."""
        return float(max(self.rows(relation, key), default=[default])[0])

    def number(self, param: str) -> float:
        value = self.params[param]
        if isinstance(value, str) or value < 0:
            raise BadInput(f"the param {param} must be a number, 0 or more")
        return value
