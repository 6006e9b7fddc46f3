"""The other skills that a skill's body names."""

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
    return resolver.resolve(written[1:] if written[0] in "@/" else written, source)
