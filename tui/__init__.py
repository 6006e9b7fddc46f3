"""The REPL, the terminal app, and the drawing of results that they share with the commands."""
