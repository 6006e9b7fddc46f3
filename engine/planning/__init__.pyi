from .execute.repair import PlanRepairer
from .execute.runner import Execution, Perform, Runner, Verify
from .mermaid import plan_as_mermaid
from .model import Gap, Plan, PlanStep, Repair, RepairRequest, Request, Wire
from .planner import Planner
from .validate.checker import check_plan
from .validate.written_plan import load_plan, read_plan

__all__ = [
    "Execution",
    "Gap",
    "Perform",
    "Plan",
    "PlanRepairer",
    "PlanStep",
    "Planner",
    "Repair",
    "RepairRequest",
    "Request",
    "Runner",
    "Verify",
    "Wire",
    "check_plan",
    "load_plan",
    "plan_as_mermaid",
    "read_plan",
]
