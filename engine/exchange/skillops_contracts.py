"""Converts between SkillOps' contracts and ours.

Its precondition is a dict. A key that the operation uses is a parameter, and its value the default. Any other pair,
and each pair of the artifact, is the state `key(value)`.
"""

import json
import re
from collections.abc import Container, Mapping
from typing import Any

from skilllog.dsl import BadInput

from ..repository import ANY_FORMAT
from .data_files import faults_of, member

Record = dict[str, Any]

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_STATE = re.compile(r"([^()]+)\((.*)\)", re.DOTALL)


def checked_record(item: Any) -> Record:
    """Validates a skill, and gives it with every key, in SkillOps' order."""
    if not isinstance(item, dict) or not isinstance(item.get("skill_id"), str) or not item["skill_id"].strip():
        raise BadInput("each skill must be an object whose `skill_id` is text")
    with faults_of(item["skill_id"]):
        contract, metadata = member(item, "contract", dict, {}), member(item, "metadata", dict, {})
        for key, default in (("description", ""), ("contract", {}), ("defaults", {})):
            member(member(metadata, "skilllog", dict, {}), key, type(default), default)
        actions = member(contract, "operation", list, [], of=dict)
        if not all(member(action, "name", str, "").strip() for action in actions):
            raise BadInput("each action must have a `name`")
        return {
            "skill_id": item["skill_id"],
            "name": member(item, "name", str, item["skill_id"]),
            "domain_type": member(item, "domain_type", str, ""),
            "contract": {
                "precondition": member(contract, "precondition", dict, {}),
                "operation": [{"name": each["name"], "args": member(each, "args", list, [])} for each in actions],
                "artifact": member(contract, "artifact", dict, {}),
                **{key: member(contract, key, list, [], of=str) for key in ("validator", "failure_modes")},
            },
            "is_synthetic": member(item, "is_synthetic", bool, False),
            **{key: member(item, key, str, "") or None for key in ("parent_skill_id", "degradation_tag")},
            "metadata": metadata,
        }


def as_contract(record: Record, made: Container[tuple[str, str]]) -> tuple[dict[str, Any], dict[str, str]]:
    """The data of a contract.yaml, and the parameters' defaults. `made` are the pairs in any skill's artifact."""
    theirs = record["contract"]
    given = {key: _text(value) for key, value in theirs["precondition"].items() if value not in (None, "")}
    args = [_text(arg) for action in theirs["operation"] for arg in action["args"]]
    texts = [*args, *given.values(), *map(_text, theirs["artifact"].values())]
    named = [name for text in texts for name in _PLACEHOLDER.findall(text)]
    named += [check.partition(":")[2].strip() for check in theirs["validator"] if check.startswith("arg_in_plan:")]
    used = {arg.lower() for arg in args}
    defaults = {
        key: value
        for key, value in given.items()
        if (key in named or value.lower() in used) and not _PLACEHOLDER.search(value)
    }
    # SkillOps, too, puts the task's value wherever the skill's own occurs.
    placeholders = {value.lower(): f"{{{key}}}" for key, value in reversed(defaults.items())}

    def general(value: Any) -> str:
        return placeholders.get(_text(value).lower(), _text(value))

    def state(pairs: Mapping[str, Any]) -> list[str]:
        present = ((key, value) for key, value in pairs.items() if value not in (None, ""))
        return [f"{_plain(key)}({_plain(general(value))})" for key, value in present]

    required = {
        key: value
        for key, value in theirs["precondition"].items()
        if key not in defaults or (key, json.dumps(value, sort_keys=True)) in made
    }
    shared = {
        "goal": record["domain_type"],
        "operation": [[action["name"], *map(general, action["args"])] for action in theirs["operation"]],
        "validators": theirs["validator"],
        "failure_modes": theirs["failure_modes"],
    }
    if native := record["metadata"].get("skilllog"):
        stated = {key: value for key, value in shared.items() if value}
        return {**(native.get("contract") or {}), **stated}, native.get("defaults") or {}
    ours = {"goal": shared["goal"], "inputs": {}, "outputs": {}, "params": list(dict.fromkeys([*defaults, *named]))}
    ours |= {"requires": state(required), "adds": state(theirs["artifact"])} | shared
    return {key: value for key, value in ours.items() if value or key in ("inputs", "outputs", "validators")}, defaults


def as_record_contract(contract: Mapping[str, Any], defaults: Mapping[str, str]) -> dict[str, Any]:
    """Our contract in SkillOps' form. A type becomes a key and its format the value, so it sees what feeds what."""

    def pairs(slots: str, state: str) -> dict[str, Any]:
        written = (slot if isinstance(slot, str) else slot.get("type") for slot in contract.get(slots, {}).values())
        kinds = (kind.partition("/") for kind in written if kind)
        found: dict[str, Any] = {type_: format_ or ANY_FORMAT for type_, _, format_ in kinds}
        for text in contract.get(state, ()):
            call = _STATE.fullmatch(text)
            key, value = (call[1], _PLACEHOLDER.sub(default_of, call[2])) if call else (text, True)
            found[key] = value
        return found

    def default_of(found: re.Match[str]) -> str:
        return defaults.get(found[1], found[0])

    return {
        "precondition": {**defaults, **pairs("inputs", "requires")},
        "operation": [{"name": name, "args": args} for name, *args in contract.get("operation", ())],
        "artifact": pairs("outputs", "adds"),
        "validator": contract.get("validators", []),
        "failure_modes": contract.get("failure_modes", []),
    }


def _text(value: Any) -> str:
    """A value as text that is never empty, and has braces only round a placeholder."""
    if isinstance(value, str) and value.strip():
        return value.strip()
    return json.dumps(value, sort_keys=True, ensure_ascii=False).replace("{", "[").replace("}", "]")


def _plain(text: str) -> str:
    """Removes brackets and commas, which would change the state that the text is part of."""
    return " ".join(re.sub(r"[(),]", " ", text).split()) or "_"
