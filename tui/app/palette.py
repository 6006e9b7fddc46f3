"""Skills and other parts in the command palette."""

from functools import partial

from textual.command import Hit, Hits, Provider

from skilllog.engine.printing import printable
from skilllog.render import line

from .state import State
from .views.view import ShowSkill
from .widgets.skill_list import matching_skills

_MAX_HITS = 10
# Below any command that matches well.
_SCORE = 0.5


class SkillHits(Provider):
    """Offers the skills and other parts whose names fit what is typed."""

    async def search(self, query: str) -> Hits:
        state: State = self.app.state  # type: ignore[attr-defined]
        for rank, skill in enumerate(matching_skills(state.skills, query)[:_MAX_HITS]):
            go = partial(self.app.post_message, ShowSkill(skill))
            yield Hit(_SCORE / (rank + 1), line(("Skill ", "dim"), skill), go, printable(skill))
        parts, copies = state.snapshot.parts, state.parts.copies if state.parts else ()
        found = sorted(matching_skills(parts, query), key=lambda part: (part in copies, parts[part].name != query))
        for rank, part in enumerate(found[:_MAX_HITS]):
            go, kind = partial(self.app.post_message, ShowSkill(part)), parts[part].kind.capitalize()
            is_exact = parts[part].name == query and query not in state.skills
            yield Hit(
                _SCORE / (rank + (0.9 if is_exact else 1.5)), line((f"{kind} ", "dim"), part), go, printable(part)
            )
