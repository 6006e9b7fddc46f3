"""The table of commands, which the command line and the REPL share.

A command is a function in the module that its row names. Its annotations give its arguments and its docstring its help,
and it returns a `Reply`. Only the module of the command that is run is imported.
"""

from .command import Arg, Command, Kind
from .context import BAD_INPUT, FAILED, Context, Reply

__all__ = ["BAD_INPUT", "COMMANDS", "FAILED", "TASKS", "Arg", "Command", "Context", "Kind", "Reply"]

# The commands by task, in the order of the help.
TASKS = {
    "Start here": [
        Command("check", ".check", in_repl=True, formats=("text", "json", "sarif", "github")),
        Command("flow", ".planning", in_repl=True),
        Command("plan", ".planning", in_repl=True, formats=("text", "json", "mermaid")),
        Command("review", ".edits", in_repl=True),
        Command("tui", "..services"),
    ],
    "Ask": [
        Command("show", ".questions", in_repl=True),
        Command("query", ".questions", formats=("text", "json", "csv")),
        Command("why", ".questions", in_repl=True),
        Command("path", ".questions", in_repl=True),
        Command("search", ".search", in_repl=True),
    ],
    "Change files": [
        Command("diff", ".check", in_repl=True, formats=("text", "json", "markdown")),
        Command("impact", ".refactoring", in_repl=True),
        Command("select", ".refactoring", in_repl=True),
        Command("rename", ".refactoring"),
        Command("adopt", ".refactoring"),
    ],
    "Edit edges": [
        Command("suggest", ".search"),
        Command("propose-edge", ".edits", in_repl=True),
        Command("edit-edge", ".edits", in_repl=True),
        Command("log", ".edits", in_repl=True),
        Command("rollback", ".edits", in_repl=True),
    ],
    "Maintain": [
        Command("record", ".upkeep", in_repl=True),
        Command("health", ".upkeep", in_repl=True),
        Command("maintain", ".upkeep", in_repl=True),
        Command("draft", ".upkeep"),
        Command("eval", ".search"),
    ],
    "Write rules": [
        Command("init", ".rules"),
        Command("rules", ".rules"),
        Command("add", ".rules", common=("-L",)),
        Command("test", ".rules", in_repl=True),
        Command("run", ".rules", common=("--param", "--engine", "--time-limit", "--memory-limit")),
        Command("fmt", ".rules", common=()),
        Command("compile", ".rules"),
        Command("lsp", "..services"),
    ],
    "Connect": [
        Command("connect", "..clients.connect", common=("-L",)),
        Command("hook", "..clients.connect", common=()),
        Command("serve", "..services"),
        Command("import", ".exchange"),
        Command("export", ".exchange", formats=()),
        Command("sync", ".exchange"),
        Command("copy-log", ".exchange"),
    ],
}

COMMANDS = {command.name: command for commands in TASKS.values() for command in commands}
