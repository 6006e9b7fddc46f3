from engine.search import *
