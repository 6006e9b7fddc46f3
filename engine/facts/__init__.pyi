from .file_facts import file_inputs as file_inputs
from .inputs import (
    BulkInput as BulkInput,
    GraphEdges as GraphEdges,
    Input as Input,
    Inputs as Inputs,
    KeyedInput as KeyedInput,
    MutableInput as MutableInput,
    Origin as Origin,
    ParamInput as ParamInput,
    PerSkill as PerSkill,
    SourcedRows as SourcedRows,
)
from .log_facts import LOG_RELATIONS as LOG_RELATIONS, Fact as Fact, facts_about as facts_about, origin_of as origin_of
from .reading_facts import (
    ANSWERS_FILE as ANSWERS_FILE,
    committed_answers as committed_answers,
    logged_answers as logged_answers,
    where as where,
)
from .rule_facts import unread_files as unread_files
from .run_facts import run_inputs as run_inputs
