"""The graph around a skill: what is near, how it is drawn, and the widget that shows it."""
