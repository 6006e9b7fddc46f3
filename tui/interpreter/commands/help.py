"""The `help` command, built from the other commands' usage lines."""

from collections.abc import Iterator, Mapping, Sequence

from rich.text import Text

from skilllog import BadInput, did_you_mean
from skilllog.render import line, paragraph

from ..reply import Reply
from .command import Command, Context, Kind

_STATEMENTS = """\
  needs(A, B) and not specializes(A, _)     a query needs no dot
  tag("report", "public").                  a fact ends in one
  leaf(S) if skill(S) and not needs(S, _).  and so does a rule
  invariant described(S)                    or an invariant, over several lines
      warning if skill(S) and not description(S, _)
      message "{S} has no description"."""


def help_command(areas: Mapping[str, Sequence[Command]]) -> Command:
    commands = {command.name: command for area in areas.values() for command in area}

    def show_help(context: Context, command: str = "") -> Reply:
        if not command:
            return Reply(lines=list(_overview(areas)), note="`help COMMAND` says what one does, and what it takes")
        if command not in commands:
            hint = did_you_mean(command, commands) or f"for a relation, try `describe {command}`"
            raise BadInput(f"there is no command `{command}`; {hint}")
        return Reply(lines=[line((commands[command].usage, "bold")), line("  ", commands[command].about)])

    commands["help"] = Command("help [COMMAND]", "The commands, or one of them", show_help, {"COMMAND": Kind.COMMAND})
    return commands["help"]


def _overview(areas: Mapping[str, Sequence[Command]]) -> Iterator[Text]:
    yield line(("Type statements as in a rule file", "bold"))
    yield from paragraph(_STATEMENTS)
    yield line()
    width = max(map(len, areas)) + 2
    for title, commands in areas.items():
        yield line((title.ljust(width), "bold"), ("  ".join(command.name for command in commands), "magenta"))
    yield line()
    yield line("Tab completes. Alt-Enter starts another line. Ctrl-C stops a question.")
