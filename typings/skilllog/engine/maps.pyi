from engine.maps import *
