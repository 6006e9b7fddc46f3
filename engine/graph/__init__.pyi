from .amendments import Amended as Amended, standing_amendments as standing_amendments
from .graph import SkillGraph as SkillGraph
