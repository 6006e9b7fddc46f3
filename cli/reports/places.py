"""Findings' paths for CI services, which count from the top of the checkout and not from the library's root."""

import os
from pathlib import Path

from skilllog import Finding


def checkout_path(finding: Finding) -> str | None:
    """A finding's path in the checkout, or None where it has no file or the file is outside."""
    if finding.path is None:
        return None
    file = finding.root.resolve() / finding.path
    tops = (Path(top).resolve() for top in (os.environ.get("GITHUB_WORKSPACE"), ".") if top)
    return next((file.relative_to(top).as_posix() for top in tops if file.is_relative_to(top)), None)
