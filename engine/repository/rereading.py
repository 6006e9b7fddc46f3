"""Reads one skill again, where that is sure to give what reading the whole library would."""

import os
import posixpath
from dataclasses import replace
from pathlib import Path

from .contracts import read_contract
from .edges import read_edges
from .files import File, read_bytes, read_text
from .markdown.front_matter import flatten, read_document
from .model import Problem, Skill

_SKILL_NAME, _CONTRACT_NAME = "SKILL.md", "contract.yaml"


def reread(skill: Skill, path: str) -> tuple[Skill, list[Problem]] | None:
    """The skill after a change to one of its two files, with that file's problems.

    None where the change could reach further: a new name, a link, or a file that came or went.
    """
    real_path = os.fspath(skill.root / path)
    if skill.aliases or Path(real_path).is_symlink() or not Path(real_path).is_file():
        return None
    problems: list[Problem] = []
    file, name = File(skill.root, path, real_path), posixpath.basename(path)
    report = file.reporter(problems)
    text = read_text(file, lambda each: read_bytes(each.real_path), report, report_mark=name == _SKILL_NAME)
    if text is None:
        return None
    if name == _SKILL_NAME and path == skill.file:
        document = read_document(text, report)
        if (document.name or posixpath.basename(skill.path)) != skill.name:
            return None
        changed = replace(
            skill,
            description=document.description,
            fields=flatten(document.pairs),
            edges=read_edges(document.pairs, report),
            body=document.body,
            body_line=document.body_line,
        )
    elif name == _CONTRACT_NAME and skill.contract and path == skill.contract.file:
        changed = replace(skill, contract=read_contract(text, path, report))
    else:
        return None
    return changed, [problem._replace(skill=skill.id) for problem in dict.fromkeys(problems)]
