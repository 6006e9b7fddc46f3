from .copying import copy_selection, copy_skill
from .edits import Edit, FileChange, Rewrite, apply_rewrite, changed_file
from .fixing import plan_fixes
from .impact import Impact, impact_of
from .references import ReferenceRewriter
from .renaming import plan_rename
from .selection import Selection, select

__all__ = [
    "Edit",
    "FileChange",
    "Impact",
    "ReferenceRewriter",
    "Rewrite",
    "Selection",
    "apply_rewrite",
    "changed_file",
    "copy_selection",
    "copy_skill",
    "impact_of",
    "plan_fixes",
    "plan_rename",
    "select",
]
