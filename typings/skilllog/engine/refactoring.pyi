from engine.refactoring import *
