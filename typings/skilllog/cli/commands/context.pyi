from cli.commands.context import *
