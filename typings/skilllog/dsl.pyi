from dsl import *
