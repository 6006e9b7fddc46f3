"""The REPL and the terminal app, with the statement interpreter that they share."""
