from .copying import copy_selection, copy_skill
from .edits import Rewrite, apply_rewrite
from .fixing import plan_fixes
from .impact import Impact, impact_of
from .references import ReferenceRewriter
from .renaming import plan_rename
from .selection import Selection, select

__all__ = [
    "Impact",
    "ReferenceRewriter",
    "Rewrite",
    "Selection",
    "apply_rewrite",
    "copy_selection",
    "copy_skill",
    "impact_of",
    "plan_fixes",
    "plan_rename",
    "select",
]
