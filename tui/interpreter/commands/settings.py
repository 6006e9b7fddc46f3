"""Commands that change how statements are answered."""

from skilllog import ENGINES, BadInput

from ..reply import Reply
from .command import Command, Context

FORMATS = ("text", "json", "csv")


def engine(context: Context, name: str = "") -> Reply:
    if name:
        context.scratchpad.switch_engine(name)
    return Reply(note=f"the engine is {context.library.engine}")


def set_format(context: Context, name: str = "") -> Reply:
    chosen = {"table": "text", "": context.form}.get(name.lower(), name.lower())
    if chosen not in FORMATS:
        raise BadInput(f"there is no format `{name}`; there are {', '.join(FORMATS)}")
    context.form = chosen
    return Reply(note=f"the format is {chosen}")


def leave(context: Context) -> Reply:
    context.is_over = True
    return Reply()


commands = [
    Command("engine [NAME]", f"Switch between {' and '.join(ENGINES)}", engine, {"NAME": ENGINES}),
    Command("format [NAME]", "Write results as text, json or csv", set_format, {"NAME": FORMATS}),
    Command("quit", "Leave, as Ctrl-D does", leave),
    Command("exit", "Leave, as Ctrl-D does", leave),
]
