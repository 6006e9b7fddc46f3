"""What is read from a library's files. Paths are relative to their root and written with `/`; lines count from 1."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from skilllog.rules import PACKS

EdgeType = Literal["depends_on", "specializes", "composes_with", "similar_to", "conflicts_with"]
EDGE_TYPES: tuple[EdgeType, ...] = get_args(EdgeType)
# The bundled `symmetric` facts, read as text so that an import compiles no rules. A library's rules may add to them.
_SYMMETRIC_TABLE = PACKS["edges"].read_text("utf-8").partition("relation symmetric(")[2].partition("]")[0]
SYMMETRIC_TYPES = frozenset(re.findall(r'"(\w+)"', _SYMMETRIC_TABLE))

ANY_FORMAT = "*"
CONTRACT_NAME = "contract.yaml"

DocumentKind = Literal[
    "skill",
    "agent",
    "command",
    "rule",
    "bundled",
    "instructions",
    "plugin",
    "marketplace",
    "hooks",
    "servers",
    "package",
    "guide",
]

ProblemKind = Literal[
    "unreadable",  # a file or folder that could not be read, so something is missing from the library
    "no_front_matter",
    "front_matter_fence",  # a `---` that is missing, misspelt or out of place
    "front_matter_key",  # a key that is repeated, or in another letter case
    "front_matter_limit",  # too large or too deep to read
    "invalid_front_matter",
    "unquoted_value",  # not YAML, but Claude Code and Codex both add the quotes that it lacks
    "unquoted_symbol",  # the same, where only Claude Code does
    "unquoted_nested_value",  # the same, where only Codex does
    "inner_fence",  # a `---` inside the front matter, at which Claude Code ends it
    "truncated_description",
    "invalid_edge",  # an edge key that is misspelt, or whose value is no list of names
    "invalid_contract",
    "invalid_plugin",
    "invalid_config",  # of hooks, MCP servers or a package
    "unreadable_document",  # any other file that could not be read, so it is not checked
    "dead_link",
    "outside_link",  # a linked file that leaves the roots, or a linked folder outside them that is no skill
    "linked_file",
    "file_name_case",
    "byte_order_mark",
    "shadowed",
]

# Limits on what reading an untrusted file may cost. Each is far above real use.
MAX_FILE_BYTES = 8 * 1024 * 1024
MAX_YAML_CHARACTERS = 256 * 1024
MAX_YAML_DEPTH = 32
MAX_JSON_DEPTH = 64
# Of a key together with the keys above it, since every field repeats them.
MAX_KEY_CHARACTERS = 1024
# Of all that a file's aliases stand for, each value counting one more than its length.
MAX_ALIASED_CHARACTERS = 100_000


class Field(NamedTuple):
    """One value of the front matter: nested keys are dotted, and a list gives one field per item."""

    key: str
    value: str
    line: int


class Slot(NamedTuple):
    name: str
    type: str
    format: str
    line: int


class Entry(NamedTuple):
    """One item of a contract's list."""

    text: str
    line: int


class Operation(NamedTuple):
    words: tuple[str, ...]
    line: int


@dataclass(frozen=True, slots=True)
class Contract:
    """A skill's contract. `None` means that the contract does not say, which is not the same as empty."""

    file: str
    key_lines: Mapping[str, int]
    goal: str | None = None
    inputs: tuple[Slot, ...] | None = None
    outputs: tuple[Slot, ...] | None = None
    params: tuple[Entry, ...] | None = None
    requires: tuple[Entry, ...] | None = None
    adds: tuple[Entry, ...] | None = None
    removes: tuple[Entry, ...] | None = None
    operation: tuple[Operation, ...] | None = None
    validators: tuple[Entry, ...] | None = None
    failure_modes: tuple[Entry, ...] | None = None
    effect: str | None = None
    wants: tuple[Entry, ...] | None = None
    details: tuple["SlotDetail", ...] = ()


