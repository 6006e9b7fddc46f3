from .cache import Cache as Cache, code_version as code_version, content_key as content_key
from .forking import forked as forked
from .git import Checkout as Checkout
from .staging import discard_unfinished as discard_unfinished, staged as staged
from .text_files import (
    as_saved as as_saved,
    is_inside as is_inside,
    parse_fault as parse_fault,
    read_file as read_file,
    read_text as read_text,
    replace_file as replace_file,
    with_table as with_table,
    write_files as write_files,
)
from .yaml_edits import YamlEditError as YamlEditError, edit_yaml as edit_yaml, load_yaml as load_yaml
