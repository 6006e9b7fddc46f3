"""Reads the Markdown file of a skill, an agent or a command, and the contract beside a skill's."""

from typing import NamedTuple

from ..model import Contract, DeclaredEdge, Field, Report


class MarkdownFile(NamedTuple):
    """A file with front matter. The body is the last `body_length` characters of the text."""

    name: str | None = None
    description: str | None = None
    fields: tuple[Field, ...] = ()
    edges: tuple[DeclaredEdge, ...] = ()
    body_length: int = 0
    body_line: int = 1

    def body_of(self, text: str) -> str:
        return text[len(text) - self.body_length :]


def read_skill_file(text: str, report: Report) -> MarkdownFile:
    from ..edges import read_edges
    from ..markdown.front_matter import flatten, read_document

    name, description, pairs, body, body_line = read_document(text, report)
    return MarkdownFile(name, description, flatten(pairs), read_edges(pairs, report), len(body), body_line)


def read_prompt_file(text: str, report: Report) -> MarkdownFile:
    """Reads an agent or a command. Clients take their front matter loosely, so only a passed limit is a fault."""
    from ..markdown.front_matter import flatten, read_document

    name, description, pairs, body, body_line = read_document(
        text, lambda kind, line, message: report(kind, line, message) if kind == "front_matter_limit" else None
    )
    return MarkdownFile(name, description, flatten(pairs), (), len(body), body_line)


def read_contract_file(text: str, report: Report) -> Contract | None:
    from .contracts import read_contract

    return read_contract(text, "", report)
