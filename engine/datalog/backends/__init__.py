"""The back ends: each runs non-recursive clauses over tables, for the one driver."""
