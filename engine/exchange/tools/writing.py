"""Writes a set of tools as skill folders, and on a later import updates them.

What each import wrote is recorded in the root, so that the next can tell a person's edits from the source's changes.
"""

import json
import os
from collections.abc import Callable
from pathlib import Path

from skilllog.dsl import BadInput

from ...files import YamlEditError, as_saved, is_inside, read_file, read_text, write_files
from ...repository import CONTRACT_NAME, Skill
from ..data_files import read_data
from .merging import differences, merged_skill, merged_yaml
from .model import Data, Tool, ToolChange, ToolSet, mapping, one_line
from .schemas import MAX_INPUTS
from .skill_files import contract_text, skill_data, skill_name, skill_text, source_name

RECORDS = ".skilllog-imports"

_MAX_FILE_MEBIBYTES = 8
_NOTHING: Data = {"front": {}, "body": "", "contract": {}}


def check_origin(tools: ToolSet, root: Path, skills: list[Skill], *, is_named: bool) -> None:
    """Refuses tools that seem to be of another API than the skills of their source, unless the caller named it.

    They are of the same one if they come from the same file, or have its title and most of its operations.
    """
    source = source_name(tools.source)
    old, new, operations = _recorded_origin(root, source), _origin(tools, root), _of_source(source, skills).keys()
    if not operations or (new["file"] and new["file"] == old.get("file")):
        return
    shared = len(operations & {tool.operation for tool in tools.tools})
    is_alike = 2 * shared > len(operations) and old.get("title", new["title"]) == new["title"]
    was = one_line(old.get("file"))
    if not (is_alike or is_named):
        raise BadInput(
            f"`{tools.source}` already names the tools of {was or 'an earlier import'}, and these seem to be others; "
            f"give them their own --name, or `--name {tools.source}` to update those"
        )
    if was:
        tools.notes.append(f"`{tools.source}` came from {was}, and now follows {new['file'] or 'a server'}")


def write_tools(tools: ToolSet, root: Path, skills: list[Skill]) -> list[ToolChange]:
    """Brings the root up to date with the tools. Nothing is written until all of it has been worked out."""
    source = source_name(tools.source)
    record_file = _inside(root, root / RECORDS / f"{source}.json")
    before = _read_record(record_file)
    present = _of_source(source, skills)
    listed = _distinct(tools)
    names = _names(source, listed, root, skills, present)
    record = {operation: skill_data(source, tool, names) for operation, tool in listed.items()}
    files: dict[Path, bytes] = {}
    changes = []
    for operation, new in record.items():
        if skill := present.get(operation):
            change, is_whole = _update(skill, before.get(operation, _NOTHING), new, files, tools.notes)
            changes += [change] if change else []
            if not is_whole:
                record[operation] = before.get(operation, _NOTHING)
        elif operation not in before or not present:
            folder = root / names[operation]
            files[folder / CONTRACT_NAME] = contract_text(new).encode()
            files[folder / "SKILL.md"] = skill_text(new).encode()
            changes.append(ToolChange(names[operation], operation, "added"))
        else:
            tools.notes.append(f"`{operation}` is not written again, since its skill was deleted")
    for operation in sorted(present.keys() - record.keys()):
        changes.append(ToolChange(present[operation].id, operation, "gone"))
        record[operation] = before.get(operation, _NOTHING)
    if record != before:
        lines = (f"{json.dumps(operation)}: {json.dumps(data)}" for operation, data in record.items())
        files[record_file] = ("{\n" + ",\n".join(lines) + "\n}\n").encode()
    if record and (origin := _origin(tools, root)) != _recorded_origin(root, source):
        files[root / RECORDS / f"{source}.origin.json"] = f"{json.dumps(origin)}\n".encode()
    write_files(files)
    return changes


def _of_source(source: str, skills: list[Skill]) -> dict[str, Skill]:
    return {skill.metadata("operation"): skill for skill in skills if skill.metadata("source") == source}


