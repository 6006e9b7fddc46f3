from .any_text import (
    WrittenPath as WrittenPath,
    implied_endings as implied_endings,
    is_markdown as is_markdown,
    written_paths as written_paths,
)
from .evidence import Evidence as Evidence, Miss as Miss
from .habits import prefix_habits as prefix_habits
from .path_patterns import fit_of as fit_of, fitting as fitting, type_and_format as type_and_format
from .resolver import (
    Resolver as Resolver,
    as_meant as as_meant,
    bare_name as bare_name,
    is_relative as is_relative,
    link_ending as link_ending,
    resolve_reference as resolve_reference,
)
from .scanner import DocumentFacts as DocumentFacts, ReferenceScanner as ReferenceScanner
from .scanning import CodeBlock as CodeBlock, Heading as Heading, Mention as Mention, Scan as Scan, scan as scan
from .wording import wording_of as wording_of
