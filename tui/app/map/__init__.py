"""The map: what each of its screens holds, how that is drawn, and what is said of a row."""
