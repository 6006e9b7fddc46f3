from .authoring import (
    add_to_config as add_to_config,
    format_files as format_files,
    rule_files_in as rule_files_in,
    write_starter as write_starter,
)
from .compiled import compile_cached as compile_cached
from .config import (
    CONFIG_NAME as CONFIG_NAME,
    PACKS_FOLDER as PACKS_FOLDER,
    Config as Config,
    Pin as Pin,
    config_at as config_at,
    read_manifest as read_manifest,
)
from .facts import ProgramFacts as ProgramFacts
from .logs import copy_log as copy_log
from .project import Options as Options, Progress as Progress, Project as Project
from .rule_files import (
    MAX_RULE_MEBIBYTES as MAX_RULE_MEBIBYTES,
    RULE_SUFFIXES as RULE_SUFFIXES,
    RuleFiles as RuleFiles,
    pack_files as pack_files,
    pack_hash as pack_hash,
)
from .rules import Rules as Rules
from .session import Session as Session
from .snapshot import Snapshot as Snapshot
from .store import Store as Store
