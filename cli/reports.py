"""Reports for CI: GitHub's annotations, and SARIF 2.1.0 within the limits of its code scanning."""

import json
import os
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import quote

from skilllog import Finding, Library, Report, operations
from skilllog.engine.printing import printable
from skilllog.operations import Definition

# GitHub refuses a whole file that is over either of the first two.
MAX_RESULTS = 25_000
MAX_ZIPPED_BYTES = 10_000_000
_MAX_DESCRIBED = 1_000
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
# In a message, braces mark a placeholder and brackets a link.
_AS_TEXT = str.maketrans({"{": "{{", "}": "}}", "[": "\\[", "]": "\\]", "\\": "\\\\"})

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def as_annotations(report: Report) -> str:
    return "".join(map(_annotation, report.findings))


def _annotation(finding: Finding) -> str:
    file = checkout_path(finding) or (finding.path and (finding.root / finding.path).as_posix())
    given = {"file": file, "line": file and finding.line, "title": finding.rule}
    properties = ",".join(f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in given.items() if value)
    message = "\n".join(filter(None, (finding.message, finding.help))).translate(_IN_MESSAGE)
    return printable(f"::{_COMMANDS[finding.severity]} {properties}::{message}") + "\n"


def as_sarif(report: Report, library: Library) -> tuple[str, str | None]:
    """A report as a SARIF log, and a warning if its mildest findings did not fit."""
    definitions = {each.name: each for each in library.rules() if each.kind == "invariant"}
    findings = [_placed(each, definitions.get(each.rule), library) for each in report.findings[:MAX_RESULTS]]
    while True:
        counts = f"the {len(findings):,} gravest of {len(report.findings):,} findings"
        warning = f"the SARIF holds {counts}, since GitHub takes no more" if report.findings[len(findings) :] else None
        text = _log(findings, definitions, warning)
        if len(text) <= MAX_ZIPPED_BYTES or len(zlib.compress(text.encode())) <= MAX_ZIPPED_BYTES or not findings:
            return text, warning
        findings = findings[: len(findings) // 2]


def _log(findings: Sequence[Finding], definitions: Mapping[str, Definition], warning: str | None) -> str:
    from importlib.metadata import version

    rules = {rule: index for index, rule in enumerate(sorted({finding.rule for finding in findings}))}
    bases: dict[Path, str] = {}
    described = [_rule(name, definitions.get(name)) for name in rules]
    run: dict[str, Any] = {
        "tool": {"driver": {"name": "skilllog", "version": version("skilllog"), "rules": described}},
        "results": [_result(finding, rules[finding.rule], bases) for finding in findings],
    }
    if bases:
        run["originalUriBaseIds"] = {name: {"uri": f"{_root_uri(root)}/"} for root, name in bases.items()}
    if warning:
        notices = [{"level": "warning", "message": _message(warning)}]
        run["invocations"] = [{"executionSuccessful": True, "toolExecutionNotifications": notices}]
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(name: str, definition: Definition | None) -> dict[str, Any]:
    doc = " ".join((definition.doc if definition else "").split()) or name
    shown = f"`skilllog rules {name}` shows the rule, and `skilllog why` proves a finding." if definition else ""
    settings = "In skilllog.toml, the table `severity` turns it off, and an `ignore` hides some of its findings."
    return {
        "id": name,
        "shortDescription": _description("".join(doc.partition(". ")[:2]).strip()),
        "fullDescription": _description(doc),
        "help": _message(doc, shown, settings),
    }


def _placed(finding: Finding, rule: Definition | None, library: Library) -> Finding:
    """GitHub refuses a file in which one result has no place, so such a finding takes its rule's, or the config's."""
    if finding.path:
        return finding
    places = [(operations.config_folder(library.session) / "skilllog.toml", 1)]
    if rule and not rule.pack:
        files = (folder / rule.file for folder in (*library.roots, Path()))
        places[:0] = [(file, rule.line) for file in files if path_in_checkout(file)]
    for file, line in places:
        if file.is_file():
            return replace(finding, root=file.parent, path=file.name, line=line)
    skill = next(iter(library.skills.values()), None)
    return replace(finding, root=skill.root, path=skill.file, line=1) if skill else replace(finding, path=".")


def _result(finding: Finding, rule_index: int, bases: dict[Path, str]) -> dict[str, Any]:
    identity = ascii((finding.rule, finding.fact or finding.message)).encode()
    region = {"startLine": max(finding.line or 1, 1)}
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": _message(finding.message or finding.rule, finding.help),
        "partialFingerprints": {"fact/v1": sha256(identity).hexdigest()},
        "locations": [{"physicalLocation": {"artifactLocation": _artifact(finding, bases), "region": region}}],
    }


def _artifact(finding: Finding, bases: dict[Path, str]) -> dict[str, str]:
    if path := checkout_path(finding):
        return {"uri": quote(path, errors="surrogateescape")}
    base = bases.setdefault(finding.root, f"ROOT{len(bases) + 1}")
    return {"uri": quote(finding.path or "", errors="surrogateescape"), "uriBaseId": base}


def _root_uri(root: Path) -> str:
    return root.resolve().as_uri().rstrip("/")


def _description(text: str) -> dict[str, str]:
    """The text, cut where it would be too long, but not inside an escape."""
    kept = text[:_MAX_DESCRIBED]
    while len((message := _message(kept + "..." * (kept != text)))["text"]) > _MAX_DESCRIBED:
        kept = kept[:-10]
    return message


def _message(*lines: str) -> dict[str, str]:
    return {"text": "\n".join(printable(line).translate(_AS_TEXT) for line in lines if line)}


def checkout_path(finding: Finding) -> str | None:
    """A finding's path from the checkout's top, or None where it has no file or the file is outside."""
    return path_in_checkout(finding.root.resolve() / finding.path) if finding.path else None


def path_in_checkout(file: Path) -> str | None:
    """GitHub shows nothing at a path through a link, so this is the real file's, unless only the link is inside."""
    tops = [Path(top).resolve() for top in (os.environ.get("GITHUB_WORKSPACE"), ".") if top]
    paths = (Path(os.path.realpath(file)), Path(os.path.normpath(file.absolute())))
    return next((path.relative_to(top).as_posix() for path in paths for top in tops if path.is_relative_to(top)), None)
