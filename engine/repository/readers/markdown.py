"""Reads the file of a skill, an agent, a command or a rule, and the contract beside a skill's."""

import re
from typing import NamedTuple

from ..model import Contract, DeclaredEdge, Field, ProblemKind, Report

_TOML_PROMPT = re.compile(r"""^prompt[ \t]*+=[ \t]*+(?:(?:"{3}|'{3})\n)?""", re.MULTILINE)
_WORKFLOW_NAME = re.compile(r"""\bexport\s++const\s++meta\s*+=\s*+\{[^{}]*?\bname["']?\s*+:\s*+["'`]([^"'`\n]++)""")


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
    """Reads an agent, a command or a rule. These need no front matter, so only one with keys can have a fault."""
    from ..markdown.front_matter import SKIPPED, flatten, read_document

    faults: list[tuple[ProblemKind, int, str]] = []
    name, description, pairs, body, body_line = read_document(text, lambda *fault: faults.append(fault))
    for kind, line, message in faults:
        if pairs or kind == "front_matter_limit":
            report(kind, line, message.replace(f", {SKIPPED}", ""))
    return MarkdownFile(name, description, flatten(pairs), (), len(body), body_line)


def read_toml_command(text: str, report: Report) -> MarkdownFile:
    """Reads a command of Gemini CLI's. Its body starts at the prompt, as written, so that lines keep their numbers."""
    from .settings import UnparsedError, read_settings

    try:
        settings = read_settings("command.toml", text)
    except UnparsedError as error:
        report("invalid_config", 1, f"the file is not read: {error}")
        return MarkdownFile()
    fields = tuple(Field(each.key, each.value, each.line) for each in settings if each.value and each.key != "prompt")
    description = next((field.value for field in fields if field.key == "description"), None)
    prompt = _TOML_PROMPT.search(text)
    start = text.rfind("\n", 0, prompt.end()) + 1 if prompt else len(text)
    return MarkdownFile(None, description, fields, (), len(text) - start, text.count("\n", 0, start) + 1)


def read_workflow(text: str, report: Report) -> MarkdownFile:
    """Reads the name of a workflow, which is a script that Claude Code offers as a command."""
    name = _WORKFLOW_NAME.search(text)
    return MarkdownFile(name[1] if name else None)


def read_contract_file(text: str, report: Report) -> Contract | None:
    from .contracts import read_contract

    return read_contract(text, "", report)
