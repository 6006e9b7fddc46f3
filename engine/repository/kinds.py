"""What kind of document a file is, by where clients look for each."""

import re
from collections.abc import Callable

from .model import DocumentKind
from .paths import folder_of

MARKDOWN_ENDINGS = (".md", ".mdc", ".mdx", ".markdown")
INSTRUCTIONS = ("claude.md", "agents.md", "gemini.md", "claude.local.md", "copilot-instructions.md")
_MANIFEST = re.compile(
    r"(?:^|/)(?:\.(?P<client>\w++)-plugin|(?P<copilot>\.github/plugin)|(?P<codex>\.agents/plugins))"
    r"/(?P<kind>plugin|marketplace)\.json$"
)
_HOOKS = re.compile(
    r"(?:^|/)(?:(?:hooks|\.(?!vscode)[^/]++)/hooks\.json|\.(?:claude|gemini)/settings(?:\.local)?\.json"
    r"|\.github/hooks/[^/]+\.json)$"
)
_PROMPTS = re.compile(r"(?:^|/)(?:(?P<agent>agents|(?<=\.opencode/)agent)|commands|(?<=\.opencode/)command)/")
_RULES = re.compile(
    r"(?:^|/)(?:(\.(?:claude|cursor|windsurf|agents?)/rules)/.+\.mdc?|(\.github/instructions)/.+\.instructions\.md)$"
)
_WORKFLOWS = re.compile(r"(?:^|/)\.claude/workflows/[^/]+\.js$")
# Folders with these names hold a program's source or a site's pages, whatever lies below them.
_NOT_LOADED = frozenset({"src", "lib", "docs", "doc", "documentation", "website", "site", "content", "pages", "wiki"})
# Other clients' marketplaces have formats of their own.
_MARKETPLACES = ("claude-code", "codex", "copilot", "cursor")
_CLIENTS = {"claude": "claude-code"}


def manifest_of(path: str, has_parts: Callable[[str], bool]) -> tuple[DocumentKind, str, str] | None:
    """A manifest's kind, its client, and the folder that it describes."""
    name, folder = path.rpartition("/")[2], folder_of(path)
    if match := _MANIFEST.search(path):
        client = _CLIENTS.get(match["client"], match["client"]) or ("copilot" if match["copilot"] else "codex")
        kind: DocumentKind = "plugin" if match["kind"] == "plugin" else "marketplace"
        return (kind, client, path[: match.start()] or ".") if kind == "plugin" or client in _MARKETPLACES else None
    if name == "gemini-extension.json":
        return "plugin", "gemini-cli", folder
    # Many other programs have a plugin.json too.
    return ("plugin", "agent-plugins", folder) if name == "plugin.json" and has_parts(folder) else None


def config_kind(path: str, *, in_plugin_folder: bool) -> DocumentKind | None:
    name, folder = path.rpartition("/")[2], folder_of(path).rpartition("/")[2]
    if name == "apm.yml":
        return "package"
    if _HOOKS.search(path) or (name == "hooks.json" and in_plugin_folder):
        return "hooks"
    is_clients = folder.startswith(".") and folder not in (".", ".vscode", ".zed")  # an editor's may hold comments
    return "servers" if name == ".mcp.json" or (name == "mcp.json" and (in_plugin_folder or is_clients)) else None


def allows_comments(path: str) -> bool:
    """Whether the client of a JSON file reads past comments in it."""
    return "/.gemini/settings" in f"/{path}"


def prompt_of(path: str) -> tuple[DocumentKind, str] | None:
    """Whether a file lies where agents, commands or rules do, and the folder of those."""
    if ("/rules/" in path or "/instructions/" in path) and (rules := _RULES.search(path)):
        return "rule", path[: rules.end(rules.lastindex or 0)]
    if path.endswith((".js", ".mdc")):
        return ("command", folder_of(path)) if _WORKFLOWS.search(path) else None
    if path.endswith((".agent.md", ".prompt.md")):
        return "agent" if path.endswith(".agent.md") else "command", folder_of(path)
    match = _PROMPTS.search(path) if "agent" in path or "command" in path else None
    if not match or path[: match.start()].rpartition("/")[2] in _NOT_LOADED:
        return None
    return "agent" if match["agent"] else "command", path[: match.end() - 1]


def is_skill_file(folder: str, name: str) -> bool:
    """Whether a file makes its folder a skill. In another letter case it may be a command, an agent or a page."""
    if name == "SKILL.md" or name.lower() != "skill.md":
        return name == "SKILL.md"
    *above, last = folder.split("/")
    if last in ("references", "reference", "docs"):
        return above[-1:] == ["skills"]
    return "skills" in above or not (last in ("agents", "commands") or "commands" in above)


def prompt_stem(path: str) -> str:
    stem = path.rpartition("/")[2].rpartition(".")[0]
    return stem.removesuffix(".agent").removesuffix(".prompt").removesuffix(".instructions")
