"""Checks written plans against the contracts, and puts validators after steps."""
