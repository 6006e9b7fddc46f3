"""Writes configuration files: the starter files, and formatted rules."""

import json
import os
import tomllib
from collections.abc import Iterable
from pathlib import Path

from skilllog.dsl import BadInput, Source, format_rules
from skilllog.rules import STARTER

from ..files.text_files import as_saved, read_file, read_text, replace_file, write_files
from .config import PACKS_FOLDER
from .rule_files import MAX_RULE_MEBIBYTES, RULE_SUFFIXES


def write_starter(folder: Path) -> list[Path]:
    starters = sorted(file for file in STARTER.iterdir() if file.is_file())
    try:
        folder.mkdir(parents=True, exist_ok=True)
        present = {file.name.lower(): file for file in folder.iterdir()}
        for file in filter(None, (present.get(starter.name) for starter in starters)):
            raise BadInput(f"{file} exists already, so nothing was written")
    except OSError as fault:
        raise BadInput(f"{folder} cannot be written to: {fault.strerror}") from None
    write_files({folder / starter.name: starter.read_bytes() for starter in starters})
    return [folder / starter.name for starter in starters]


def add_to_config(config: Path, rule_file: str) -> bool:
    """Names a rule file in a config, which is made if need be. One that has a `rules` key is left to its author."""
    if config.is_symlink():
        return False
    try:
        saved = config.read_bytes() if config.exists() else b""
        if "rules" in tomllib.loads(text := saved.decode("utf-8-sig").replace("\r\n", "\n")):
            return False
    except (OSError, ValueError):
        return False
    replace_file(config, as_saved(f"rules = [{json.dumps(rule_file, ensure_ascii=False)}]\n{text}", saved))
    return True


def rule_files_in(paths: Iterable[Path]) -> list[Path]:
    """The files given, and the rule files in the folders given, but for copied packs and links that leave."""
    found = []
    for path in paths:
        if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on an overlong name
            below = (file for file in path.rglob("*") if file.suffix.lower() in RULE_SUFFIXES and file.is_file())
            own = (file for file in below if PACKS_FOLDER not in file.relative_to(path).parts)
            found += sorted(file for file in own if file.resolve().is_relative_to(path.resolve()))
        elif path.suffix.lower() in RULE_SUFFIXES:
            found.append(path)
        else:
            raise BadInput(f"{path} is neither a folder nor a .skl file")
    return found


def format_files(paths: Iterable[Path], *, write: bool) -> list[Path]:
    """The rule files whose layout is off, formatted if `write`. Line endings and byte order marks stay."""
    texts = {file: read_text(file, file.as_posix(), MAX_RULE_MEBIBYTES) for file in rule_files_in(paths)}
    formatted = {file: format_rules(Source(file.as_posix(), text, file)) for file, text in texts.items()}
    changed = [file for file in texts if formatted[file] != texts[file]]
    for file in changed if write else ():  # only once all have parsed
        replace_file(file.resolve(), as_saved(formatted[file], read_file(file)))
    return changed
