"""Where a skill lies as clients see it: in which folder of skills, and how deep."""

import os
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple


class Placement(NamedTuple):
    """A skill's place for clients. `folder` is a client's, such as `.claude/skills`, or "" if not yet installed.

    `name` is that of the skill's own folder.
    """

    folder: str
    depth: int
    scope: str
    name: str


def placement_of(root: Path, path: str) -> Placement:
    above = _steps(os.path.abspath(root))  # noqa: PTH100 - a client sees the link, not its target
    steps = (*above, *(() if path == "." else path.split("/")))
    # A root that is itself a folder of skills, or lies in one, still has that folder's client.
    for at in range(max(len(above) - 3, 0), len(steps) - 2):
        if steps[at].startswith(".") and steps[at + 1] == "skills":
            is_home = steps[:at] == _steps(os.path.expanduser("~"))  # noqa: PTH111 - Path.home can raise
            return Placement(f"{steps[at]}/skills", len(steps) - at - 2, "home" if is_home else "project", steps[-1])
    inner = steps[len(above) :]
    depth = len(inner) - inner.index("skills") - 1 if "skills" in inner[:-1] else len(inner)
    return Placement("", depth, "project", steps[-1])


@lru_cache(maxsize=64)
def _steps(folder: str) -> tuple[str, ...]:
    return Path(folder).parts
