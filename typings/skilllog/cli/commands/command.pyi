from cli.commands.command import *
