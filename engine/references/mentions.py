"""The skills that a reference in a body means."""

import posixpath
import re
from typing import Protocol
from urllib.parse import unquote

from ..repository.identity import qualified_name
from ..repository.model import Referrer
from .resolver import Resolver

has_extension = re.compile(r"\w\.[A-Za-z]\w{0,9}$").search


class WrittenReference(Protocol):
    """A reference as its author wrote it."""

    @property
    def written(self) -> str: ...

    @property
    def form(self) -> str: ...


def link_path(destination: str) -> str:
    return unquote(destination.removesuffix(link_ending(destination)))


def link_ending(destination: str) -> str:
    """A link's query and fragment."""
    return destination[len(destination.partition("#")[0].partition("?")[0]) :]


def is_relative(reference: WrittenReference) -> bool:
    return reference.form == "link" or reference.written.startswith(("./", "../"))


def bare_name(written: str) -> str:
    """A name without the `@` or `/` that invokes it."""
    return written[1:] if written[0] in "@/" else written


def as_meant(name: str, source: Referrer) -> str:
    """The name to resolve. A plugin skill's own name in prose means itself; in a declared edge, its namesake."""
    return source.id if source.id == qualified_name(source.plugin, name) else name


def resolve_reference(reference: WrittenReference, source: Referrer, resolver: Resolver) -> tuple[str, ...]:
    if is_relative(reference):
        return resolver.resolve_link(link_path(reference.written), source)
    name = bare_name(reference.written)
    targets = resolver.resolve(as_meant(name, source), source)
    if reference.form in ("code", "slash", "agent") and name.isalnum() and len(targets) == 1:
        # `setup` or /docs is most often a command or a path, whatever some distant skill's folder is called.
        target = resolver.skill(targets[0])
        if target.name != name and posixpath.dirname(target.path) != posixpath.dirname(source.path):
            return ()
    return targets
