"""Parses a Markdown file: its front matter and its prose."""
