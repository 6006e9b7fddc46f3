from .adopting import AdoptedEdge as AdoptedEdge, Adoption as Adoption, Choice as Choice, plan_adoption as plan_adoption
from .carrying import Carrier as Carrier
from .copying import copy_selection as copy_selection, copy_skill as copy_skill
from .edits import (
    Leftover as Leftover,
    Rewrite as Rewrite,
    apply_rewrite as apply_rewrite,
    changed_file as changed_file,
)
from .fixing import plan_fixes as plan_fixes
from .impact import Impact as Impact, Loss as Loss, impact_of as impact_of, ranked_losses as ranked_losses
from .references import ReferenceRewriter as ReferenceRewriter
from .renaming.planning import rename as rename
from .selection import Selection as Selection, select as select
