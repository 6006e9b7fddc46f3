from engine.repository import *
