"""The command that plans. The app's plan view reads its line the same way."""

import re

from skilllog import BadInput, Library, Plan, did_you_mean
from skilllog.render import plan_lines

from ..reply import FAILED, Reply
from .command import Command, Context

_OPTIONS = ("--step", "--have", "--goal")
# Quotations are matched only so that an option inside one is passed over.
_OPTION = re.compile(r'"[^"]*"|(?<!\S)(--[a-z-]+)(?:=|\s+|$)')


def plan_for(library: Library, typed: str) -> Plan:
    """Plans from a typed line: the task, then options that may repeat, each taking the words up to the next."""
    marks = [found for found in _OPTION.finditer(typed) if found[1]]
    ends = [*(mark.start() for mark in marks), len(typed)]
    given: dict[str, list[str]] = {option: [] for option in _OPTIONS}
    for mark, end in zip(marks, ends[1:], strict=True):
        if mark[1] not in given:
            hint = did_you_mean(mark[1], _OPTIONS) or f"there are {', '.join(_OPTIONS)}"
            raise BadInput(f"there is no option {mark[1]}; {hint}")
        if not (value := _unquoted(typed[mark.end() : end])):
            raise BadInput(f"{mark[1]} needs a value")
        given[mark[1]].append(value)
    return library.plan(_unquoted(typed[: ends[0]]), steps=given["--step"], have=given["--have"], goal=given["--goal"])


def _unquoted(text: str) -> str:
    quoted = re.fullmatch(r'"([^"]*)"|\'([^\']*)\'', text.strip())
    return quoted[1] or quoted[2] or "" if quoted else text.strip()


def plan(context: Context, task: str = "") -> Reply:
    found = plan_for(context.library, task)
    notice = context.library.model_notice or ""
    return Reply(lines=list(plan_lines(found)), data=found, note=notice, status=FAILED * (not found.ok))


commands = [
    Command(
        "plan [TASK] [--step TEXT] [--have X] [--goal X]",
        "A plan that can run, from words, steps or a goal",
        plan,
        verbatim=True,
    ),
]
