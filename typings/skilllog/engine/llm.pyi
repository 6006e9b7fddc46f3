from engine.llm import *
