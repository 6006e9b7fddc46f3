from api.operations import *
