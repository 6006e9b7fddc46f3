"""The commands. To add some, write a module with a `commands` list, and name it below."""

from . import asking, defining, editing, enforcing, planning, refactoring, settings, upkeep
from .command import Command, Context, Kind
from .help import help_command

__all__ = ["COMMANDS", "Command", "Context", "Kind"]

_AREAS = {
    "Ask": [*asking.commands, *refactoring.commands],
    "Plan": planning.commands,
    "Define": [*defining.commands, *enforcing.commands],
    "Edit": editing.commands,
    "Maintain": upkeep.commands,
    "Set": settings.commands,
}

COMMANDS = {command.name: command for area in (*_AREAS.values(), [help_command(_AREAS)]) for command in area}
