"""The command that saves the last query as an invariant."""

from skilllog import SEVERITIES, BadInput, plural
from skilllog.render import paragraph

from ..reply import Reply
from ..scratchpad import name_of, with_added
from .command import Command, Context, Kind
from .defining import path_of


def enforce(
    context: Context, name: str, file: str | None = None, severity: str = "error", message: str | None = None
) -> Reply:
    if not context.last_query:
        raise BadInput("first ask a query whose rows are what must not be; `enforce` saves that query")
    scratchpad, library, name = context.scratchpad, context.library, name.replace("-", "_")
    path = path_of(file) if file else library.main_rule_file
    written = library.as_invariant(context.last_query, name, severity=severity.lower(), message=message)
    invariant = written.partition("\n\n")[0]
    needed = scratchpad.needed_by(invariant)
    text = with_added(path, "\n".join(needed), written)
    stands_alone = library.compiles_under_config(path, text)
    if not stands_alone and (not file or library.is_configured(path)):
        raise BadInput("the query reads a rule file that skilllog.toml does not load; name that file with --file")
    scratchpad.move_to(path, needed, text)

    tests = plural(written.count("\ntest "), "test")
    notes, warnings = [f"saved to {path} with {', '.join([*dict.fromkeys(map(name_of, needed)), tests])}"], []
    try:
        if not stands_alone:
            warnings.append("`skilllog check` enforces it only with --rules for each file that it reads")
        elif not context.library.is_configured(path):
            notes.append(f"{context.library.add_to_config(path).name} now loads it")
    except BadInput as fault:
        warnings.append(str(fault))
    note = "; ".join([*notes, f"`check {name}` lists its violations"])
    lines = list(paragraph(invariant))
    return Reply(lines=lines, data={"name": name, "file": path, "text": written}, note=note, warnings=warnings)


commands = [
    Command(
        "enforce NAME [--message TEXT...] [--severity LEVEL] [--file FILE]",
        "Save the last query as an invariant, with tests made from its rows",
        enforce,
        {"LEVEL": SEVERITIES, "FILE": Kind.FILE},
    )
]
