"""Findings, as a compiler would report them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from rich.text import Text

from skilllog import Finding, Report
from skilllog.dsl import SEVERITIES, plural

from .text import SEVERITY_STYLES, line

_FEWEST_FOLDED = 3
_PLACES_SHOWN = 3


def report_lines(report: Report, first_root: Path, *, fold: bool = True, hint: str = "") -> Iterator[Text]:
    """A report as text. A repeated fault is one entry, where it first occurs. So are all the notes of one rule.

    `hint` says how to see them all.
    """
    groups: dict[object, list[Finding]] = defaultdict(list)
    for finding in report.findings:
        groups[_fault_of(finding)].append(finding)
    for finding in report.findings:
        group = groups[_fault_of(finding)]
        if not fold or len(group) < _FEWEST_FOLDED:
            yield from finding_lines(finding, first_root)
        elif finding is group[0]:
            yield from finding_lines(finding, first_root)
            yield _more_like_it(group[1:], first_root, hint)


def _fault_of(finding: Finding) -> tuple[str, str, str]:
    return finding.rule, finding.severity, "" if finding.severity == "note" else finding.fault or finding.message


def _more_like_it(others: list[Finding], first_root: Path, hint: str) -> Text:
    places = list(dict.fromkeys(filter(None, (place_of(finding, first_root) for finding in others))))
    shown = ", ".join(places[:_PLACES_SHOWN]) + (f", ...{hint}" if len(places) > _PLACES_SHOWN else "")
    return line((f"    {len(others):,} more like it", "bold"), f": {shown}" if shown else "")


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
    """A finding's `path:line`. A later root is named, since one path can be in two."""
    if finding.path is None:
        return ""
    path = finding.path if finding.root == first_root else (finding.root / finding.path).as_posix()
    return f"{path}:{finding.line}" if finding.line else path


def summary(report: Report) -> str:
    counts = Counter(finding.severity for finding in report.findings)
    found = ", ".join(plural(counts[severity], severity) for severity in SEVERITIES if counts[severity])
    others = {
        "ignored": report.ignored,
        "in the baseline": report.baselined,
        "mended since the baseline": report.mended,
        "from before the change": report.existing,
    }
    aside = ", ".join(f"{count:,} {what}" for what, count in others.items() if count)
    return f"{plural(report.skills, 'skill')}: {found or 'no findings'}" + (f" ({aside})" if aside else "")
