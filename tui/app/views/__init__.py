"""The views. To add one, write a `View` and name it below: it gets a tab, a key, help and a place in the palette."""

from .findings import FindingsView
from .health import HealthView
from .log import LogView
from .parts import PartsView
from .plan import PlanView
from .query import QueryView
from .rules import RulesView
from .skills import SkillsView
from .view import ShowSkill, View

__all__ = ["VIEWS", "PartsView", "ShowSkill", "SkillsView", "View"]

VIEWS: list[type[View]] = [
    SkillsView,
    QueryView,
    FindingsView,
    RulesView,
    LogView,
    HealthView,
    PlanView,
    PartsView,
]
