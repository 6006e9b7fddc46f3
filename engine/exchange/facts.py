"""What the log has changed, as a rule file that a team can review and commit."""

from skilllog.dsl import as_literal

from ..printing import printable
from ..repository import Edge
from ..workspace import Session

_HEADER = """\
# Edges from skilllog's log. Delete those that you do not want, and list this file under `rules` in skilllog.toml.
"""


def as_facts(session: Session) -> str:
    """The log's edges as rules, less what the loaded rules say, so each export adds to the earlier ones."""
    store, blocks = session.store, [_HEADER]
    reviewed, distrusted = (session.program.bundled(name).facts for name in ("reviewed_edge", "distrusted"))
    for edge in sorted(store.history.observed):
        observations = list(store.history.observations(edge))
        declared = store.graph.declared_spellings(edge)
        if not observations or not {edge.source, edge.target} <= store.graph.skills.keys():
            continue
        authored = declared + sorted(spelling for spelling in store.graph.spellings(edge) if spelling in reviewed)
        if store.history.is_present(edge):
            facts = [] if authored else [_fact("reviewed_edge", edge)]
        else:
            facts = [_fact("distrusted", spelling) for spelling in authored if spelling not in distrusted]
        if facts:
            reasons = [
                printable(
                    f"# {'for' if supports else 'against'}{f' ({entry.task})' if entry.task else ''}: {entry.reason}"
                )
                for entry, supports in reversed(observations)
            ]
            blocks.append("".join(f"{line.rstrip()}\n" for line in (*reasons, *facts)))
    return "\n".join(blocks)


def _fact(relation: str, edge: Edge) -> str:
    return f"extend {relation}({', '.join(map(as_literal, edge))})."
