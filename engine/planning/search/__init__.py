"""Finds the steps that lead from what is at hand to what is wanted, and wires them together."""
