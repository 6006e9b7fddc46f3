"""Findings, as a compiler would report them."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from rich.text import Text

from skilllog import SEVERITIES, Finding, Report, plural

from .text import SEVERITY_STYLES, line


def report_lines(report: Report, first_root: Path) -> Iterator[Text]:
    for finding in report.findings:
        yield from finding_lines(finding, first_root)


def finding_lines(finding: Finding, first_root: Path) -> Iterator[Text]:
    place = place_of(finding, first_root)
    yield line(
        (f"{place}: " if place else "", "bold"),
        (finding.severity, SEVERITY_STYLES[finding.severity]),
        f": {finding.message} ",
        (f"[{finding.rule}]", "dim"),
    )
    if finding.help:
        yield line((f"    {finding.help}", "dim"))


def place_of(finding: Finding, first_root: Path) -> str:
    """A later root is named, since one path can be in two."""
    if finding.path is None:
        return ""
    path = finding.path if finding.root == first_root else (finding.root / finding.path).as_posix()
    return f"{path}:{finding.line}" if finding.line else path


def summary(report: Report) -> str:
    counts = Counter(finding.severity for finding in report.findings)
    found = ", ".join(plural(counts[severity], severity) for severity in SEVERITIES if counts[severity])
    ignored = f" ({report.ignored:,} ignored)" if report.ignored else ""
    return f"{plural(report.skills, 'skill')}: {found or 'no findings'}{ignored}"
