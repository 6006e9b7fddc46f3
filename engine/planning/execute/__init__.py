"""Runs a plan through the caller's function, and repairs it when a step fails."""
