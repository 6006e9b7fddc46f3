from engine.tool_calls import *
