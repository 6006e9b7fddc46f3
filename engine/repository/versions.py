"""What a version of a skill consists of: its text and contract as the log keeps them, and its bundled files."""

import json
import os
from collections.abc import Container, Iterator, Mapping
from dataclasses import replace
from hashlib import blake2b, file_digest
from pathlib import Path
from typing import Any

from .discovery import SKIPPED_FOLDERS
from .folders import list_folder
from .model import ANY_FORMAT, CONTRACT_NAME, Contract, Skill, Slot, SlotDetail
from .words import single_spaced

ContractData = dict[str, Any]

_LISTS = ("params", "requires", "adds", "removes", "validators", "failure_modes", "wants")
NOT_BUNDLED = SKIPPED_FOLDERS | {".skilllog", ".venv", ".DS_Store"}


def version_of(skill: Skill) -> str:
    """A digest of what a skill does. Its name, spacing, validators and failure modes are no part of that."""
    contract = contract_data(skill.contract) or {}
    acting = {key: value for key, value in contract.items() if key not in ("validators", "failure_modes")}
    text = json.dumps(acting, sort_keys=True) + single_spaced(skill.body)
    return blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()


def text_of(skill: Skill) -> dict[str, Any]:
    return {"body": skill.body, "contract": contract_data(skill.contract)}


def contract_data(contract: Contract | None) -> ContractData | None:
    if contract is None:
        return None
    data: ContractData = {} if contract.goal is None else {"goal": contract.goal}
    if contract.effect is not None:
        data["effect"] = contract.effect
    details: dict[tuple[str, str], SlotDetail] = {(each.side, each.slot): each for each in contract.details}
    for key, slots in (("inputs", contract.inputs), ("outputs", contract.outputs)):
        if slots is not None:
            data[key] = {slot.name: _slot_data(slot, details.get((key, slot.name))) for slot in slots}
    if contract.operation is not None:
        data["operation"] = [list(step.words) for step in contract.operation]
    for key in _LISTS:
        if (entries := getattr(contract, key)) is not None:
            data[key] = [entry.text for entry in entries]
    return data


def _slot_data(slot: Slot, detail: SlotDetail | None) -> str | dict[str, Any]:
    kind = slot.type if slot.format == ANY_FORMAT else f"{slot.type}/{slot.format}"
    if detail is None:
        return kind
    data: dict[str, Any] = {"type": kind} if detail.is_typed else {}
    for key, default in SlotDetail._field_defaults.items():
        if key != "is_typed" and (value := getattr(detail, key)) != default:
            data[key] = list(value) if isinstance(value, tuple) else value
    return data


def contract_text(data: Mapping[str, Any]) -> str:
    import yaml

    def entry(key: str, value: Any) -> str:
        style = False if isinstance(value, str) else None
        return yaml.safe_dump({key: value}, default_flow_style=style, sort_keys=False, allow_unicode=True, width=120)

    return "".join(entry(key, value) for key, value in data.items())


def parse_contract(text: str, file: str = CONTRACT_NAME) -> tuple[Contract | None, list[str]]:
    """Parses a contract to its sound part and its faults."""
    from .readers.contracts import read_contract

    faults: list[str] = []
    return read_contract(text, file, lambda kind, line, message: faults.append(message)), faults


def with_contract(skill: Skill, data: Mapping[str, Any] | None) -> Skill:
    if data is None:
        return replace(skill, contract=None)
    return replace(skill, contract=parse_contract(contract_text(data), skill.contract_file)[0])


def bundled_files(skill: Skill, skill_folders: Container[tuple[Path, str]]) -> Iterator[str]:
    """A skill's bundled files, as paths from its folder. A link counts as a file; a nested skill keeps its own."""
    prefix = "" if skill.path == "." else f"{skill.path}/"
    own = {skill.file, skill.contract and skill.contract.file}
    waiting = [""]
    for inner in waiting:
        for name, is_folder in list_folder(f"{skill.root}/{prefix}{inner}").items():
            path = f"{prefix}{inner}{name}"
            if name in NOT_BUNDLED or path in own or (skill.root, path) in skill_folders:
                continue
            if is_folder:
                waiting.append(f"{inner}{name}/")
            else:
                yield f"{inner}{name}"


def content_of(file: Path) -> bytes:
    """A digest of a file's content. A link is not followed, and what cannot be read equals nothing else."""
    try:
        if file.is_symlink():
            return os.fsencode(file.readlink())
        if file.is_file():
            with file.open("rb") as opened:
                return file_digest(opened, "blake2b").digest()
    except OSError:
        pass
    return os.fsencode(file)
