from engine.store import *
