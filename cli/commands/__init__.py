"""One module for each area. Each has a `commands` that the app takes in."""
