from engine.routing import *
