"""Findings as a compiler reports them: one entry for each cause, with its source line and its places.

A line is given as the parts for `line`, so that a check whose output goes to a pipe never imports Rich.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from skilllog.dsl import SEVERITIES, plural
from skilllog.engine.check import Finding, Report, quoted_span
from skilllog.engine.printing import printable

Parts = Sequence[str | tuple[str, str]]

SEVERITY_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold cyan"}

_FILES_SHOWN = 5
_LINES_SHOWN = 8


def by_cause(findings: Iterable[Finding]) -> list[list[Finding]]:
    """The findings that have one cure, in the order in which each cause first occurs."""
    groups = defaultdict(list)
    for finding in findings:
        groups[finding.rule, finding.severity, finding.fault or finding.message].append(finding)
    return list(groups.values())


def report_parts(groups: Iterable[Sequence[Finding]], first_root: Path) -> Iterator[Parts]:
    """An entry for each group: its first finding in full, and then where the others are."""
    for number, (first, *others) in enumerate(groups):
        if number:
            yield ()
        yield _headline(first, first_root)
        yield from _quotation(first)
        yield from _help(first)
        if others:
            is_told = first.fault in ("", first.help) or first.fault in first.message
            yield [(f"    {len(others):,} more like it", "bold"), ":" if is_told else f", since {first.fault}:"]
            yield from _places(others, first_root)


def finding_parts(finding: Finding, first_root: Path) -> list[Parts]:
    """One finding with its help, for where its source is shown apart."""
    return [_headline(finding, first_root), *_help(finding)]


def plain_text(lines: Iterable[Parts]) -> str:
    joined = ("".join(part if isinstance(part, str) else part[0] for part in parts) for parts in lines)
    return "".join(f"{printable(each)}\n" for each in joined)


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


def _headline(finding: Finding, first_root: Path) -> Parts:
    place = ":".join(str(each) for each in (_path(finding, first_root), finding.path and finding.line) if each)
    severity = finding.severity, SEVERITY_STYLES[finding.severity]
    return (place and f"{place}: ", "bold"), severity, f": {finding.message} ", (f"[{finding.rule}]", "dim")


def _help(finding: Finding) -> list[Parts]:
    return [[(f"    {finding.help}", "dim")]] if finding.help else []


def _quotation(finding: Finding) -> Iterator[Parts]:
    """The source line, with a mark under what the message quotes of it."""
    if not (text := finding.excerpt):
        return
    number = f"{finding.line:>6}"
    yield (f"{number} | ", "blue"), text
    if span := quoted_span(finding.message, text):
        indent, width = (_width(text[: span[0]]), _width(text[slice(*span)]))
        yield (f"{' ' * len(number)} | ", "blue"), (" " * indent + "^" * width, SEVERITY_STYLES[finding.severity])


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(printable(text))


def _places(findings: Sequence[Finding], first_root: Path) -> Iterator[Parts]:
    by_file = defaultdict(list)
    for finding in findings:
        by_file[_path(finding, first_root) or finding.message].append(finding.line if finding.path else None)
    files = list(by_file.items())
    for path, found in files[:_FILES_SHOWN]:
        lines = [str(each) for each in dict.fromkeys(found) if each]
        shown = ", ".join(lines[:_LINES_SHOWN]) + (", ..." if lines[_LINES_SHOWN:] else "")
        yield [f"      {path}{shown and ':'}{shown}"]
    if rest := files[_FILES_SHOWN:]:
        yield [(f"      and {sum(len(found) for _, found in rest):,} in {plural(len(rest), 'other file')}", "dim")]


def _path(finding: Finding, first_root: Path) -> str:
    """A later root is named, since one path can be in two."""
    if finding.path is None:
        return ""
    return finding.path if finding.root == first_root else (finding.root / finding.path).as_posix()
