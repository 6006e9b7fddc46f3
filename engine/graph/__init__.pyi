from .amendments import AmendedSkills as AmendedSkills, standing_amendments as standing_amendments
from .graph import SkillGraph as SkillGraph
from .history import History as History, Renames as Renames
from .part_names import (
    described as described,
    is_copy as is_copy,
    namesakes as namesakes,
    original_of as original_of,
    other_parts as other_parts,
    parts_meant as parts_meant,
)
