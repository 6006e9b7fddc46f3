"""The files that a skill brings beside its SKILL.md and contract."""

import os
from collections.abc import Container, Iterator
from hashlib import file_digest
from pathlib import Path

from .discovery import SKIPPED_FOLDERS
from .folders import list_folder
from .model import Skill

NOT_BUNDLED = SKIPPED_FOLDERS | {".skilllog", ".venv", ".DS_Store"}


def bundled_files(skill: Skill, skill_folders: Container[tuple[Path, str]]) -> Iterator[str]:
    """A skill's bundled files, as paths from its folder. A link counts as a file; a nested skill keeps its own."""
    prefix = "" if skill.path == "." else f"{skill.path}/"
    own = {skill.file, skill.contract and skill.contract.file}
    waiting = [""]
    for inner in waiting:
        for name, is_folder in list_folder(f"{skill.root}/{prefix}{inner}").items():
            path = f"{prefix}{inner}{name}"
            if name in NOT_BUNDLED or path in own or (skill.root, path) in skill_folders:
                continue
            if is_folder:
                waiting.append(f"{inner}{name}/")
            else:
                yield f"{inner}{name}"


def content_of(file: Path) -> bytes:
    """A digest of a file's content. A link is not followed, and what cannot be read equals nothing else."""
    try:
        if file.is_symlink():
            return os.fsencode(file.readlink())
        if file.is_file():
            with file.open("rb") as opened:
                return file_digest(opened, "blake2b").digest()
    except OSError:
        pass
    return os.fsencode(file)
