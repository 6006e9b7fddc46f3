"""The `skill://` URIs of a library's skills and their files."""

from collections.abc import Mapping
from hashlib import blake2b
from urllib.parse import quote, unquote

from skilllog.engine.repository import Skill

SCHEME = "skill://"

# What a URI's path may hold as it is. Clients also build URIs from the links in a SKILL.md, so no more is escaped.
_PLAIN = "!$&'()*+,;="


class SkillUris:
    """A skill's folder is `skill://name`, or `skill://plugin/name`. Where that is ambiguous, it gets a digest."""

    def __init__(self, skills: Mapping[str, Skill]) -> None:
        self._folders = {skill.id: _folder(skill, skills) for skill in skills.values()}
        self._ids = {folder: skill_id for skill_id, folder in self._folders.items()}

    def of(self, skill_id: str, path: str = "") -> str:
        """The URI of a skill's folder, or of a path in it."""
        folder = "/".join(quote(step, safe=_PLAIN) for step in self._folders[skill_id])
        return SCHEME + folder + (path and "/" + quote(path, safe=f"{_PLAIN}/:@"))

    def locate(self, uri: str) -> tuple[str, str] | None:
        """The id of the skill that a URI leads into, and the path there. That is only a name, for looking up."""
        steps = [unquote(step) for step in uri.removeprefix(SCHEME).split("/")]
        if uri.startswith(SCHEME) and all(steps):
            for length in (1, 2):
                if skill_id := self._ids.get(tuple(steps[:length])):
                    return skill_id, "/".join(steps[length:])
        return None


def _folder(skill: Skill, skills: Mapping[str, Skill]) -> tuple[str, ...]:
    if skill.id == skill.name:
        steps: tuple[str, ...] = (skill.name,)
    elif skill.plugin and skill.id == f"{skill.plugin}:{skill.name}" and skill.plugin not in skills:
        steps = skill.plugin, skill.name
    else:
        digest = blake2b(ascii(skill.id).encode(), digest_size=4).hexdigest()
        steps = f"{skill.plugin or 'skills'}~{digest}", skill.name
    return tuple(step.encode(errors="replace").decode() for step in steps)
