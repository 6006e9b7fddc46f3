"""Skills in the command palette."""

from functools import partial
from typing import TYPE_CHECKING, cast

from textual.command import Hit, Hits, Provider

from skilllog import printable
from skilllog.render import line

from .views import ShowSkill
from .widgets.skill_list import matching_skills

if TYPE_CHECKING:
    from .application import SkilllogApp

_MOST_HITS = 10
# Below any command that matches well.
_SCORE = 0.5


class SkillHits(Provider):
    async def search(self, query: str) -> Hits:
        app = cast("SkilllogApp", self.app)
        for rank, skill in enumerate(matching_skills(app.state.skills, query)[:_MOST_HITS]):
            go = partial(app.post_message, ShowSkill(skill))
            yield Hit(_SCORE / (rank + 1), line(("Skill ", "dim"), skill), go, printable(skill))
