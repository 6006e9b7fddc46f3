from .actions import Actions as Actions
from .diagnosis import diagnose as diagnose, recorded as recorded
from .drafting import (
    contract_file_text as contract_file_text,
    draft_for as draft_for,
    drafted_contracts as drafted_contracts,
    log_draft as log_draft,
    type_names as type_names,
    write_contract as write_contract,
)
from .library_writer import require_usable_folder as require_usable_folder, write_library as write_library
from .maintenance import apply as apply, not_now as not_now, propose as propose
from .model import (
    Action as Action,
    Concern as Concern,
    Draft as Draft,
    Health as Health,
    HealthReading as HealthReading,
    Maintenance as Maintenance,
    OpenWork as OpenWork,
    Priority as Priority,
    Scores as Scores,
    SkillHealth as SkillHealth,
)
from .usage import holds_usage as holds_usage, import_usage as import_usage, log_pending_uses as log_pending_uses
