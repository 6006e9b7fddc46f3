"""Joins skilllog to Claude Code and Codex. `plugin/` is Claude Code's plugin, and holds what `connect` writes."""
