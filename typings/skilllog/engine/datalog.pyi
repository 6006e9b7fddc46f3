from engine.datalog import *
