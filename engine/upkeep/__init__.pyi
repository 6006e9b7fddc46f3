from .diagnosis import diagnose, health_entry, trend
from .drafting import (
    contract_file_text,
    draft_contract,
    draft_entry,
    drafted_contracts,
    given_draft,
    type_names,
    write_contract,
)
from .library_writer import require_usable_folder, write_library
from .maintenance import apply, propose
from .model import Action, Draft, Health, HealthReading, Maintenance, OpenWork, Scores, SkillHealth
from .usage import holds_usage, import_usage

__all__ = [
    "Action",
    "Draft",
    "Health",
    "HealthReading",
    "Maintenance",
    "OpenWork",
    "Scores",
    "SkillHealth",
    "apply",
    "contract_file_text",
    "diagnose",
    "draft_contract",
    "draft_entry",
    "drafted_contracts",
    "given_draft",
    "health_entry",
    "holds_usage",
    "import_usage",
    "propose",
    "require_usable_folder",
    "trend",
    "type_names",
    "write_contract",
    "write_library",
]
