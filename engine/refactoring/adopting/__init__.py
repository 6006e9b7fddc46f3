"""Turns the edges that prose or the log gives into declarations in front matter."""
