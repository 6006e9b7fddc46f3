from engine.workspace import *
