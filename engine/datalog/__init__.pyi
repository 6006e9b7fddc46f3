from .backends.sql import as_sql as as_sql
from .csv_table import CsvTable as CsvTable, read_table as read_table
from .demand.consequences import consequences as consequences
from .demand.lookup import HypotheticalLookup as HypotheticalLookup, Lookup as Lookup
from .evaluator import (
    Evaluator as Evaluator,
    Violation as Violation,
    from_details as from_details,
    violations_of as violations_of,
)
from .examples import Example as Example, examples_of as examples_of
from .facts import Change as Change, Changes as Changes, Facts as Facts, NoFacts as NoFacts
from .limits import (
    BACKENDS as BACKENDS,
    ENGINES as ENGINES,
    Cancelled as Cancelled,
    Engine as Engine,
    LimitExceeded as LimitExceeded,
    Limits as Limits,
    TooMuchWork as TooMuchWork,
    known_engine as known_engine,
)
from .proofs.derivations import Answers as Answers, results as results
from .proofs.prover import Prover as Prover, Step as Step
from .proofs.why import explain as explain, why_empty as why_empty
from .row_set import RowSet as RowSet
from .testing import (
    Coverage as Coverage,
    CoverageTracker as CoverageTracker,
    TestResult as TestResult,
    UnfiredRule as UnfiredRule,
    run_test as run_test,
)
