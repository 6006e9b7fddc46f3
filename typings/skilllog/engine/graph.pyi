from engine.graph import *
