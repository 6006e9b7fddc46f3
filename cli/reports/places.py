"""Findings' paths for CI services, which count from the top of the checkout and not from the library's root."""

import os
from pathlib import Path

from skilllog import Finding


def checkout_path(finding: Finding) -> str | None:
    """A finding's path in the checkout, or None where it has no file or the file is outside."""
    return path_in_checkout(finding.root.resolve() / finding.path) if finding.path else None


def path_in_checkout(file: Path) -> str | None:
    """GitHub shows nothing at a path through a link, so this is the real file's, unless only the link is inside."""
    tops = [Path(top).resolve() for top in (os.environ.get("GITHUB_WORKSPACE"), ".") if top]
    paths = (Path(os.path.realpath(file)), Path(os.path.normpath(file.absolute())))
    return next((path.relative_to(top).as_posix() for path in paths for top in tops if path.is_relative_to(top)), None)
