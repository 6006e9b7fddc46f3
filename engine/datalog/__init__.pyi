from .backends.protocol import ENGINES, Engine
from .backends.sql import as_sql
from .csv_table import CsvTable, read_table
from .demand.consequences import consequences
from .demand.lookup import HypotheticalLookup, Lookup
from .demand.overlay import Change, Changes, IndexedFacts
from .demand.solver import TooMuchWork
from .evaluator import Evaluator
from .facts import Facts, NoFacts
from .limits import Cancelled, LimitExceeded, Limits
from .proofs.answers import Answers, results
from .proofs.prover import Prover
from .proofs.steps import Step
from .proofs.why import explain
from .row_set import RowSet
from .testing import TestFailure, TestResult, run_test
from .violations import Violation, from_details, violations_of

__all__ = [
    "ENGINES",
    "Answers",
    "Cancelled",
    "Change",
    "Changes",
    "CsvTable",
    "Engine",
    "Evaluator",
    "Facts",
    "HypotheticalLookup",
    "IndexedFacts",
    "LimitExceeded",
    "Limits",
    "Lookup",
    "NoFacts",
    "Prover",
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
    "read_table",
    "results",
    "run_test",
    "violations_of",
]
