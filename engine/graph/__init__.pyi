from .amendments import AmendedSkills as AmendedSkills, standing_amendments as standing_amendments
from .graph import SkillGraph as SkillGraph
