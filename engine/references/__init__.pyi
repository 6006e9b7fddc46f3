from .any_text import (
    WrittenPath as WrittenPath,
    implied_endings as implied_endings,
    is_markdown as is_markdown,
    written_paths as written_paths,
)
from .extraction import Reference as Reference, find_references as find_references
from .mentions import (
    as_meant as as_meant,
    bare_name as bare_name,
    is_relative as is_relative,
    link_ending as link_ending,
    resolve_reference as resolve_reference,
)
from .model import DocumentFacts as DocumentFacts
from .namings import NamingReader as NamingReader
from .resolver import Resolver as Resolver
from .scanner import ReferenceScanner as ReferenceScanner
