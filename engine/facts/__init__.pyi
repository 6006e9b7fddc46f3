from .file_facts import file_inputs
from .inputs import BulkInput, GraphEdges, Input, Inputs, MutableInput, Origin, ParamInput, PerSkill, Stated
from .log_facts import LOG_RELATIONS, Fact, facts_about, origin_of
from .run_facts import RUN_INPUTS
from .upkeep_facts import upkeep_inputs

__all__ = [
    "LOG_RELATIONS",
    "RUN_INPUTS",
    "BulkInput",
    "Fact",
    "GraphEdges",
    "Input",
    "Inputs",
    "MutableInput",
    "Origin",
    "ParamInput",
    "PerSkill",
    "Stated",
    "facts_about",
    "file_inputs",
    "origin_of",
    "upkeep_inputs",
]
