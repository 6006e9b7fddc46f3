from .amendments import Amended, standing_amendments
from .graph import SkillGraph

__all__ = ["Amended", "SkillGraph", "standing_amendments"]
