from tui.render import *
