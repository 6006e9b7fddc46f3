from .contents import Contents as Contents
from .discovery import SKIPPED_FOLDERS as SKIPPED_FOLDERS, Inventory as Inventory, discover as discover
from .edges import edge_type_of as edge_type_of, read_edges as read_edges
from .folders import ListingCache as ListingCache, Listings as Listings, list_folder as list_folder
from .identity import Surroundings as Surroundings, assign_ids as assign_ids, qualified_name as qualified_name
from .layout import Layout as Layout
from .library import Repository as Repository
from .markdown.fences import split_front_matter as split_front_matter
from .markdown.front_matter import FrontMatter as FrontMatter, flatten as flatten, read_document as read_document
from .model import (
    ANY_FORMAT as ANY_FORMAT,
    CONTRACT_NAME as CONTRACT_NAME,
    EDGE_TYPES as EDGE_TYPES,
    MAX_FILE_BYTES as MAX_FILE_BYTES,
    SYMMETRIC_TYPES as SYMMETRIC_TYPES,
    Contract as Contract,
    DeclaredEdge as DeclaredEdge,
    Document as Document,
    Edge as Edge,
    EdgeType as EdgeType,
    Entry as Entry,
    Field as Field,
    ParsedLibrary as ParsedLibrary,
    Part as Part,
    Referrer as Referrer,
    Skill as Skill,
    Slot as Slot,
    SlotDetail as SlotDetail,
)
from .path_patterns import (
    DATA_EXTENSION as DATA_EXTENSION,
    fit_of as fit_of,
    fitting as fitting,
    is_data_file as is_data_file,
    type_and_format as type_and_format,
)
from .paths import below as below, folder_of as folder_of, join as join, lineage as lineage, real_path as real_path
from .quotes import find_shared_quotes as find_shared_quotes
from .readers.markdown import read_prompt_file as read_prompt_file
from .roles import (
    SET_ASIDE as SET_ASIDE,
    client_folder as client_folder,
    folder_roles as folder_roles,
    is_generated as is_generated,
    precedence as precedence,
)
from .secrecy import withhold as withhold
from .similarity import drift as drift, find_similar as find_similar, jaccard as jaccard, shingles as shingles
from .tree import NO_SUCH_FILE as NO_SUCH_FILE, FileTree as FileTree
from .versions import (
    NOT_BUNDLED as NOT_BUNDLED,
    bundled_files as bundled_files,
    content_of as content_of,
    contract_data as contract_data,
    contract_text as contract_text,
    parse_contract as parse_contract,
    text_of as text_of,
    version_of as version_of,
    with_contract as with_contract,
)
from .words import (
    SENTENCE_END as SENTENCE_END,
    batches as batches,
    distinct_words as distinct_words,
    distinguishing_words as distinguishing_words,
    excerpt as excerpt,
    normal_form as normal_form,
    normal_name as normal_name,
    single_spaced as single_spaced,
    trigger_words as trigger_words,
    word_count as word_count,
)
