"""An edit's verdict: what it does, or the proof of what it would break."""

from collections.abc import Iterator

from rich.text import Text

from skilllog.operations import Proposal

from .log import entry_lines
from .proofs import proof_lines
from .skills import edge_line
from .text import heading, line

_MAX_ENTRIES = 20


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
    if proposal.edges:
        yield from heading("Edges of the pair")
        yield from (edge_line(edge, "  ") for edge in proposal.edges)
    if earlier := [entry for entry in proposal.history if entry not in entries][-_MAX_ENTRIES:]:
        yield from heading("History")
        yield from (each for entry in earlier for each in entry_lines(entry, "  "))
