"""The commands, in one module for each area. Each module has a `commands` that the app takes in."""