class SlotDetail(NamedTuple):
    """What a slot says beyond its type. The fields after `line` are named as its keys in contract.yaml."""

    side: Literal["inputs", "outputs"]
    slot: str
    line: int
    # False where no `type` is given: the `Slot` then holds the JSON type, and rules infer the rest.
    is_typed: bool = True
    json: str | None = None
    description: str | None = None
    optional: bool = False
    list: bool = False
    default: str | None = None
    value: str | None = None
    enum: tuple[str, ...] = ()
    of: tuple[str, ...] = ()
    beside: tuple[str, ...] = ()
    links: tuple[str, ...] = ()


class Edge(NamedTuple):
    source: str
    type: str
    target: str

    @property
    def spellings(self) -> set["Edge"]:
        """The ways to write this edge: two, where the bundled rules make it symmetric."""
        return {self, Edge(self.target, self.type, self.source)} if self.type in SYMMETRIC_TYPES else {self}

    def __str__(self) -> str:
        return " ".join(self)


class DeclaredEdge(NamedTuple):
    type: EdgeType
    written: str
    line: int
    # Under keys such as `dependencies` a name may be a tool or a package, so it counts only where it is a skill.
    optional: bool = False


@dataclass(frozen=True, slots=True)
class Skill:
    id: str
    name: str
    root: Path
    path: str
    file: str
    plugin: str | None
    description: str | None
    fields: tuple[Field, ...]
    edges: tuple[DeclaredEdge, ...]
    contract: Contract | None
    body: str
    body_line: int
    # Other paths at which links make the same skill appear.
    aliases: tuple[str, ...] = ()

    def metadata(self, key: str) -> str:
        """The value under `metadata` in its front matter, or "" where there is none."""
        return next((each.value for each in self.fields if each.key == f"metadata.{key}"), "")

    @property
    def contract_file(self) -> str:
        """Where its contract is, or would be written."""
        return self.contract.file if self.contract else f"{self.path}/{CONTRACT_NAME}".removeprefix("./")


class Problem(NamedTuple):
    """Something that the reader noticed. How much it matters is for the rules to say."""

    kind: ProblemKind
    root: Path
    file: str
    line: int
    message: str
    skill: str | None = None


# How the reader of one file tells of a problem: its kind, line and message.
Report = Callable[[ProblemKind, int, str], None]

# Whether the config leaves out a file or folder, by its path and its root.
Excluded = Callable[[str, Path], bool]


@dataclass(frozen=True, slots=True)
class ParsedLibrary:
    """The skills of a library's files, with what the walk saw on the way."""

    skills: tuple[Skill, ...]
    problems: tuple[Problem, ...]
    # Those that a skill in an earlier root hides.
    shadowed: tuple[Skill, ...] = ()
    # The folders that were walked, by their paths on disk: each name, and whether it is a folder.
    listings: Mapping[str, Mapping[str, bool]] = field(default_factory=dict)
    # The paths on disk that are links, and the bytes of the manifests and .gitignore files.
    links: Sequence[str] = ()
    settings: Mapping[str, bytes | OSError] = field(default_factory=dict, compare=False)
    # What the config excludes, and the folders of ignored worktrees and build copies.
    excluded: Excluded | None = field(default=None, compare=False)
    left_out: Collection[tuple[Path, str]] = ()
    # For each SKILL.md that is a link to elsewhere in its root: the path of the real file.
    real_files: Mapping[tuple[Path, str], str] = field(default_factory=dict)


class Document(NamedTuple):
    """A file that is read for what it refers to. A SKILL.md has its skill's id, and any other file its own path.

    Relative links start at `path`. `owner` is the part that the file belongs to, and `home` that part's folder.
    """

    id: str
    kind: DocumentKind
    root: Path
    file: str
    path: str
    owner: str
    home: str
    name: str = ""
    plugin: str | None = None
    description: str | None = None
    fields: tuple[Field, ...] = ()
    body: str = ""
    body_line: int = 1


# Where a name is written, which decides the nearest skill that it can mean.
Referrer = Skill | Document


class Part(NamedTuple):
    """A skill, an agent, a command or any other thing that a client loads. `file` is the one that defines it."""

    id: str
    kind: str
    name: str
    root: Path
    file: str
    line: int = 1
    plugin: str | None = None
    description: str | None = None
