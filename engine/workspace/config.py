"""Reads skilllog.toml. It may come from a stranger's repository, so it names no program, endpoint or outside file."""

import os
import posixpath
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from skilllog import dsl
from skilllog.dsl import SEVERITIES, BadInput, Setting, Severity, Value, did_you_mean

from ..files.text_files import is_inside, parse_fault, read_text
from ..repository import lineage

CONFIG_NAME = "skilllog.toml"
PACKS_FOLDER = "skilllog-packs"

_KEYS = ("rules", "params", "severity", "ignore", "clients", "baseline", "exclude", "external", "packs")
_PIN_KEYS = ("source", "hash", "ref", "path", "commit", "version", "needs_skilllog")
_IGNORE_KEYS = ("rule", "path", "skill", "reason")
_MAX_MEBIBYTES = 1


@dataclass(frozen=True)
class Ignore:
    """Hides the findings that fit every pattern given. A pattern that fits a folder covers all below it."""

    rule: str | None
    path: str | None
    skill: str | None
    line: int

    def covers(self, rule: str, path: str | None, skills: Collection[str]) -> bool:
        return (
            (self.rule is None or fnmatchcase(rule, self.rule))
            and (self.skill is None or any(fnmatchcase(skill, self.skill) for skill in skills))
            and (self.path is None or (path is not None and _fits(path, self.path)))
        )


def _fits(path: str, pattern: str) -> bool:
    # `**/` also stands for no folder at all.
    patterns = {pattern, pattern.removeprefix("**/"), pattern.replace("/**/", "/")}
    return any(fnmatchcase(part, each) for part in lineage(path) for each in patterns)


@dataclass(frozen=True)
class Pin:
    """Where a copied pack of rules came from, and the hash of its files then. `line` is its place in the config."""

    name: str
    source: str
    hash: str
    ref: str = ""
    path: str = ""
    commit: str = ""
    version: str = ""
    needs_skilllog: str = ""
    line: int = 1

    def require_usable(self) -> None:
        if not re.fullmatch("[a-z0-9][a-z0-9_-]{0,99}", self.name):
            raise BadInput(f"`{self.name}` cannot name a pack; use lower-case letters, digits, `-` and `_`")
        if not self.needs_skilllog:
            return
        from importlib.metadata import version

        if not re.fullmatch(r"\d{1,9}(\.\d{1,9}){0,2}", self.needs_skilllog):
            raise BadInput(f'in the pack `{self.name}`, write the least version as in needs_skilllog = "0.1"')
        needed, own = ([*map(int, re.findall(r"\d+", each))] for each in (self.needs_skilllog, version("skilllog")))
        if needed > own:
            wanted = f"the pack `{self.name}` needs skilllog {self.needs_skilllog} or later"
            raise BadInput(f"{wanted}, and this is {version('skilllog')}; upgrade it")


@dataclass(frozen=True)
class Config:
    rules: tuple[str, ...] = ()  # the user's own, and then the packs' folders
    packs: Mapping[str, Pin] = field(default_factory=dict)
    params: Mapping[str, Setting] = field(default_factory=dict)
    severities: Mapping[str, Severity | None] = field(default_factory=dict)  # None is off
    ignores: tuple[Ignore, ...] = ()
    baseline: Path | None = None
    exclude: tuple[str, ...] = ()
    file: Path | None = None
    name: str = CONFIG_NAME  # the file's path from the first root
    # Where the file lies above the first root: the path from its folder of each root below it, the first one first.
    prefixes: Mapping[Path, str] = field(default_factory=dict)

    @property
    def is_above(self) -> bool:
        return bool(self.prefixes)

    def excludes(self, path: str, root: Path | None = None) -> bool:
        """Whether a file or folder, by its path from a root (the first by default), is not to be read."""
        prefix = self.prefixes.get(root or next(iter(self.prefixes), Path()))
        return any(_fits(f"{prefix}/{path}" if prefix else path, pattern) for pattern in self.exclude)

    def path_of(self, root: Path, path: str) -> str:
        """A path from a root as the config's patterns see it."""
        return path_from(self.file.parent, root, path) if self.file and self.is_above else path


