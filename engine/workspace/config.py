"""Reads skilllog.toml. It may come from a stranger's repository, so it names no program, endpoint or outside file."""

import os
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from skilllog.dsl import EXACT_RANGE, SEVERITIES, BadInput, Severity, Value, did_you_mean, is_too_large, parse_number

from ..repository import lineage
from .text_files import parse_fault, read_text

CONFIG_NAME = "skilllog.toml"

_KEYS = ("rules", "params", "severity", "ignore", "clients", "baseline", "exclude", "external")
_IGNORE_KEYS = ("rule", "path", "skill", "reason")
_MOST_MEBIBYTES = 1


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
class Config:
    rules: tuple[str, ...] = ()
    params: Mapping[str, Value] = field(default_factory=dict)
    severities: Mapping[str, Severity | None] = field(default_factory=dict)  # None is off
    ignores: tuple[Ignore, ...] = ()
    baseline: Path | None = None
    exclude: tuple[str, ...] = ()

    def excludes(self, path: str) -> bool:
        """Whether a file or folder, by its path from a root, is not to be read."""
        return any(_fits(path, pattern) for pattern in self.exclude)


def read_config(root: Path) -> Config:
    file = _find(root)
    if file is None:
        return Config()
    if not Path(os.path.realpath(file)).is_relative_to(root.resolve()):
        raise _fault("it is a link that leaves the library")
    text = read_text(file, CONFIG_NAME, _MOST_MEBIBYTES)
    try:
        data = tomllib.loads(text, parse_float=Decimal)
    except (ValueError, RecursionError) as fault:
        raise _fault(f"it is not TOML: {parse_fault(fault)}") from None
    data = _known(data, _KEYS, "")
    lists = {key: ",".join(_texts(data[key], key)) for key in ("clients", "external") if key in data}
    return Config(
        rules=_texts(data.get("rules", []), "rules"),
        params={name: _param(name, value) for name, value in _table(data, "params").items()} | lists,
        severities={_rule_name(rule): _severity(rule, word) for rule, word in _table(data, "severity").items()},
        ignores=_ignores(data.get("ignore", []), text),
        baseline=_baseline(data["baseline"], root) if "baseline" in data else None,
        exclude=tuple(map(_pattern, _texts(data.get("exclude", []), "exclude"))),
    )


def _find(root: Path) -> Path | None:
    """The config file in any letter case, so that a library behaves alike on every file system."""
    try:
        return max((file for file in root.iterdir() if file.name.lower() == CONFIG_NAME), default=None)
    except OSError as fault:
        raise BadInput(f"{root} cannot be read: {fault.strerror}") from None


def _fault(message: str) -> BadInput:
    return BadInput(f"{CONFIG_NAME}: {message}")


def _known(table: dict[str, Any], keys: Collection[str], where: str) -> dict[str, Any]:
    for key in table.keys() - keys:
        hint = did_you_mean(key, keys) or f"the keys are {', '.join(keys)}"
        raise _fault(f"there is no key `{key}`{where}; {hint}")
    return table


def _table(data: dict[str, Any], key: str) -> dict[str, Any]:
    if not isinstance(table := data.get(key, {}), dict):
        raise _fault(f"`{key}` is a table: write [{key}], then a line for each entry")
    return table


def _texts(value: object, key: str) -> tuple[str, ...]:
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(each, str) and each for each in values):
        raise _fault(f'`{key}` is a list of text, as in {key} = ["first", "second"]')
    return tuple(map(str, values))


def _baseline(written: object, root: Path) -> Path:
    if not isinstance(written, str) or not written.lower().endswith(".json") or "\0" in written:
        raise _fault('`baseline` is a JSON file, as in baseline = "skilllog-baseline.json"')
    path = root / written.replace("\\", "/")
    if not Path(os.path.realpath(path)).is_relative_to(root.resolve()):
        raise _fault(f"the baseline {written} is outside the library; name it with --baseline to use it")
    return path


def _param(name: str, value: object) -> Value:
    if isinstance(value, str):
        return value
    if isinstance(value, int | Decimal) and (number := parse_number(str(value))) is not None:
        return number
    if is_too_large(str(value)):
        raise _fault(f"the param `{name}` is too large; {EXACT_RANGE}")
    raise _fault(f"the param `{name}` must be text or a number{_misplaced(name)}")


def _severity(rule: str, word: object) -> Severity | None:
    known: dict[str, Severity | None] = {**{severity: severity for severity in SEVERITIES}, "off": None}
    if not isinstance(word, str) or word.lower() not in known:
        raise _fault(f"the severity of `{rule}` must be one of {', '.join(known)}{_misplaced(rule)}")
    return known[word.lower()]


def _misplaced(key: str) -> str:
    return f"; the setting `{key}` goes above the first [table]" if key in _KEYS else ""


def _rule_name(written: str) -> str:
    return written.lower().replace("-", "_")


def _ignores(entries: object, text: str) -> tuple[Ignore, ...]:
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise _fault("write each ignore as [[ignore]], then its rule, path or skill")
    # tomllib keeps no positions.
    headers = [n for n, line in enumerate(text.split("\n"), 1) if re.match(r"\s*\[\[\s*ignore\s*\]\]", line)]
    lines = headers if len(headers) == len(entries) else [1] * len(entries)
    return tuple(
        _ignore(_known(entry, _IGNORE_KEYS, " in an ignore"), line) for entry, line in zip(entries, lines, strict=True)
    )


def _ignore(entry: dict[str, Any], line: int) -> Ignore:
    if not all(isinstance(value, str) and value for value in entry.values()):
        raise _fault(f"each value of the ignore at line {line} is one text; write an [[ignore]] for each")
    if entry.keys() <= {"reason"}:
        raise _fault(f"the ignore at line {line} needs a rule, a path or a skill")
    rule, path = entry.get("rule"), entry.get("path")
    return Ignore(rule and _rule_name(rule), path and _pattern(path), entry.get("skill"), line)


def _pattern(written: str) -> str:
    return written.replace("\\", "/").removeprefix("./").strip("/") or "."
