"""CI services place a finding by its path from the top of the checkout, not from the library's root."""

import os
from pathlib import Path

from skilllog import Finding


def checkout_path(finding: Finding) -> str | None:
    """None for a finding with no file, or with one outside the checkout."""
    if finding.path is None:
        return None
    file = finding.root.resolve() / finding.path
    tops = (Path(top).resolve() for top in (os.environ.get("GITHUB_WORKSPACE"), ".") if top)
    return next((file.relative_to(top).as_posix() for top in tops if file.is_relative_to(top)), None)
