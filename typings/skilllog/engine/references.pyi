from engine.references import *