def path_from(folder: Path, root: Path, path: str) -> str:
    """A path from a root, as a run from a real folder above it has it. In a root outside the folder, it is the same.

    That run finds a linked folder at its real place, if the place is below it.
    """
    real_root = root.resolve()
    if not real_root.is_relative_to(folder):
        return path
    file = real_root / path
    real = Path(os.path.realpath(file)) if os.path.isdir(file) else Path(os.path.realpath(file.parent), file.name)  # noqa: PTH112
    return posixpath.normpath((real if real.is_relative_to(folder) else file).relative_to(folder).as_posix())


def read_config(file: Path, roots: Sequence[Path]) -> Config:
    """Reads the config in the first root, or in a real folder above it."""
    folder, real_roots = file.parent.resolve(), {root: root.resolve() for root in roots}
    steps = len(real_roots[roots[0]].relative_to(folder).parts)
    name = "../" * steps + CONFIG_NAME
    if not is_inside(file, [folder]):
        raise BadInput(f"{name}: it is a link that leaves the library")
    with _reading(file, name) as (data, text):
        config = _parse(data, text, file.parent)
    below = {root: real for root, real in real_roots.items() if steps and real.is_relative_to(folder)}
    prefixes = {root: "/".join(real.relative_to(folder).parts) for root, real in below.items()}
    return replace(config, file=file, name=name, prefixes=prefixes)


def config_at(folder: Path) -> Config:
    """The config that lies in a folder, or an empty one."""
    return read_config(file, [folder]) if (file := config_file(folder)) else Config()


def read_manifest(file: Path) -> dict[str, Any]:
    """What a pack says of itself."""
    with _reading(file, file.name) as (data, _):
        return _text_table(data, ("name", "version", "needs_skilllog"), "")


@contextmanager
def _reading(file: Path, name: str) -> Iterator[tuple[dict[str, Any], str]]:
    """Gives a TOML file's data and text, and puts its name before any fault that the block finds."""
    import tomllib

    text = read_text(file, name, _MAX_MEBIBYTES)
    try:
        yield tomllib.loads(text, parse_float=Decimal), text
    except BadInput as fault:
        raise BadInput(f"{name}: {fault}") from None
    except (ValueError, RecursionError) as fault:
        raise BadInput(f"{name}: it is not TOML: {parse_fault(fault)}") from None


def _text_table(table: object, keys: Collection[str], where: str) -> dict[str, Any]:
    if not isinstance(table, dict) or not all(isinstance(each, str) and "\0" not in each for each in table.values()):
        raise BadInput(f'each value{where} is text in quotes, as in version = "1.0"')
    return _known(table, keys, where)


def _pin(name: str, table: object, text: str) -> Pin:
    values = {"source": "", "hash": ""} | _text_table(table, _PIN_KEYS, f" in [packs.{name}]")
    return Pin(name, **values, line=text.count("\n", 0, max(0, text.find(f"[packs.{name}]"))) + 1)


def _parse(data: dict[str, Any], text: str, root: Path) -> Config:
    _known(data, _KEYS, "")
    packs = {name: _pin(name, table, text) for name, table in _table(data, "packs").items()}
    lists = {key: ",".join(_texts(data[key], key)) for key in ("clients", "external") if key in data}
    return Config(
        rules=(*_texts(data.get("rules", []), "rules"), *(f"{PACKS_FOLDER}/{name}" for name in packs)),
        packs=packs,
        params={name: _param(name, value) for name, value in _table(data, "params").items()} | lists,
        severities={rule_name(rule): _severity(rule, word) for rule, word in _table(data, "severity").items()},
        ignores=_ignores(data.get("ignore", []), text),
        baseline=_baseline(data["baseline"], root) if "baseline" in data else None,
        exclude=tuple(map(_pattern, _texts(data.get("exclude", []), "exclude"))),
    )


