"""A check's findings as an input, so that rules can rank them."""

from collections.abc import Iterator
from contextlib import closing

from skilllog.dsl import Location, Row

from ..facts import Origin
from ..workspace.session import FINDING_INPUT, Session
from .findings import active_invariants, find_all, report_of


def finding_rows(session: Session) -> Iterator[tuple[Row, Origin]]:
    """The rows of `finding`. They are read in the middle of a question, so the check has an evaluator of its own."""
    program, graph = session.program, session.graph
    circular = program.downstream([program.bundled(FINDING_INPUT).id])
    invariants = [each for each in active_invariants(session) if each.relation.id not in circular]
    with closing(Session(session.options, session.typed, session, session.config)) as checking:
        checking.files, checking.rules = session.files, session.rules
        report = report_of(session, [finding for finding, _ in find_all(checking, invariants)])
    for each in report.findings:
        file, line = graph.file_fact(each.root, each.path) if each.path else "", each.line or 0
        yield (each.rule, each.severity, file, float(line), each.message), Location(file, line) if line else "check"
