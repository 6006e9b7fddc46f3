from . import syntax as syntax
from .clauses import (
    Absent as Absent,
    Aggregate as Aggregate,
    Apply as Apply,
    Atom as Atom,
    Body as Body,
    Check as Check,
    Clause as Clause,
    Compute as Compute,
    Literal as Literal,
    OneOf as OneOf,
    Term as Term,
    Var as Var,
    atoms_of as atoms_of,
    can_repeat as can_repeat,
    evaluate as evaluate,
    is_equation as is_equation,
    is_impossible as is_impossible,
    many_valued_in as many_valued_in,
    substitute as substitute,
    substitute_terms as substitute_terms,
    unify as unify,
    variables_in as variables_in,
    variables_of as variables_of,
)
from .compiler import Compilation as Compilation, RuleTest as RuleTest, compile_rules as compile_rules
from .diagnostics import (
    SEVERITIES as SEVERITIES,
    BadInput as BadInput,
    Diagnostic as Diagnostic,
    RuleError as RuleError,
    Severity as Severity,
    did_you_mean as did_you_mean,
    plural as plural,
)
from .formatter import format_rules as format_rules
from .functions import (
    AGGREGATORS as AGGREGATORS,
    ALGORITHMS as ALGORITHMS,
    ARITHMETIC as ARITHMETIC,
    CALLABLES as CALLABLES,
    COMPARISONS as COMPARISONS,
    FUNCTION_NAMES as FUNCTION_NAMES,
    FUNCTIONS as FUNCTIONS,
    INTERPOLATE as INTERPOLATE,
    JOIN_SEPARATOR as JOIN_SEPARATOR,
    MAX_TEXT_LENGTH as MAX_TEXT_LENGTH,
    REQUIRED_TEXT as REQUIRED_TEXT,
    TEXT_TOO_LONG as TEXT_TOO_LONG,
    Inexact as Inexact,
    ValueRefused as ValueRefused,
    finite as finite,
)
from .modules import Loader as Loader, Statements as Statements, statements_of as statements_of
from .ordering import inputs_of as inputs_of, schedule as schedule
from .parser import parse_query as parse_query, save_parser_tables as save_parser_tables
from .printer import (
    as_datalog as as_datalog,
    fact_text as fact_text,
    filled_in as filled_in,
    filled_text as filled_text,
    one_line as one_line,
    printable as printable,
    shown as shown,
)
from .program import (
    Best as Best,
    Branch as Branch,
    Column as Column,
    Condition as Condition,
    Invariant as Invariant,
    Members as Members,
    Program as Program,
    Query as Query,
    Relation as Relation,
    Rule as Rule,
    literals_of as literals_of,
    possible as possible,
    relations_read as relations_read,
)
from .source import Location as Location, Source as Source, Span as Span
from .strata import strong_components as strong_components
from .values import (
    EXACT_RANGE as EXACT_RANGE,
    LARGEST_EXACT as LARGEST_EXACT,
    Pattern as Pattern,
    Row as Row,
    Setting as Setting,
    Value as Value,
    as_literal as as_literal,
    as_text as as_text,
    is_too_large as is_too_large,
    parse_number as parse_number,
    plain as plain,
    unquote as unquote,
)
