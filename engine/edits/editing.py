"""A user's edits of single edges, and rollbacks. From a subfolder, only the session of the whole log is opened."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from skilllog.dsl import BadInput, as_literal, did_you_mean, plural

from ..graph import History
from ..log import EDGE_ACTIONS, LogEntry
from ..repository import Edge
from ..workspace.session import Session
from .edges import declared_at, edges_of, holds
from .entries import Evidence, edge_entry, edge_type, one_of
from .gate import Proposal, Refused, propose


def edit_edge(
    session: Session, action: str, edge: Edge, to: str | None, evidence: Evidence, *, dry_run: bool = False
) -> Proposal:
    """Logs one edit of an edge, or with `dry_run` only judges it."""
    notes = []
    with session.judges()[-1].current() as session:

        def build() -> list[LogEntry]:
            entry = edit_entry(session, action, edge, to, evidence)
            notes.append(_note(session, entry))
            return [entry]

        proposal, history = propose(session, build, dry_run=dry_run), session.store.history
        pair = history.skills_of(proposal.entries[0])
        holding, overridden = edges_of(session, *pair)
        proposal = replace(proposal, history=history.about(*pair), edges=holding + overridden, note=notes[-1])
        return _told(session, proposal, dry_run)


def edit_entry(session: Session, action: str, edge: Edge, to: str | None, evidence: Evidence) -> LogEntry:
    """Validates an edit and builds its entry."""
    action, type_, history = one_of(action, EDGE_ACTIONS, "action"), edge_type(edge.type), session.store.history
    if (action == "retype") != (to is not None):
        raise BadInput("`retype` needs the new type, as `to`" if to is None else "only `retype` takes a type `to`")
    to = to and edge_type(to)
    if to == type_ or to == "":
        raise BadInput(f"the edge is {type_} already; name another type")
    edge = Edge(edge.source, type_, edge.target)
    if not (action == "remove" and history.is_present(edge)):  # the log may hold an edge to a skill that is gone
        source, target = (session.graph.find_below(end, list(session.project.scope)).id for end in edge[::2])
        edge = Edge(source, type_, target)
    # Removing an edge again is one more observation against it, and removing one that is read rejects the reading.
    was_removed = action == "remove" and any(history.observations(edge))
    is_known = action == "add" or history.is_present(edge) or was_removed or holds(session, edge)
    if not is_known and not session.rows("prose_only_edge", *edge):
        pair = edges_of(session, edge.source, edge.target)[0]
        others = " and ".join(f"{each.source} {each.type} {each.target}" for each in pair)
        raise BadInput(f"there is no edge {edge}" + (others and f"; there is {others}"))
    return edge_entry(session.store, action, edge, evidence, to=to)


def rollback(
    session: Session, evidence: Evidence, steps: int | None, task: str | None, entry: int | None, *, dry_run: bool
) -> Proposal:
    """Logs rollbacks, newest first. Steps and tasks count standing edits; only `entry` undoes a run or a rollback."""
    if sum(choice is not None for choice in (steps, task, entry)) > 1:
        raise BadInput("roll back by steps, by task or by entry, not by several")
    with session.judges()[-1].current() as session:
        history, undone = session.store.history, list[LogEntry]()

        def build() -> list[LogEntry]:
            undone[:] = _edits(history, steps, task) if entry is None else [_undoable(history, entry)]
            return [evidence.entry("rollback", undoes=each.number) for each in undone]

        return _told(session, replace(propose(session, build, dry_run=dry_run), history=undone), dry_run)


def _edits(history: History, steps: int | None, task: str | None) -> list[LogEntry]:
    standing = [each for each in reversed(history.entries) if each.is_edit and history.stands(each)]
    if task is not None:
        if found := [each for each in standing if each.task == task]:
            return found
        hint = did_you_mean(task, {each.task for each in standing if each.task})
        raise BadInput(f"no edit of the task `{task}` stands in the log" + (f"; {hint}" if hint else ""))
    steps, count = 1 if steps is None else steps, len(standing)
    if not 0 < steps <= count:
        raise BadInput(f"cannot roll back {plural(steps, 'step')}: the log has {plural(count, 'edit')} standing")
    return standing[:steps]


def _undoable(history: History, number: int) -> LogEntry:
    if not 0 < number <= len(history.entries):
        raise BadInput(f"there is no entry {number}: the log has {len(history.entries):,}")
    entry = history.entries[number - 1]
    if entry.action == "rename":
        raise BadInput(f"entry {number} is a rename, which changed files; rename the skill back instead")
    # A refused entry counts again once it passes, unless somebody rolls it back too.
    if any(history.stands(each) and not each.is_refusal for each in history.rollbacks_of(entry)):
        raise BadInput(f"entry {number} is rolled back already")
    return entry


def _told(session: Session, proposal: Proposal, dry_run: bool) -> Proposal:
    """The proposal with its weightiest note, and with paths from where the user stands. Raises for a refused edit."""

    def shown(entries: list[LogEntry]) -> list[LogEntry]:
        return [each.with_ends(lambda id_, path: (id_, path and session.project.shown(path))) for each in entries]

    proposal = replace(proposal, history=shown(proposal.history), entries=shown(logged := proposal.entries))
    if not (proposal.accepted or dry_run):
        raise Refused(proposal)
    note = session.log.why_out_of_sync() if dry_run else next(_overruled(session, logged), None)
    return replace(proposal, note=note or proposal.note)


def _note(session: Session, entry: LogEntry) -> str | None:
    history = session.store.history
    edge, supports = next(iter(history.edges_of(entry).items()))
    if history.is_present(edge) == supports and (supports or any(history.observations(edge))):
        return f"the edge {'exists' if supports else 'is removed'} already, so this is one more observation"
    for declared in session.graph.declared_spellings(edge) if not supports else ():
        return f"this overrides the edge declared at {declared_at(session, declared)}; the file stays as it is"
    return None


def _overruled(session: Session, entries: Sequence[LogEntry]) -> Iterator[str]:
    """A note for each edge of these entries on which the rules and the log disagree."""
    history, skills = session.store.history, session.graph.skills
    for edge in (edge for entry in entries for edge in history.edges_of(entry)):
        is_stated = history.is_present(edge)
        if edge.source in skills and edge.target in skills and is_stated != holds(session, edge):
            state = "does not count yet, since a rule distrusts it" if is_stated else "still holds by a rule"
            yield f"{edge} {state}; ask why of edge({', '.join(map(as_literal, edge))})"
