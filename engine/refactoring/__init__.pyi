from .carrying import Carrier as Carrier
from .copying import copy_selection as copy_selection, copy_skill as copy_skill
from .edits import Rewrite as Rewrite, apply_rewrite as apply_rewrite
from .fixing import plan_fixes as plan_fixes
from .impact import Impact as Impact, impact_of as impact_of
from .references import ReferenceRewriter as ReferenceRewriter
from .renaming import plan_rename as plan_rename
from .selection import Selection as Selection, select as select
from .staging import discard_unfinished as discard_unfinished, staged as staged
