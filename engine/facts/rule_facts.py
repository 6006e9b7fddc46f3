"""Finds the files that the user's own rules read and get nothing from, so that no rule passes in silence."""

from contextlib import closing

from skilllog.dsl import Absent, Atom, Check, Clause, Compute, OneOf, Program, Value, atoms_of

from ..datalog import Evaluator, Facts
from ..repository import NO_SUCH_FILE
from ..repository.kinds import MARKDOWN_ENDINGS
from .inputs import SourcedRows
from .text_facts import SETTING_ENDINGS, SETTING_ROWS

_OF_MARKDOWN = ("heading", "code_block", "code_line", "link")
_ASPECTS = dict.fromkeys(SETTING_ROWS, "settings") | dict.fromkeys(("line", "file_size", *_OF_MARKDOWN), "text")
# These rest on a whole check, which this is a part of, or on a model.
_NOT_AT_HAND = ("finding", "unread_file", "similarity")


def unread_files(program: Program, facts: Facts) -> SourcedRows:
    """A file that a rule names must be there, unless the rule denies it or asks `on_disk`. Any file must parse."""

    def fault(file: Value, aspect: str) -> Value | None:
        return next((row[2] for row in facts.matching(program.bundled("file_fault"), (file, aspect, None))), None)

    aspects = {program.bundled(name).id: aspect for name, aspect in _ASPECTS.items()}
    on_disk, file_fault = program.bundled("on_disk").id, program.bundled("file_fault").id
    file_size = program.bundled("file_size").id
    of_markdown = {program.bundled(name).id: name for name in _OF_MARKDOWN}
    for clause in program.own_clauses:
        atoms = [(atom, around) for atom, around in atoms_of(clause.body) if atom.args]
        asked = {(atom.relation, atom.args[0]) for atom, _ in atoms}
        for atom, around in atoms:
            if atom.relation not in aspects:
                continue
            aspect, place = aspects[atom.relation], atom.span.location
            may_be_absent = (on_disk, atom.args[0]) in asked or isinstance(around, Absent)
            files = _named(clause, atom)
            if name := of_markdown.get(atom.relation):
                others = [each for each in files if not str(each).lower().endswith(MARKDOWN_ENDINGS)]
                files = [each for each in files if each not in others]
                why = f"`{name}` reads only Markdown ({', '.join(MARKDOWN_ENDINGS)}), and `line` reads any text"
                yield from (((each, why, place.file, float(place.line)), place) for each in others)
            if (file_fault, atom.args[0]) in asked:
                continue
            if not files and aspect == "settings":
                files = [each for each in _computed(program, facts, clause, atom) if not fault(each, "text")]
            for file in files:
                reason = fault(file, aspect)
                # A file that cannot be read has a size all the same.
                is_spared = may_be_absent if reason == NO_SUCH_FILE else atom.relation == file_size
                if reason and not is_spared:
                    yield (file, reason, place.file, float(place.line)), place


def _named(clause: Clause, atom: Atom) -> list[Value]:
    """The files that are written out for an atom: in it, after `=`, or in a list."""
    if isinstance(key := atom.args[0], str):
        return [key]
    for each in clause.body:
        if isinstance(each, Check) and each.function == "=" and each.args[0] == key and isinstance(each.args[1], str):
            return [each.args[1]]
        if isinstance(each, Compute) and each.target == key and isinstance(each.value, OneOf):
            return list(each.value.values)
    return []


def _computed(program: Program, facts: Facts, clause: Clause, atom: Atom) -> list[Value]:
    """The files with settings that the rest of a rule picks for an atom."""
    later = program.downstream(program.bundled(name).id for name in _NOT_AT_HAND)
    with closing(Evaluator(program, facts)) as evaluator, evaluator.question():
        keys = evaluator.keys_asked(clause, atom, later) or ()
    return [key for key in keys if str(key).lower().endswith(SETTING_ENDINGS)]
