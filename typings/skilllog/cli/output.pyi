from cli.output import *
