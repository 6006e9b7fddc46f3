"""The variables by which clients let a path start at a skill's, a plugin's or a project's folder."""

import re

SKILL = r"\{baseDir\}|\$\{?(?:CLAUDE_)?SKILL_(?:DIR|ROOT|PATH)\}?"
PLUGIN = r"\$\{?(?:(?:CLAUDE_|CURSOR_|CODEX_|COPILOT_)?PLUGIN_ROOT|extensionPath)\}?"
PROJECT = r"\$\{?(?:CLAUDE|GEMINI|CURSOR)_PROJECT_DIR\}?"

_ANCHOR = re.compile(rf"(?:(?P<skill>{SKILL})|(?P<plugin>{PLUGIN})|(?P<project>{PROJECT}))\"?/")


def split_anchor(written: str) -> tuple[str | None, str]:
    """What a path's variable stands for, "skill", "plugin" or "project", and the rest of the path."""
    match = _ANCHOR.match(written)
    return (match.lastgroup, written[match.end() :]) if match else (None, written)
