"""Takes apart a dependency that is written as `name@version`, or as a registry's `owner/slug`."""

import re
from typing import NamedTuple

_VERSION = re.compile(r"(?<=.)@(?:latest|(?:[~^<>=!*]|v?\d)[^/@]*+)\Z")
_OWNER = re.compile(r"\w[\w.-]*+/(?=[^/.:@][^/:@]*+\Z)(?!(?i:skill\.md)\Z)")


class DependencyName(NamedTuple):
    """A dependency's name in its parts.

    Joined, the parts are what was written: `owner` ends with its `/`, and `version` starts with its `@`.
    """

    owner: str
    name: str
    version: str


def split_dependency(written: str) -> DependencyName:
    """Splits a dependency by its form alone. A path looks like `owner/slug`, and a twin's id like `name@version`."""
    version = found[0] if (found := _VERSION.search(written)) else ""
    rest = written.removesuffix(version)
    owner = found[0] if (found := _OWNER.match(rest)) else ""
    return DependencyName(owner, rest.removeprefix(owner), version)
