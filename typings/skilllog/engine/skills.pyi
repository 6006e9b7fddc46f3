from engine.skills import *
