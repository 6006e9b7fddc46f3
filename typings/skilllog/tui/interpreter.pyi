from tui.interpreter import *
