from engine.incremental import *
