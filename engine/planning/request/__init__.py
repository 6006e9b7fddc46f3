"""Reads a request into a planning problem, and chooses the skills that its words ask for."""
