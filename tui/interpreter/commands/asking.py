"""Commands that read the library."""

from skilllog import BadInput

from ...render import (
    columns,
    definition_lines,
    proof_lines,
    report_lines,
    search_lines,
    skill_lines,
    summary,
)
from ..reply import FAILED, Reply
from .command import Command, Context, Kind


def why(context: Context, fact: str) -> Reply:
    proof = context.library.why(fact)
    return Reply(lines=list(proof_lines(proof)), data=proof)


def search(context: Context, text: str, k: int = 5, depth: int = 2) -> Reply:
    library = context.library
    result = library.search(text, k, depth)
    lines = list(search_lines(result, library.skills, context.width))
    return Reply(lines=lines, data=result, note=library.model_notice or "")


def show(context: Context, skill: str, body: bool = False) -> Reply:
    details = context.library.show(skill)
    return Reply(lines=list(skill_lines(details, body=body)), data=details)


def check(context: Context, rule: str = "") -> Reply:
    report = context.library.check(only=rule.split() or None)
    lines = list(report_lines(report, context.library.roots[0]))
    return Reply(lines=lines, data=report, note=summary(report), status=FAILED * report.fails_on("error"))


def list_relations(context: Context, word: str = "") -> Reply:
    found = [each for each in context.library.rules() if word.lower() in f"{each.kind} {each.name} {each.doc}".lower()]
    if not found:
        raise BadInput(f"no definition speaks of `{word}`")
    found.sort(key=lambda each: (bool(each.pack), each.kind == "invariant", each.kind == "param", each.name))
    rows = [
        (f"{each.name}({', '.join(column.name for column in each.columns)})".removesuffix("()"), each.kind, each.doc)
        for each in found
    ]
    lines = list(columns(("name", "kind", "meaning"), rows, context.width))
    return Reply(lines=lines, data=found, note="`describe NAME` shows one with its rules")


def describe(context: Context, name: str) -> Reply:
    found = context.library.rules(name)
    return Reply(lines=[line for each in found for line in definition_lines(each)], data=found)


commands = [
    Command("why FACT", "Prove a fact, or show why it does not hold", why, verbatim=True),
    Command("search TEXT... [-k N] [--depth N]", "Find the skills for a task", search),
    Command("show SKILL [--body]", "One skill, with its contract, edges and history", show, {"SKILL": Kind.SKILL}),
    Command("check [RULE...]", "The findings of all invariants, or of some", check, {"RULE": Kind.INVARIANT}),
    Command("list [WORD]", "The relations, invariants and params", list_relations),
    Command("describe NAME", "One of them, with its rules", describe, {"NAME": Kind.NAME}),
]