def _recorded_origin(root: Path, source: str) -> Data:
    file = _inside(root, root / RECORDS / f"{source}.origin.json")
    return mapping(read_data(file)) if os.path.lexists(file) else {}


def _distinct(tools: ToolSet) -> dict[str, Tool]:
    listed: dict[str, Tool] = {}
    for tool in tools.tools:
        if listed.setdefault(tool.operation, tool) is not tool:
            tools.notes.append(f"`{tool.operation}` is listed twice, and only the first is read")
        elif len(tool.inputs) > MAX_INPUTS:
            tools.notes.append(f"`{tool.operation}` is over the limit of {MAX_INPUTS} inputs; the rest are left out")
    return listed


def _names(
    source: str, listed: dict[str, Tool], root: Path, skills: list[Skill], present: dict[str, Skill]
) -> dict[str, str]:
    taken = {each.name.lower() for each in root.iterdir()} | {skill.name for skill in skills}
    names = {}
    for operation, tool in listed.items():
        names[operation] = present[operation].name if operation in present else skill_name(source, tool, taken)
        taken.add(names[operation])
    return names


def _update(
    skill: Skill, old: Data, new: Data, files: dict[Path, bytes], notes: list[str]
) -> tuple[ToolChange | None, bool]:
    """Adds a skill's new texts to `files`. Gives the change, and whether every file could take it."""
    old = old | {"front": old["front"] | {"name": new["front"]["name"]}}
    kept: list[str] = []
    updated, contract = {}, skill.contract_file
    merges: list[tuple[str, Callable[[Data], str], Callable[[str], str]]] = [
        (skill.file, skill_text, lambda text: merged_skill(text, old, new, kept)),
        (contract, contract_text, lambda text: merged_yaml(text, old["contract"], new["contract"], kept)),
    ]
    for name, written, merged in merges if old != new else ():
        if (was := written(old)) == written(new):
            continue
        try:
            file = _inside(skill.root, skill.root / name)
            text = read_text(file, name, _MAX_FILE_MEBIBYTES)
            after = written(new) if text in (was, written(new)) else merged(text)
        except (BadInput, YamlEditError) as fault:
            cause = fault if isinstance(fault, BadInput) else f"{name} cannot be changed, since {fault}"
            notes.append(f"{skill.id} is not updated: {cause}")
            return None, False
        if after != text:
            updated[file] = as_saved(after, read_file(file))
    files |= updated
    if not updated and not kept:
        return None, True
    details = [*differences(old["front"], new["front"]), *differences(old["contract"], new["contract"])]
    details = (details or ["body changed"]) if old["body"] else []
    return ToolChange(skill.id, new["front"]["metadata"]["operation"], "changed", details, kept), True


def _read_record(file: Path) -> dict[str, Data]:
    if not os.path.lexists(file):
        return {}
    record = read_data(file)

    def is_sound(data: Data) -> bool:
        if not all(isinstance(data.get(key), type(empty)) for key, empty in _NOTHING.items()):
            return False
        sides = [data["contract"].get(side, {}) for side in ("inputs", "outputs")]
        return all(isinstance(side, dict) and all(isinstance(each, dict) for each in side.values()) for side in sides)

    if not isinstance(record, dict) or not all(is_sound(mapping(data)) for data in record.values()):
        raise BadInput(f"{file} is not the record of an import; delete it, and every difference counts as your edit")
    return record


def _inside(root: Path, file: Path) -> Path:
    if not is_inside(file, [root]):
        raise BadInput(f"{file} is behind a link that leaves the library")
    return file


def _origin(tools: ToolSet, root: Path) -> Data:
    """The API's title and its file, which keep another API of the same name from taking its place.

    A server's address is left out, since it may hold a key.
    """
    try:
        file = Path(os.path.relpath(tools.file.resolve(), root.resolve())).as_posix() if tools.file else ""
    except ValueError:  # on another drive
        file = tools.file.resolve().as_posix() if tools.file else ""
    return {"file": file, "title": tools.title}
