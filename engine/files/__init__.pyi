from .staging import discard_unfinished as discard_unfinished, staged as staged
from .text_files import parse_fault as parse_fault, read_text as read_text, replace_file as replace_file
