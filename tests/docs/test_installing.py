"""skilllog is on no package index, so nothing may tell a user to install it by name."""

import re
from pathlib import Path

TOP = Path(__file__).parents[2]
FOLDERS = ("api", "cli", "docs", "dsl", "editors", "engine", "examples", "render", "rules", "tui")
BY_NAME = re.compile(r"""\b(?:(?:pip3?|pipx|uv tool) install|uvx|uv add|pipx run) +(?:-\S+ +)*["']?skilllog\b""")


def test_no_message_or_page_installs_it_by_name():
    files = [*TOP.glob("*.md"), *(path for folder in FOLDERS for path in (TOP / folder).rglob("*"))]
    texts = {path: path.read_text("utf-8") for path in files if path.suffix in (".md", ".py", ".skl", ".yml")}
    assert TOP / "README.md" in texts
    assert [path for path, text in texts.items() if BY_NAME.search(text)] == []
