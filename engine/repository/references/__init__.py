"""Finds the names and paths in prose, and what each leads to."""
