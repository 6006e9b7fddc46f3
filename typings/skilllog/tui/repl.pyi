from tui.repl import *
