"""Answers small questions from the known values outward, at a cost that does not grow with the other facts."""
