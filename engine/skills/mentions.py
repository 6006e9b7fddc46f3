"""The other skills that a skill's body names."""

import posixpath
from urllib.parse import unquote

from .model import Mention, Reference, Skill
from .references import find_references
from .resolver import Resolver


def find_mentions(skill: Skill, resolver: Resolver) -> list[Mention]:
    """One mention for each skill and line. A name that could mean several skills is a mention of none."""
    mentions = []
    for reference in find_references(skill):
        targets = resolve_reference(reference, skill, resolver)
        if len(targets) == 1 and targets[0] != skill.id:
            mentions.append(Mention(targets[0], reference.line))
    return list(dict.fromkeys(mentions))


def resolve_reference(reference: Reference, source: Skill, resolver: Resolver) -> tuple[str, ...]:
    written = reference.written
    if reference.form == "link" or written.startswith(("./", "../")):
        return resolver.resolve_link(unquote(written.partition("#")[0].partition("?")[0]), source)
    name = written[1:] if written[0] in "@/" else written
    targets = resolver.resolve(name, source)
    if reference.form in ("code", "slash") and name.isalnum() and len(targets) == 1:
        # `setup` or /docs is most often a command or a path, whatever some distant skill's folder is called.
        target = resolver.skill(targets[0])
        if target.name != name and posixpath.dirname(target.path) != posixpath.dirname(source.path):
            return ()
    return targets
