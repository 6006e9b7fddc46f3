"""Commands that read the library."""

from skilllog import BadInput, Definition
from skilllog.render import columns, definition_lines, details_lines, proof_lines, report_lines, search_lines, summary

from ..reply import FAILED, Reply, hints_for
from .command import Command, Context, Kind

_EVERYDAY_PACKS = ("library", "edges", "contracts")


def why(context: Context, fact: str) -> Reply:
    proof = context.library.why(fact)
    hints = () if proof.holds else hints_for(context.library, fact)
    return Reply(lines=list(proof_lines(proof)), data=proof, warnings=hints)


def search(context: Context, text: str, k: int = 5, depth: int = 2, budget: int | None = None) -> Reply:
    result = context.library.search(text, k, depth, budget=budget)
    return Reply(lines=list(search_lines(result, context.width)), data=result, note=result.notice or "")


def show(context: Context, part: str, body: bool = False) -> Reply:
    details = context.library.show(part)
    return Reply(lines=list(details_lines(details, body=body, width=context.width)), data=details)


def check(context: Context, rule: list[str] | None = None) -> Reply:
    report = context.library.check(only=rule)
    lines = list(report_lines(report, context.library.roots[0]))
    return Reply(lines=lines, data=report, note=summary(report), status=FAILED * report.fails_on("error"))


def prominence(definition: Definition) -> int:
    """0 for the user's own, then the relations that most questions start from, then the rest of the packs'."""
    if definition.pack in _EVERYDAY_PACKS and definition.kind != "invariant":
        return 1 + _EVERYDAY_PACKS.index(definition.pack)
    return 1 + len(_EVERYDAY_PACKS) if definition.pack else 0


def _is_main(definition: Definition) -> bool:
    return not definition.hidden and not (definition.pack and definition.kind in ("invariant", "param"))


def list_relations(context: Context, word: str = "") -> Reply:
    everything = sorted(context.library.rules(), key=prominence)
    if word:
        found = [each for each in everything if word.lower() in f"all {each.kind} {each.name} {each.doc}".lower()]
    else:
        found = [each for each in everything if _is_main(each)]
    if not found:
        raise BadInput(f"no definition speaks of `{word}`")
    rows = [
        (f"{each.name}({', '.join(column.name for column in each.columns)})".removesuffix("()"), each.kind, each.doc)
        for each in found
    ]
    lines = list(columns(("name", "kind", "meaning"), rows, context.width))
    return Reply(
        lines=lines, data=found, note=f"{len(found)} of {len(everything)}" + "; `list all` has the rest" * (not word)
    )


def describe(context: Context, name: str) -> Reply:
    found = context.library.rules(name)
    return Reply(lines=[line for each in found for line in definition_lines(each)], data=found)


commands = [
    Command("why FACT", "Prove a fact, or show why it does not hold", why, verbatim=True),
    Command("search TEXT... [-k N] [--depth N] [--budget N]", "Find the skills for a task", search),
    Command("show PART [--body]", "One skill or other part, and what it is joined to", show, {"PART": Kind.PART}),
    Command("check [RULE...]", "The findings of all invariants, or of some", check, {"RULE": Kind.INVARIANT}),
    Command("list [WORD]", "The main relations; with a word, or `all`, every definition that has it", list_relations),
    Command("describe NAME", "One relation, invariant or param, with its rules", describe, {"NAME": Kind.NAME}),
]
