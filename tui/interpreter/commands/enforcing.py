"""The command that saves the last query as an invariant."""

from skilllog import SEVERITIES, BadInput, plural
from skilllog.render import paragraph

from ..reply import Reply
from ..scratchpad import name_of
from .command import Command, Context, Kind
from .defining import path_of


def enforce(
    context: Context, name: str, file: str | None = None, severity: str = "error", message: str | None = None
) -> Reply:
    if not context.last_query:
        raise BadInput("first ask a query whose rows are what must not be; `enforce` saves that query")
    scratchpad, name = context.scratchpad, name.replace("-", "_")
    path = path_of(file) if file else context.library.main_rule_file
    text = context.library.as_invariant(context.last_query, name, severity=severity.lower(), message=message)
    needed = scratchpad.needed_by(text)
    scratchpad.append_to(path, needed, text)

    moved = f", with {', '.join(dict.fromkeys(map(name_of, needed)))}" if needed else ""
    found = plural(len(context.library.check(only=[name]).findings), "violation")
    notes, warnings = [f"saved to {path}{moved}", f"`check {name}` lists its {found}"], []
    try:
        if config := context.library.configure_rule_file(path):
            notes.insert(1, f"{config.name} now loads it")
    except BadInput as fault:
        warnings.append(str(fault))
    data = {"name": name, "file": path, "text": text}
    return Reply(lines=list(paragraph(text)), data=data, note="; ".join(notes), warnings=warnings)


commands = [
    Command(
        "enforce NAME [--message TEXT...] [--severity LEVEL] [--file FILE]",
        "Save the last query as an invariant, with tests made from its rows",
        enforce,
        {"LEVEL": SEVERITIES, "FILE": Kind.FILE},
    )
]
