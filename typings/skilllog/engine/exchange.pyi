from engine.exchange import *
