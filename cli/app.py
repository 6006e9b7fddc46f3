"""Finds the command that is meant, runs it, and turns its reply or its fault into output and an exit status."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import Literal

from skilllog.dsl import BadInput, did_you_mean
from skilllog.engine.printing import to_json

from .commands import BAD_INPUT, COMMANDS, TASKS, Arg, Command, Context, Reply
from .commands.command import Parameter, Syntax, parameters_of
from .commands.context import OpenOptions
from .output import PROGRESS, show, tell, terminal_width, write

_HELP = {"-h", "--help"}
_REPL = Command("repl", "..services", formats=("text", "json", "csv"))
_INTRODUCTION = """\
usage: skilllog [COMMAND] [OPTIONS]

Turns a library of agent skills into a graph of facts that rules can check,
query and explain. With no command it starts the REPL, which also reads a pipe.
"""
_CLOSING = """
`skilllog COMMAND --help` lists a command's options. The library is the current
folder, unless -L FOLDER names another.
"""


def run() -> None:
    # Loading makes millions of objects and frees few, so the default collections find nothing.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        status = _run(sys.argv[1:])
    except BadInput as fault:
        tell(Reply.of_fault(fault).error)
        status = BAD_INPUT
    except OSError as fault:  # such as a full disk behind standard output, or `head` that has had enough
        is_closed = isinstance(fault, BrokenPipeError)
        tell(None if is_closed else f"error: {fault}")
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python fails again as it flushes
        status = 1 if is_closed else BAD_INPUT
    finally:
        PROGRESS.clear()
    sys.exit(status)


def syntax_of(command: Command) -> Syntax:
    """A command's arguments on the command line."""
    own = [] if command is _REPL else command.parameters
    form = Parameter("form", Arg("--format FORMAT", "How to write the result."), Literal[command.formats])
    common = [each for each in parameters_of(OpenOptions) if command.common is None or each.flags[0] in command.common]
    program = "skilllog" if command is _REPL else f"skilllog {command.name}"
    return Syntax(program, [*own, form] if command.formats else own, common)


def _run(words: Sequence[str]) -> int:
    top = syntax_of(_REPL)
    leading, rest = top.options_of(words, leading=True)
    if "--version" in leading:
        from importlib.metadata import version

        write(f"skilllog {version('skilllog')}\n")
        return 0
    command = _command_named(rest.pop(0)) if rest else _REPL
    syntax = top if command is _REPL else syntax_of(command)
    if _HELP.intersection([*leading, *syntax.options_of(rest)[0]]):
        write(_overview() if command is _REPL else syntax.help(command.about))
        return 0
    # An alias may give -L before any command, and so before one that opens no library.
    unused = tuple(f"{flag}=" for flag in top.options if flag not in syntax.options)
    values = syntax.from_words([*(each for each in leading if not each.startswith(unused)), *rest])
    options = OpenOptions(**{each.name: values.pop(each.name) for each in syntax.common if each.name in values})
    context = Context(options, values.pop("form", "text") if command.formats else "text", terminal_width())
    reply = context.call(command.action, values)
    _print(reply, context)
    return reply.status


def _command_named(name: str) -> Command:
    if name not in COMMANDS:
        raise BadInput(f"there is no command `{name}`; {did_you_mean(name, COMMANDS) or '--help lists them'}")
    return COMMANDS[name]


def _overview() -> str:
    width = max(map(len, COMMANDS)) + 2
    sections = (
        f"\n{task}\n" + "".join(f"  {each.name:<{width}}{each.about.splitlines()[0]}\n" for each in commands)
        for task, commands in TASKS.items()
    )
    return _INTRODUCTION + "".join(sections) + _CLOSING


def _print(reply: Reply, context: Context) -> None:
    if reply.text is not None:
        write(reply.text)
    elif context.form != "json":
        show(reply.lines)
    elif reply.data is not None:
        write(to_json(reply.data, indent=2 if sys.stdout.isatty() else None) + "\n")
    for warning in reply.warnings:
        tell(warning)
    if reply.note and context.form != "json":
        tell(reply.note)
