"""Rules: the catalogue of definitions, proofs as indented trees, and the results of tests."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from rich.text import Text

from skilllog.dsl import as_literal, plural
from skilllog.engine.datalog import Coverage, Step, TestResult
from skilllog.operations import Definition

from .text import line, paragraph

_MARK_STYLES = {True: "green", False: "bold red", None: "dim"}
# The packs that a first rule needs.
_FIRST_PACKS = ("library", "parts", "edges", "prose", "text", "contracts", "slots", "effects", "entities", "changes")


def step_label(step: Step, indent: str = "") -> Text:
    remark = f"  [{step.remark}]" if step.remark else ""
    if step.kind == "quote":
        return line(indent, (f"{step.mark} ", "dim"), (step.text, "italic"))
    return line(indent, (step.mark, _MARK_STYLES[step.holds]), " ", step.text, (remark, "dim"))


def proof_lines(proof: Step, indent: str = "") -> Iterator[Text]:
    for depth, step in proof.outline():
        yield step_label(step, indent + "  " * depth)


def in_reading_order(definitions: Iterable[Definition]) -> list[Definition]:
    """The definitions with those first that a learner needs first. The other files keep their order."""
    places = {pack: place for place, pack in enumerate(_FIRST_PACKS)}
    return sorted(definitions, key=lambda each: places.get(each.pack or "", len(places)))


def catalogue_lines(definitions: Sequence[Definition]) -> Iterator[Text]:
    for number, (file, group) in enumerate(groupby(in_reading_order(definitions), lambda each: each.file)):
        if number:
            yield line()
        yield line((file, "bold underline"))
        for definition in group:
            yield from _summary(definition)


def definition_lines(definition: Definition) -> Iterator[Text]:
    yield line((f"{definition.file}:{definition.line}", "dim"))
    yield from _summary(definition)
    for rule in definition.rules:
        yield from paragraph(rule, indent="  ")


def test_lines(results: Sequence[TestResult], coverage: Coverage | None = None) -> Iterator[Text]:
    for result in results:
        verdict = ("ok    ", "green") if result.passed else ("FAILED", "bold red")
        yield line(verdict, f" {result.name}  ", (f"{result.file}:{result.line}", "dim"))
        # Where the back ends fail alike, once is enough.
        for failure in {(each.line, each.message): each for each in result.failures}.values():
            engines = [str(each.engine) for each in result.failures if each.message == failure.message]
            yield from paragraph(f"{failure.file}:{failure.line}: {failure.message} ({', '.join(engines)})", "", "    ")
            if failure.why:
                yield from proof_lines(failure.why, "      ")
    for rule in coverage.unfired if coverage else ():
        branch = f" where {rule.branch}" if rule.branch else ""
        yield line(("never fired", "yellow"), f" {rule.name}{branch}  ", (f"{rule.file}:{rule.line}", "dim"))


def test_summary(results: Sequence[TestResult], coverage: Coverage | None = None) -> str:
    fired = (
        f"; {coverage.rules - len(coverage.unfired):,} of {plural(coverage.rules, 'rule')} fired" if coverage else ""
    )
    return f"{plural(len(results), 'test')}, {sum(not each.passed for each in results):,} failed{fired}"


def _summary(definition: Definition) -> Iterator[Text]:
    value = "" if definition.value is None else f" = {as_literal(definition.value)}"
    severity = f"  {definition.severity or 'off'}" if definition.kind == "invariant" else ""
    yield line((f"  {definition.kind} ", "dim"), (definition.signature, "cyan"), value, (severity, "yellow"))
    if definition.doc:
        yield line("      ", definition.doc)
