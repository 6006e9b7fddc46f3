"""Evaluates a program and explains its results. It knows nothing of skills."""

from .answers import Answers
from .backend import ENGINES, Engine
from .csv_table import CsvTable, read_table
from .evaluator import Evaluator
from .facts import Facts, NoFacts
from .limits import Cancelled, LimitExceeded, Limits
from .sql import as_sql
from .steps import Step
from .testing import TestFailure, TestResult, run_test
from .violations import Violation, from_details, violations_of
from .why import explain, prove

__all__ = [
    "ENGINES",
    "Answers",
    "Cancelled",
    "CsvTable",
    "Engine",
    "Evaluator",
    "Facts",
    "LimitExceeded",
    "Limits",
    "NoFacts",
    "Step",
    "TestFailure",
    "TestResult",
    "Violation",
    "as_sql",
    "explain",
    "from_details",
    "prove",
    "read_table",
    "run_test",
    "violations_of",
]
