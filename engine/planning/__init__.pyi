from .execute.repair import PlanRepairer as PlanRepairer
from .execute.runner import Execution as Execution, Perform as Perform, Pick as Pick, Runner as Runner, Verify as Verify
from .formatter import plan_as_mermaid as plan_as_mermaid
from .model import (
    Gap as Gap,
    Plan as Plan,
    PlanStep as PlanStep,
    Repair as Repair,
    RepairRequest as RepairRequest,
    Request as Request,
    Wire as Wire,
)
from .planner import Planner as Planner
from .validate.checker import check_plan as check_plan
from .validate.written_plan import load_plan as load_plan, read_plan as read_plan
