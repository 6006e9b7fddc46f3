from api.data import *
