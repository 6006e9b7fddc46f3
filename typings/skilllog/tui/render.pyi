from tui.render import *
from tui.render.planning import *
from tui.render.refactoring import *
from tui.render.upkeep import *
