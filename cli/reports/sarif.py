"""SARIF 2.1.0, which code scanning services and editors read."""

import json
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import quote

from skilllog import Finding, Report, printable

from .places import checkout_path

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
# In a message, braces mark a placeholder and brackets a link.
_AS_TEXT = str.maketrans({"{": "{{", "}": "}}", "[": "\\[", "]": "\\]", "\\": "\\\\"})


def as_sarif(report: Report, descriptions: Mapping[str, str]) -> str:
    """A report as a SARIF log. `descriptions` says what each rule asks for."""
    from importlib.metadata import version

    rules = {rule: index for index, rule in enumerate(sorted({finding.rule for finding in report.findings}))}
    bases: dict[Path, str] = {}
    results = [_result(finding, rules[finding.rule], bases) for finding in report.findings]
    described = [{"id": rule, "shortDescription": _message(descriptions.get(rule) or rule)} for rule in rules]
    run: dict[str, Any] = {
        "tool": {"driver": {"name": "skilllog", "version": version("skilllog"), "rules": described}},
        "results": results,
    }
    if bases:
        run["originalUriBaseIds"] = {name: {"uri": f"{_root_uri(root)}/"} for root, name in bases.items()}
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _result(finding: Finding, rule_index: int, bases: dict[Path, str]) -> dict[str, Any]:
    identity = ascii((finding.rule, finding.fact or finding.message)).encode()
    result = {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": _message(finding.message, finding.help),
        "partialFingerprints": {"fact/v1": sha256(identity).hexdigest()},
    }
    if finding.path is not None:
        region = {"startLine": max(finding.line or 1, 1)}
        result["locations"] = [{"physicalLocation": {"artifactLocation": _artifact(finding, bases), "region": region}}]
    return result


def _artifact(finding: Finding, bases: dict[Path, str]) -> dict[str, str]:
    if path := checkout_path(finding):
        return {"uri": quote(path, errors="surrogateescape")}
    base = bases.setdefault(finding.root, f"ROOT{len(bases) + 1}")
    return {"uri": quote(finding.path or "", errors="surrogateescape"), "uriBaseId": base}


def _root_uri(root: Path) -> str:
    return root.resolve().as_uri().rstrip("/")


def _message(*lines: str) -> dict[str, str]:
    return {"text": "\n".join(printable(line).translate(_AS_TEXT) for line in lines if line)}
