from engine.edits import *
