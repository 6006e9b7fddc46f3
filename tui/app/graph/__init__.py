"""The widget that shows any drawing, and the graph around one skill."""
