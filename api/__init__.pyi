from skilllog.dsl import BadInput as BadInput, RuleError as RuleError, Source as Source
from skilllog.engine.check import Finding as Finding, Report as Report
from skilllog.engine.datalog import Cancelled as Cancelled, LimitExceeded as LimitExceeded, Limits as Limits
from skilllog.engine.edits import Refused as Refused
from skilllog.engine.llm import Endpoint as Endpoint
from skilllog.engine.planning import Plan as Plan, PlanStep as PlanStep
from skilllog.engine.printing import to_data as to_data, to_json as to_json
from skilllog.engine.repository import SYMMETRIC_TYPES as SYMMETRIC_TYPES

from .library import Library as Library
from .operations import Table as Table
