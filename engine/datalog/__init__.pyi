from .backends.protocol import BACKENDS, ENGINES, Engine, known_engine
from .backends.sql import as_sql
from .csv_table import CsvTable, read_table
from .demand.consequences import consequences
from .demand.lookup import Lookup
from .demand.overlay import Change, Changes, IndexedFacts, OverlayFacts
from .demand.solver import TooMuchWork
from .evaluator import Evaluator
from .facts import Facts, NoFacts
from .limits import Cancelled, LimitExceeded, Limits
from .proofs.answers import Answers
from .proofs.steps import Step
from .proofs.why import explain, prove
from .row_set import RowSet
from .testing import TestFailure, TestResult, run_test
from .violations import Violation, from_details, violations_of

__all__ = [
    "BACKENDS",
    "ENGINES",
    "Answers",
    "Cancelled",
    "Change",
    "Changes",
    "CsvTable",
    "Engine",
    "Evaluator",
    "Facts",
    "IndexedFacts",
    "LimitExceeded",
    "Limits",
    "Lookup",
    "NoFacts",
    "OverlayFacts",
    "RowSet",
    "Step",
    "TestFailure",
    "TestResult",
    "TooMuchWork",
    "Violation",
    "as_sql",
    "consequences",
    "explain",
    "from_details",
    "known_engine",
    "prove",
    "read_table",
    "run_test",
    "violations_of",
]
