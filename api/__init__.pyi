from skilllog.dsl import (
    FUNCTION_NAMES as FUNCTION_NAMES,
    SEVERITIES as SEVERITIES,
    BadInput as BadInput,
    Diagnostic as Diagnostic,
    RuleError as RuleError,
    Severity as Severity,
    Source as Source,
    Span as Span,
    Value as Value,
    as_literal as as_literal,
    as_text as as_text,
    did_you_mean as did_you_mean,
    parse_number as parse_number,
    plural as plural,
)
from skilllog.engine.changes import (
    Diff as Diff,
    EdgeChange as EdgeChange,
    PartChange as PartChange,
    Reached as Reached,
    diff_as_markdown as diff_as_markdown,
)
from skilllog.engine.check import Finding as Finding, Report as Report
from skilllog.engine.datalog import (
    ENGINES as ENGINES,
    Cancelled as Cancelled,
    Coverage as Coverage,
    Engine as Engine,
    LimitExceeded as LimitExceeded,
    Limits as Limits,
    Step as Step,
    TestResult as TestResult,
    UnfiredRule as UnfiredRule,
)
from skilllog.engine.edits import (
    Breach as Breach,
    ProseEdge as ProseEdge,
    RefusedEntry as RefusedEntry,
    ShownEdge as ShownEdge,
)
from skilllog.engine.exchange import ToolChange as ToolChange
from skilllog.engine.llm import Endpoint as Endpoint
from skilllog.engine.log import LogEntry as LogEntry
from skilllog.engine.planning import (
    Execution as Execution,
    Gap as Gap,
    Plan as Plan,
    PlanStep as PlanStep,
    Repair as Repair,
    RepairRequest as RepairRequest,
    Request as Request,
    Wire as Wire,
    load_plan as load_plan,
    plan_as_mermaid as plan_as_mermaid,
)
from skilllog.engine.printing import printable as printable
from skilllog.engine.refactoring import (
    AdoptedEdge as AdoptedEdge,
    Adoption as Adoption,
    Impact as Impact,
    Leftover as Leftover,
    Loss as Loss,
    Rewrite as Rewrite,
    Selection as Selection,
)
from skilllog.engine.repository import (
    EDGE_TYPES as EDGE_TYPES,
    SYMMETRIC_TYPES as SYMMETRIC_TYPES,
    Contract as Contract,
    Edge as Edge,
    EdgeType as EdgeType,
    Part as Part,
    Skill as Skill,
    Slot as Slot,
    SlotDetail as SlotDetail,
    ToolContract as ToolContract,
    withhold as withhold,
)
from skilllog.engine.search import Match as Match, Suggestion as Suggestion
from skilllog.engine.upkeep import (
    Action as Action,
    Concern as Concern,
    Draft as Draft,
    Health as Health,
    HealthReading as HealthReading,
    Maintenance as Maintenance,
    OpenWork as OpenWork,
    Priority as Priority,
    Scores as Scores,
    SkillHealth as SkillHealth,
)
from skilllog.engine.views import (
    MENTIONS as MENTIONS,
    EdgeBasis as EdgeBasis,
    LibraryMap as LibraryMap,
    MapEdge as MapEdge,
    MapGroup as MapGroup,
    MapNode as MapNode,
    PartDetails as PartDetails,
    PartIndex as PartIndex,
    Reference as Reference,
    Target as Target,
    other_end as other_end,
)
from skilllog.engine.workspace import (
    Bundled as Bundled,
    Confusion as Confusion,
    EvalCase as EvalCase,
    Evaluation as Evaluation,
    LeftOut as LeftOut,
    Neighbor as Neighbor,
    Progress as Progress,
    Related as Related,
    SearchResult as SearchResult,
)

from .browsing import SkillDetails as SkillDetails
from .data import to_data as to_data, to_json as to_json
from .editing import Proposal as Proposal, Refused as Refused
from .exchange import EXPORT_FORMATS as EXPORT_FORMATS, ImportResult as ImportResult
from .library import Library as Library
from .questions import PART_COLUMNS as PART_COLUMNS
from .rule_tools import Definition as Definition, RunResult as RunResult
from .searching import Applied as Applied
from .table import Table as Table
from .upkeep import run_maintenance as run_maintenance
