from .answers import (
    Answer as Answer,
    answer_fault as answer_fault,
    answer_to as answer_to,
    answers_text as answers_text,
    holding as holding,
    parse_answers as parse_answers,
)
from .evidence import Evidence as Evidence, Miss as Miss
from .habits import copied_links as copied_links, prefix_habits as prefix_habits
from .handoffs import similar_paths as similar_paths
from .reader import ANSWERS as ANSWERS, Reader as Reader, Reading as Reading
from .resolver import (
    Resolver as Resolver,
    as_meant as as_meant,
    bare_name as bare_name,
    is_markdown as is_markdown,
    link_ending as link_ending,
)
from .scanner import DocumentFacts as DocumentFacts, ReferenceScanner as ReferenceScanner
from .scanning import CodeBlock as CodeBlock, Heading as Heading, Mention as Mention, Scan as Scan, scan as scan
from .subjects import Place as Place, Subject as Subject
from .wording import sentence_of as sentence_of, wording_of as wording_of
