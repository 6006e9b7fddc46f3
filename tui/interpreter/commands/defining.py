"""Commands about what was typed and loaded."""

from pathlib import Path

from skilllog import plural
from skilllog.render import line, paragraph, test_lines, test_summary

from ..reply import FAILED, Reply
from ..scratchpad import name_of
from .command import Command, Context, Kind


def defined(context: Context) -> Reply:
    user_rules = context.scratchpad.user_rules
    lines = [*(line((f"# loaded: {file}", "dim")) for file in user_rules.files)]
    lines += paragraph(user_rules.text) if user_rules.definitions else ()
    return Reply(lines=lines, data=user_rules, note="" if lines else "you have defined nothing yet")


def undo(context: Context) -> Reply:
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


def forget(context: Context, name: str) -> Reply:
    return Reply(note=f"forgot {plural(len(context.scratchpad.forget(name)), 'definition')}")


def load(context: Context, file: str) -> Reply:
    library = context.library
    known, warned = {(each.file, each.name) for each in library.rules()}, set(library.warnings)
    context.scratchpad.load(path_of(file))
    new = [each for each in context.library.rules() if (each.file, each.name) not in known]
    warnings = [each for each in context.library.warnings if each not in warned]
    return Reply(note=f"loaded {file}: {plural(len(new), 'new name')}", warnings=warnings)


def save(context: Context, file: str) -> Reply:
    return Reply(note=f"added {plural(context.scratchpad.save(path_of(file)), 'definition')} to {file}, and loaded it")


def reload(context: Context) -> Reply:
    context.scratchpad.reload()
    return Reply(note=f"read {plural(len(context.library.skills), 'skill')}", warnings=context.library.warnings)


def test(context: Context, coverage: bool = False) -> Reply:
    covered = context.library.coverage(bundled=False) if coverage else None
    results = covered.tests if covered else context.library.test(bundled=False)
    lines, status = list(test_lines(results, covered)), FAILED * any(not result.passed for result in results)
    return Reply(lines=lines, data=covered or results, note=test_summary(results, covered), status=status)


def path_of(written: str) -> Path:
    try:
        return Path(written).expanduser()
    except RuntimeError:  # no such user
        return Path(written)


commands = [
    Command("defined", "What you have typed and loaded", defined),
    Command("undo", "Take back the last definition, load or forget", undo),
    Command("forget NAME", "Drop your definitions of a name", forget, {"NAME": Kind.NAME}),
    Command("save FILE", "Add your definitions to a rule file", save, {"FILE": Kind.FILE}),
    Command("load FILE", "Use a rule file, or a folder of them", load, {"FILE": Kind.FILE}),
    Command("reload", "Read the skills and rule files again", reload),
    Command("test [--coverage]", "Run the tests in your rules, and name the rules that none fires", test),
]
