from engine.changes import *
