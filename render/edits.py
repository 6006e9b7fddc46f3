"""The log's entries, an edit's verdict with the proof of what it would break, and the questions of `review`."""

from collections.abc import Callable, Iterable, Iterator

from rich.text import Text

from skilllog.engine.edits import Proposal, Question, RefusedEntry, ShownEdge
from skilllog.engine.log import LogEntry

from .rules import proof_lines
from .text import line, section_lines

_MAX_ENTRIES = 20
_ASKED = {"edge": ("How does", "relate to"), "file": ("What does", "do with"), "reference": ("What does", "mean by")}


def entry_lines(entry: LogEntry, indent: str = "") -> Iterator[Text]:
    context = "".join(f"  {key} {value}" for key, value in (("task", entry.task), ("by", entry.actor)) if value)
    yield line(indent, (f"{entry.number}  ", "yellow"), entry.summary, (f"  {entry.time}{context}", "dim"))
    if entry.reason:
        yield line(f"{indent}    ", entry.reason)
    if entry.action == "run" and (request := entry.details.get("request")):
        yield line(f"{indent}    ", ("for ", "dim"), request)


def refused_lines(refused: RefusedEntry) -> Iterator[Text]:
    entry, rollback = refused.entry, refused.rollback
    kept = f"  [log entry {entry.number}, rolled back by {rollback.number}]"
    yield line(("refused", "bold red"), f": {entry.summary}", (kept, "dim"))
    yield from (line("  ", each.message, (f" [{each.rule}]", "dim")) for each in refused.violations)


def log_lines(entries: Iterable[LogEntry], indent: str = "") -> Iterator[Text]:
    for entry in entries:
        yield from entry_lines(entry, indent)


def edge_line(edge: ShownEdge, indent: str = "") -> Text:
    style = "red" if edge.type == "conflicts_with" else "cyan"
    return line(indent, edge.source, (f" {edge.type} ", style), edge.target, (f"  [{edge.origin}]", "dim"))


def proposal_lines(proposal: Proposal, *, dry_run: bool = False) -> Iterator[Text]:
    entries = proposal.entries
    if proposal.accepted:
        verdict = ("would be accepted" if dry_run else "accepted", "bold green")
    else:
        verdict = ("would be refused" if dry_run else "refused", "bold red")
    is_logged = proposal.accepted and not dry_run
    for entry in entries[:_MAX_ENTRIES]:
        yield line(verdict, f": {entry.summary}", (f"  [log entry {entry.number}]" if is_logged else "", "dim"))
    if more := len(entries[_MAX_ENTRIES:]):
        yield line(verdict, f": {more:,} more")
    if proposal.note and proposal.accepted:
        yield line("  ", (proposal.note, "yellow"))
    proved = set()
    for breach in proposal.violations:
        yield line("  ", breach.message, (f" [{breach.rule}]", "dim"))
        if breach.rule not in proved:  # one rule's proofs are much alike
            proved.add(breach.rule)
            yield from proof_lines(breach.proof, "    ")
    earlier = [entry for entry in proposal.history if entry not in entries][-_MAX_ENTRIES:]
    edges = (edge_line(edge, "  ") for edge in proposal.edges)
    yield from section_lines({"Edges of the pair": edges, "History": log_lines(earlier, "  ")})


def question_title(question: Question, name_of: Callable[[str], str] = str) -> Text:
    opening, verb = _ASKED[question.kind]
    return line(f"{opening} ", (name_of(question.source), "cyan"), f" {verb} ", (name_of(question.target), "bold"), "?")


def question_lines(questions: Iterable[Question]) -> Iterator[Text]:
    for number, each in enumerate(questions):
        if number:
            yield line()
        yield line((f"{each.id}  ", "dim")) + question_title(each)
        yield from (line("  ") + quoted for quoted in evidence_lines(each))
        others = ", ".join(choice for choice in each.choices if choice != each.reading)
        yield line("  ", (each.reading, "green"), (f" ({each.confidence:.0%}), or {others}", "dim"))


def evidence_lines(question: Question) -> Iterator[Text]:
    for quote in question.evidence:
        yield line((f"{quote.file}:{quote.line}", "dim"), (f"  under: {quote.under}" if quote.under else "", "dim"))
        yield line("  ", quote.text)