def config_file(root: Path) -> Path | None:
    """The config file in any letter case, so that a library behaves alike on every file system."""
    try:
        return max((file for file in root.iterdir() if file.name.lower() == CONFIG_NAME), default=None)
    except OSError as fault:
        raise BadInput(f"{root} cannot be read: {fault.strerror}") from None


def _known(table: dict[str, Any], keys: Collection[str], where: str) -> dict[str, Any]:
    for key in table.keys() - keys:
        hint = did_you_mean(key, keys) or f"the keys are {', '.join(keys)}"
        raise BadInput(f"there is no key `{key}`{where}; {hint}")
    return table


def _table(data: dict[str, Any], key: str) -> dict[str, Any]:
    if not isinstance(table := data.get(key, {}), dict):
        raise BadInput(f"`{key}` is a table: write [{key}], then a line for each entry")
    return table


def _texts(value: object, key: str) -> tuple[str, ...]:
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(each, str) and each for each in values):
        raise BadInput(f'`{key}` is a list of text, as in {key} = ["first", "second"]')
    return tuple(map(str, values))


def _baseline(written: object, root: Path) -> Path:
    if not isinstance(written, str) or not written.lower().endswith(".json") or "\0" in written:
        raise BadInput('`baseline` is a JSON file, as in baseline = "skilllog-baseline.json"')
    path = root / written.replace("\\", "/")
    if not is_inside(path, [root]):
        raise BadInput(f"the baseline {written} is outside the library; name it with --baseline to use it")
    return path


def _param(name: str, value: object) -> Setting:
    if isinstance(value, list) and name in ("rules", "exclude"):
        raise BadInput(f'`{name}` stands in [params]{_misplaced(name)}, and a param of that name is written "${name}"')
    return tuple(_param_value(name, item) for item in value) if isinstance(value, list) else _param_value(name, value)


def _param_value(name: str, value: object) -> Value:
    if isinstance(value, str):
        return value
    if isinstance(value, int | Decimal) and (number := dsl.parse_number(str(value))) is not None:
        return number
    if dsl.is_too_large(str(value)):
        raise BadInput(f"the param `{name}` is too large; {dsl.EXACT_RANGE}")
    raise BadInput(f"the param `{name}` must be text, a number or a list of them{_misplaced(name)}")


def _severity(rule: str, word: object) -> Severity | None:
    known: dict[str, Severity | None] = {**{severity: severity for severity in SEVERITIES}, "off": None}
    if not isinstance(word, str) or word.lower() not in known:
        raise BadInput(f"the severity of `{rule}` must be one of {', '.join(known)}{_misplaced(rule)}")
    return known[word.lower()]


def _misplaced(key: str) -> str:
    return f"; the setting `{key}` goes above the first [table]" if key in _KEYS else ""


def rule_name(written: str) -> str:
    return written.lower().replace("-", "_")


def _ignores(entries: object, text: str) -> tuple[Ignore, ...]:
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise BadInput("write each ignore as [[ignore]], then its rule, path or skill")
    # tomllib keeps no positions.
    headers = [n for n, line in enumerate(text.split("\n"), 1) if re.match(r"\s*\[\[\s*ignore\s*\]\]", line)]
    lines = headers if len(headers) == len(entries) else [1] * len(entries)
    return tuple(
        _ignore(_known(entry, _IGNORE_KEYS, " in an ignore"), line) for entry, line in zip(entries, lines, strict=True)
    )


def _ignore(entry: dict[str, Any], line: int) -> Ignore:
    if not all(isinstance(value, str) and value for value in entry.values()):
        raise BadInput(f"each value of the ignore at line {line} is one text; write an [[ignore]] for each")
    if entry.keys() <= {"reason"}:
        raise BadInput(f"the ignore at line {line} needs a rule, a path or a skill")
    rule, path = entry.get("rule"), entry.get("path")
    return Ignore(rule and rule_name(rule), path and _pattern(path), entry.get("skill"), line)


def _pattern(written: str) -> str:
    return written.replace("\\", "/").removeprefix("./").strip("/") or "."
