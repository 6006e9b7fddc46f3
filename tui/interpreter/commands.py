"""The REPL's commands: those of the command line that it offers, and its own, which are about what was typed."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from rich.text import Text

from skilllog import Library, operations
from skilllog.cli.commands import TASKS, Arg, Command, Context, Kind, Reply
from skilllog.dsl import BadInput, Severity, did_you_mean, plural
from skilllog.engine.check import invariant_text
from skilllog.engine.datalog import ENGINES
from skilllog.render import columns, definition_lines, line, paragraph

from .scratchpad import Scratchpad, name_of, with_added

_EVERYDAY_PACKS = ("library", "edges", "contracts")
_STATEMENTS = """\
  needs(A, B) and not specializes(A, _)     a query needs no dot
  tag("report", "public").                  a fact ends in one
  leaf(S) if skill(S) and not needs(S, _).  and so does a rule
  invariant described(S)                    or an invariant, over several lines
      warning if skill(S) and not description(S, _)
      message "{S} has no description"."""

Name = Annotated[str, Arg("NAME", "A relation, an invariant or a param.", Kind.NAME)]
RuleFile = Annotated[Path, Arg("FILE", "A rule file.", Kind.FILE)]


@dataclass(kw_only=True)
class ReplContext(Context):
    """What a command can read and change in the REPL."""

    scratchpad: Scratchpad
    is_repl: bool = True
    is_over: bool = False
    last_query: str = ""

    @property
    def library(self) -> Library:
        return self.scratchpad.library

    def open(self, *rule_files: Path, log: str = "read") -> Library:
        return self.library


def list_relations(
    context: ReplContext, word: Annotated[str, Arg("WORD", "A word to look for, or `all`.")] = ""
) -> Reply:
    """List the main relations, or every definition that has a word."""
    everything = sorted(context.library.rules(), key=prominence)
    if word:
        found = [each for each in everything if word.lower() in f"all {each.kind} {each.name} {each.doc}".lower()]
    else:
        found = [
            each for each in everything if not each.hidden and not (each.pack and each.kind in ("invariant", "param"))
        ]
    if not found:
        raise BadInput(f"no definition speaks of `{word}`")
    rows = [(heading(each).removesuffix("()"), each.kind, each.doc) for each in found]
    note = f"{len(found)} of {len(everything)}" + ("" if word else "; `list all` has the rest")
    return Reply(data=found, lines=columns(("name", "kind", "meaning"), rows, context.width), note=note)


def describe(context: ReplContext, name: Name) -> Reply:
    """Show one relation, invariant or param, with its rules."""
    found = context.library.rules(name)
    return Reply(data=found, lines=[line for each in found for line in definition_lines(each)])


def defined(context: ReplContext) -> Reply:
    """Show what you have typed and loaded."""
    user_rules = context.scratchpad.user_rules
    lines = [*(line((f"# loaded: {file}", "dim")) for file in user_rules.files)]
    lines += paragraph(user_rules.text) if user_rules.definitions else ()
    return Reply(data=user_rules, lines=lines, note="" if lines else "you have defined nothing yet")


def undo(context: ReplContext) -> Reply:
    """Take back the last definition, load or forget."""
    before = context.scratchpad.undo()
    after = context.scratchpad.user_rules
    changes = {
        "took back": [name_of(each) for each in before.definitions[len(after.definitions) :]],
        "brought back": [name_of(each) for each in after.definitions if each not in before.definitions],
        "unloaded": [str(file) for file in before.files if file not in after.files],
    }
    return Reply(
        note="; ".join(f"{verb} {', '.join(dict.fromkeys(names))}" for verb, names in changes.items() if names)
    )


def forget(context: ReplContext, name: Name) -> Reply:
    """Drop your definitions of a name."""
    return Reply(note=f"forgot {plural(len(context.scratchpad.forget(name)), 'definition')}")


def save(context: ReplContext, file: RuleFile) -> Reply:
    """Add your definitions to a rule file."""
    return Reply(note=f"added {plural(context.scratchpad.save(file), 'definition')} to {file}, and loaded it")


def load(context: ReplContext, file: RuleFile) -> Reply:
    """Use a rule file, or a folder of them."""
    library = context.library
    known, warned = {(each.file, each.name) for each in library.rules()}, set(library.warnings)
    context.scratchpad.load(file)
    new = [each for each in context.library.rules() if (each.file, each.name) not in known]
    warnings = [each for each in context.library.warnings if each not in warned]
    return Reply(note=f"loaded {file}: {plural(len(new), 'new name')}", warnings=warnings)


def reload(context: ReplContext) -> Reply:
    """Read the skills and rule files again."""
    context.scratchpad.reload()
    return Reply(note=f"read {plural(len(context.library.skills), 'skill')}", warnings=context.library.warnings)


def enforce(
    context: ReplContext,
    name: Annotated[str, Arg("NAME", "What to call the invariant.")],
    message: Annotated[str | None, Arg("--message TEXT", "What a finding says.", is_text=True)] = None,
    severity: Annotated[Severity, Arg("--severity LEVEL", "How grave a finding is.")] = "error",
    file: Annotated[Path | None, Arg("--file FILE", "Where to save it.", Kind.FILE)] = None,
) -> Reply:
    """Save the last query as an invariant, with tests made from its rows."""
    if not context.last_query:
        raise BadInput("first ask a query whose rows are what must not be; `enforce` saves that query")
    scratchpad, session, name = context.scratchpad, context.library.session, name.replace("-", "_")
    path = file or operations.main_rule_file(session)
    written = invariant_text(session, operations.with_ids(session, context.last_query), name, severity, message)
    invariant = written.partition("\n\n")[0]
    needed = scratchpad.needed_by(invariant)
    text = with_added(path, "\n".join(needed), written)
    is_enforced, remark = scratchpad.enforce(path, text, needed, is_chosen=bool(file))
    saved = ", ".join([*dict.fromkeys(map(name_of, needed)), plural(written.count("\ntest "), "test")])
    notes = [f"saved to {path} with {saved}", remark if is_enforced else "", f"`check {name}` lists its violations"]
    return Reply(
        data={"name": name, "file": path, "text": written},
        lines=paragraph(invariant),
        note="; ".join(filter(None, notes)),
        warnings=() if is_enforced else [remark],
    )


def engine(context: ReplContext, name: Annotated[str, Arg("NAME", "The back end.", ENGINES)] = "") -> Reply:
    """Switch between the back ends."""
    if name:
        context.scratchpad.switch_engine(name)
    return Reply(note=f"the engine is {context.library.engine}")


def set_format(
    context: ReplContext,
    name: Annotated[Literal["text", "table", "json", "csv"] | None, Arg("NAME", "The format.")] = None,
) -> Reply:
    """Write results as text, JSON or CSV."""
    context.form = "text" if name == "table" else name or context.form
    return Reply(note=f"the format is {context.form}")


def leave(context: ReplContext) -> Reply:
    """Leave, as Ctrl-D does."""
    context.is_over = True
    return Reply()


def show_help(
    context: ReplContext, name: Annotated[str, Arg("COMMAND", "The one to explain.", Kind.COMMAND)] = ""
) -> Reply:
    """List the commands, or explain one."""
    if not name:
        return Reply(lines=_overview(), note="`help COMMAND` says what one does, and what it takes")
    if name not in COMMANDS:
        hint = did_you_mean(name, COMMANDS) or f"for a relation, try `describe {name}`"
        raise BadInput(f"there is no command `{name}`; {hint}")
    syntax = COMMANDS[name].typed
    lines = [line((syntax.usage, "bold")), line("  ", " ".join(COMMANDS[name].about.split()))]
    width = max((len(each.arg.spelling) for each in syntax.own), default=0)
    return Reply(
        lines=[*lines, *(line((f"  {each.arg.spelling:<{width}}  ", "magenta"), each.arg.help) for each in syntax.own)]
    )


def heading(definition: operations.Definition) -> str:
    names = ", ".join(column.name for column in definition.columns)
    return definition.name if definition.value is not None else f"{definition.name}({names})"


def prominence(definition: operations.Definition) -> int:
    """0 for the user's own, then the relations that most questions start from, then the rest of the packs'."""
    if definition.pack in _EVERYDAY_PACKS and definition.kind != "invariant":
        return 1 + _EVERYDAY_PACKS.index(definition.pack)
    return 1 + len(_EVERYDAY_PACKS) if definition.pack else 0


def _overview() -> Iterator[Text]:
    yield line(("Type statements as in a rule file", "bold"))
    yield from paragraph(_STATEMENTS)
    yield line()
    width = max(map(len, _TASKS)) + 2
    for title, commands in _TASKS.items():
        if commands:
            yield line((title.ljust(width), "bold"), ("  ".join(command.name for command in commands), "magenta"))
    yield line()
    yield line("Tab completes. Alt-Enter starts another line. Ctrl-C stops a question.")


_TASKS = {task: [each for each in commands if each.in_repl] for task, commands in TASKS.items()}
_TASKS["Start here"] += [Command("list", list_relations), Command("describe", describe), Command("help", show_help)]
_TASKS["Write rules"] += [Command(each.__name__, each) for each in (enforce, defined, undo, forget, save, load)]
_TASKS["Session"] = [
    Command("reload", reload),
    Command("engine", engine),
    Command("format", set_format),
    Command("quit", leave),
    Command("exit", leave),
]

COMMANDS = {command.name: command for commands in _TASKS.values() for command in commands}
