from api import *
from api.planning import *
from api.refactoring import *
from api.upkeep import *
