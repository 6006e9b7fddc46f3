"""Screens that open over a view."""
