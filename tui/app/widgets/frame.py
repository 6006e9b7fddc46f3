"""What surrounds every view: the top bar, any problem with the files, and the keys."""

from textual.containers import Container, Vertical
from textual.widgets import Footer, Static

from skilllog.render import line

from ..state import State
from ..views import VIEWS
from .top_bar import TopBar


class Frame(Vertical):
    def __init__(self, state: State) -> None:
        self._state, self._problem = state, Static(id="problem")
        self.top_bar, self.stage = TopBar(state, VIEWS), Container(id="stage")
        super().__init__(self.top_bar, self._problem, self.stage, Footer())
        self._problem.display = False

    def update(self) -> None:
        problem = self._state.problem.partition("\n")[0]
        self._problem.display = bool(problem)
        self._problem.update(line(("Not reloaded: ", "bold"), problem))
        self.top_bar.update()
