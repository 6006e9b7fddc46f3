"""Reads ALFRED tasks, one {"task_type", "pddl_params"} a line, and writes a {"plan"} for each.

A task only becomes what is there and what is wanted. The planner finds the steps.
"""

import json
import sys
from pathlib import Path
from typing import Any

from skilllog import BadInput, Library

# What each type of task wants of its object, beyond where it ends up.
WANTED_STATE = {
    "pick_and_place_simple": None,
    "pick_and_place_with_movable_recep": None,
    "pick_two_obj_and_place": None,
    "pick_clean_then_place_in_recep": "clean",
    "pick_heat_then_place_in_recep": "hot",
    "pick_cool_then_place_in_recep": "cold",
    "look_at_obj_in_light": "examined",
}


def as_request(task: dict[str, Any]) -> tuple[list[str], list[str]]:
    """What holds, and the goal. Things of one kind are told apart as `apple#1` and `apple#2`."""
    params, state = task["pddl_params"], WANTED_STATE[task["task_type"]]
    target, place, container, lamp = (
        (params.get(f"{key}_target") or "").lower() for key in ("object", "parent", "mrecep", "toggle")
    )
    things = [f"{target}#{number}" for number in ((1, 2) if task["task_type"] == "pick_two_obj_and_place" else (1,))]
    have = ["free_hand", *(f"loose({thing})" for thing in things)]
    goal = [f"{state}({thing})" for thing in things if state]
    if params.get("object_sliced"):
        have += ["blade(knife)", "loose(knife)"]
        goal += [f"sliced({thing})" for thing in things]
    if lamp:
        have.append(f"lamp({lamp})")
    if container:
        have += [f"container({container})", f"loose({container})"]
        goal += [f"in({thing}, {container})" for thing in things]
    if place:
        goal += [f"in({thing}, {place})" for thing in ([container] if container else things)]
    have.append(f"receptacle({place or 'countertop'})")
    return have, goal


def answer(library: Library, line: str) -> dict[str, Any]:
    try:
        have, goal = as_request(json.loads(line))
        plan = library.plan(have=have, goal=goal)
    except (BadInput, ValueError, KeyError, TypeError, AttributeError) as fault:
        return {"plan": [], "error": f"this is not an ALFRED task: {fault!r}"}
    if not plan.ok:
        return {"plan": [], "error": "; ".join(gap.message for gap in plan.missing)}
    return {"plan": [[word.partition("#")[0] for word in action] for action in plan.actions]}


def main() -> None:
    library = Library.open(Path(__file__).parent / "skills")
    for line in sys.stdin:
        if line.strip():
            print(json.dumps(answer(library, line.removeprefix("\ufeff"))), flush=True)


if __name__ == "__main__":
    main()
