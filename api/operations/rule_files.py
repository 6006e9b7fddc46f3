"""The user's rule files, as the REPL and the app read, write and enforce them."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from skilllog.dsl import BadInput, Source
from skilllog.engine import files as disk, log as logs, workspace as ws

_DEFAULT_FILE = "team.skl"


def config_folder(session: ws.Session) -> Path:
    """The folder of the skilllog.toml in use, to which its rule files are relative. With none, the first root."""
    config = session.config
    return config.file.parent if config.file else session.options.roots[0]


def files_above(session: ws.Session) -> list[Path]:
    """The config and the log that are in use from folders above the first root."""
    project = session.project
    config = [session.config.file] if session.config.file and session.config.is_above else []
    log = project.log_folder / logs.DEFAULT_LOG
    is_used = not session.options.store and project.log_folder != project.root and os.path.lexists(log)
    return [*config, log] if is_used else config


def rule_files_in_use(session: ws.Session) -> list[Path]:
    """Your rule files that are in use, as real paths."""
    return [source.path.resolve() for source in session.rules.compiled.sources if source.path and not source.pack]


def with_rule_files(session: ws.Session, *files: Path) -> ws.Session:
    """The same skills and log, as if these had been among `rules` when the library was opened."""
    options = replace(session.options, rules=(*session.options.rules, *files))
    other = session.with_rules(options=options)
    other.program  # noqa: B018 - compiles now, so that a fault is raised where it was made
    return other


def read_rules(file: Path) -> str | None:
    """A rule file's text, or None where there is no such file yet."""
    path = _rule_file(file)
    return disk.read_text(path, path.as_posix(), ws.MAX_RULE_MEBIBYTES) if path.exists() else None


def write_rules(file: Path, text: str) -> None:
    """Writes a rule file whole, or not at all. One that exists keeps its line endings."""
    path = _rule_file(file)
    if not path.parent.is_dir():
        raise BadInput(f"there is no folder {path.parent}")
    disk.replace_file(path, disk.as_saved(text, disk.read_file(path) if path.is_file() else b""))


def main_rule_file(session: ws.Session) -> Path:
    """Where a new rule goes: the config's first rule file, or team.skl in its first folder or beside it."""
    own = (each for each in session.config.rules if not each.startswith(f"{ws.PACKS_FOLDER}/"))
    first = config_folder(session) / next(own, _DEFAULT_FILE).replace("\\", "/")
    return first / _DEFAULT_FILE if first.is_dir() else first


def is_configured(session: ws.Session, file: Path) -> bool:
    """Whether the config, as it is on disk now, loads a rule file."""
    real = file.resolve()
    return any(each.path and each.path.resolve() == real for each in _configured(session).rules.compiled.sources)


def compiles_under_config(session: ws.Session, file: Path, text: str) -> bool:
    """Whether a rule file with this text compiles with the config's rules alone, as `check` would have it."""
    try:
        return bool(_configured(session, Source(file.as_posix(), text, file)).rules.compiled)
    except BadInput:
        return False


def add_to_config(session: ws.Session, file: Path) -> Path:
    """Makes the config load a rule file, and gives the config. Raises, with what to do, where it cannot."""
    real, folder, existing = file.resolve(), config_folder(session).resolve(), _configured(session).config.file
    # A new config would hide a log that is in use from above.
    if not real.is_relative_to(folder) or (not existing and files_above(session)):
        raise BadInput(f"for `skilllog check` to enforce it, give --rules {file}")
    config, written = existing or config_folder(session) / ws.CONFIG_NAME, real.relative_to(folder).as_posix()
    if not ws.add_to_config(config, written):
        raise BadInput(f'for `skilllog check` to enforce it, add "{written}" to `rules` in {config}')
    return config


def _configured(session: ws.Session, *sources: Source) -> ws.Session:
    return ws.Session.open(replace(session.options, rules=()), sources)


def _rule_file(path: Path) -> Path:
    if path.suffix.lower() not in ws.RULE_SUFFIXES:
        raise BadInput(f"a rule file's name ends in {ws.RULE_SUFFIXES[0]}, and {path} does not")
    try:
        if path.is_symlink():
            raise BadInput(f"{path} is a link; name the file itself")
    except OSError as fault:
        raise BadInput(f"{path} cannot be used: {fault.strerror}") from None
    return path
