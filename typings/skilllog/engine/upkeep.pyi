from engine.upkeep import *
