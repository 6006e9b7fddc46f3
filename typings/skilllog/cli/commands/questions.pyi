from cli.commands.questions import *
