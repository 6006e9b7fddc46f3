from .details import SkillDetails as SkillDetails, skill_details as skill_details
from .exporting import EXPORT_FORMATS as EXPORT_FORMATS, export as export
from .importing import Importer as Importer, ImportResult as ImportResult
from .packs import add_pack as add_pack, remove_pack as remove_pack, update_packs as update_packs
from .questions import (
    PART_COLUMNS as PART_COLUMNS,
    Table as Table,
    compiled_query as compiled_query,
    health_id as health_id,
    hints as hints,
    rule_hints as rule_hints,
    table_of as table_of,
    why_empty as why_empty,
    with_ids as with_ids,
)
from .rule_files import (
    add_to_config as add_to_config,
    compiles_under_config as compiles_under_config,
    config_folder as config_folder,
    files_above as files_above,
    is_configured as is_configured,
    main_rule_file as main_rule_file,
    read_rules as read_rules,
    rule_files_in_use as rule_files_in_use,
    with_rule_files as with_rule_files,
    write_rules as write_rules,
)
from .rule_tools import (
    Definition as Definition,
    RunResult as RunResult,
    definition_of as definition_of,
    definitions as definitions,
    lowered as lowered,
    run_file as run_file,
    run_tests as run_tests,
    test_suites as test_suites,
)
from .searching import (
    Applied as Applied,
    apply_suggestions as apply_suggestions,
    evaluate as evaluate,
    search as search,
    suggest as suggest,
)
from .watching import Watcher as Watcher, wait_for_changes as wait_for_changes
