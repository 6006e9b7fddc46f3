"""GitHub's workflow commands, which it shows as annotations on a pull request."""

from skilllog import Finding, Report
from skilllog.engine.printing import printable

from .places import checkout_path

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
