from .backends.engines import BACKENDS as BACKENDS, ENGINES as ENGINES, Engine as Engine, known_engine as known_engine
from .backends.sql import as_sql as as_sql
from .coverage import CoverageTracker as CoverageTracker, UnfiredRule as UnfiredRule
from .csv_table import CsvTable as CsvTable, read_table as read_table
from .demand.consequences import consequences as consequences
from .demand.lookup import HypotheticalLookup as HypotheticalLookup, Lookup as Lookup
from .demand.overlay import Change as Change, Changes as Changes
from .demand.solver import TooMuchWork as TooMuchWork
from .evaluator import Evaluator as Evaluator
from .examples import Example as Example, examples_of as examples_of
from .facts import Facts as Facts, NoFacts as NoFacts
from .limits import Cancelled as Cancelled, LimitExceeded as LimitExceeded, Limits as Limits
from .proofs.answers import Answers as Answers, results as results
from .proofs.empty import why_empty as why_empty
from .proofs.prover import Prover as Prover
from .proofs.steps import Step as Step
from .proofs.why import explain as explain
from .row_set import RowSet as RowSet
from .testing import Coverage as Coverage, TestResult as TestResult, run_test as run_test
from .violations import Violation as Violation, from_details as from_details, violations_of as violations_of
