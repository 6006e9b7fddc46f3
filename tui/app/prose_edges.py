"""Accepts, rejects or declares an edge that is read from prose."""

from typing import Any

from textual.app import App

from skilllog import Refused
from skilllog.engine.refactoring import Adoption
from skilllog.engine.views import MapEdge
from skilllog.operations import Proposal

from .dialogs.choices import ConfirmDialog
from .state import State


def accept_or_reject(state: State, edge: MapEdge, *, accept: bool) -> None:
    """Logs the edge as added or as removed. The log keeps either, and can roll it back."""
    action, verdict = ("add", "accepted") if accept else ("remove", "rejected")

    def edit() -> Proposal:
        reason = f"{verdict} as read from {edge.origin}"
        try:
            return state.library.edit_edge(action, edge.source, edge.type, edge.target, reason=reason)
        except Refused as refusal:
            return refusal.proposal

    def done(proposal: Proposal) -> None:
        if proposal.accepted:
            state.jobs.notify(f"{verdict.capitalize()}, as entry {proposal.entries[-1].number}. 5, then r undoes it.")
            state.refresh()
        else:
            state.jobs.notify(f"Refused: {Refused(proposal)}", "error")

    state.jobs.start(f"Logging {edge.source} {edge.type} {edge.target}", edit, done)


def declare_edge(app: App[Any], state: State, edge: MapEdge) -> None:
    """Writes the edge into its source's front matter, once the user agrees."""

    def adopt() -> Adoption:
        return state.library.adopt(edges=[(edge.source, edge.type, edge.target)], write=True)

    def done(adoption: Adoption) -> None:
        if adoption.written:
            state.reload()
        else:
            reasons = "; ".join(each.message or "" for each in (*adoption.refused, *adoption.skipped))
            state.jobs.notify(f"Not declared: {reasons or 'a file has it already'}", "warning")

    dialog = ConfirmDialog("Declare the edge", f"Write `{edge.type}: {edge.target}` in the file of {edge.source}?")
    app.push_screen(dialog, lambda agreed: state.jobs.start("Declaring", adopt, done) if agreed else None)
