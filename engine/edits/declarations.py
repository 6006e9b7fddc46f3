"""The gate for edges that would be written into front matter, and not into the log."""

from collections.abc import Sequence

from ..datalog import Change
from ..repository import Edge
from ..workspace.session import Session
from .entries import Evidence, edge_entry
from .gate import Breach, breaches_outside, preview_changes


def breaches_if_declared(session: Session, edges: Sequence[Edge], most: int) -> list[Breach]:
    """The new violations of error invariants, if files declared these edges. Those about the last edge come first."""
    store, bundled = session.store, session.program.bundled
    new = [edge for edge in edges if not store.history.is_present(edge)]
    added = {"declared_edge": edges, "stated_edge": new}
    changes = {
        bundled(name).id: Change({tuple(edge): "to be declared" for edge in rows})
        for name, rows in added.items()
        if rows
    }
    if breaches := preview_changes(session, changes, [edges[-1][::2]], most).breaches:
        return breaches
    return breaches_outside(session, store.numbered([edge_entry(store, "add", each, Evidence()) for each in new]), most)
