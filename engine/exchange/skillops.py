"""SkillOps' libraries: each of its skills becomes a folder, and each folder can become one of its skills again.

What only one side can say travels in the other's `metadata`, so that a round trip loses nothing of a contract.
"""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from skilllog.dsl import BadInput

from ..files import write_files
from ..files.cache import content_key
from ..repository import Skill, contract_data
from .data_files import YAML_SUFFIXES, faults_of, read_data
from .skillops_contracts import Record, as_contract, as_record_contract, checked_record

_MAX_FOLDER_LENGTH = 64
_PLAIN_NAME = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]*", re.IGNORECASE)
_KEPT_KEYS = ("skill_id", "name", "is_synthetic", "parent_skill_id", "degradation_tag", "metadata")
# SkillOps caps a skill's alternatives at this. Here it caps every kind of edge, so that the file stays linear.
_MAX_EDGES_EACH = 5


def is_skillops(data: object) -> bool:
    """Whether data is in SkillOps' format: a saved library, a list of skills, or one skill."""
    if isinstance(data, dict) and "skill_id" not in data:
        data = data.get("skills")
    first = data[0] if isinstance(data, list) and data else data
    return isinstance(first, dict) and "skill_id" in first


def read_skillops(path: Path) -> list[Record]:
    """Reads SkillOps skills from a file, or from each JSON and YAML file in a folder."""
    try:
        files = sorted(each for each in path.iterdir() if _is_data_file(each)) if path.is_dir() else [path]
    except OSError as fault:
        raise BadInput(f"{path} cannot be read: {fault.strerror}") from None
    if not files:
        raise BadInput(f"{path} holds no JSON or YAML file")
    records: dict[str, Record] = {}
    for file in files:
        data = read_data(file, with_numbers=True)
        if not is_skillops(data):
            raise BadInput(f"{file} holds no SkillOps skill: one has a `skill_id`")
        for item in data if isinstance(data, list) else [data] if "skill_id" in data else data["skills"]:
            with faults_of(f"{file} cannot be imported"):
                record = checked_record(item)
            if records.setdefault(record["skill_id"], record) != record:
                raise BadInput(f"{file}: two different skills have the id `{record['skill_id']}`")
    return list(records.values())


def write_skills(records: list[Record], root: Path, existing: Mapping[str, Skill]) -> list[str]:
    """Writes a folder for each skill that has none, or nothing if one is in the way. Gives the new folders."""
    made = {pair for record in records for pair in _pairs(record["contract"]["artifact"])}
    folders: dict[str, dict[str, bytes]] = {}
    taken: set[str] = set()
    for record in records:
        name = _folder_name(record["skill_id"], taken)
        taken.add(name.lower())
        files = _files_of(name, record, made)
        if name in existing and (existing[name].root, existing[name].path) != (root, name):
            raise BadInput(f"the library has a skill `{name}` already, at {existing[name].path}")
        if not os.path.lexists(root / name):
            folders[name] = files
        elif not all(_holds(root / name / file, content) for file, content in files.items()):
            raise BadInput(f"{root / name} is there already and differs; move it away to import it anew")
    write_files({root / name / file: content for name, files in folders.items() for file, content in files.items()})
    return list(folders)


def as_skillops(skills: Iterable[Skill], *, in_yaml: bool = False) -> str:
    records = list(map(_record_of, skills))
    library = {"skills": records, "edges": list(_edges(records))}
    return _yaml(library) if in_yaml else json.dumps(library, indent=2, ensure_ascii=False) + "\n"


def _is_data_file(path: Path) -> bool:
    return path.suffix.lower() in (".json", *YAML_SUFFIXES) and not path.name.startswith(".")


def _yaml(data: object, flow: bool | None = None) -> str:
    # Through JSON, so that nothing is shared and written as an alias.
    plain = json.loads(json.dumps(data))
    return yaml.safe_dump(plain, sort_keys=False, allow_unicode=True, width=2**20, default_flow_style=flow)


def _holds(file: Path, content: bytes) -> bool:
    try:
        return file.read_bytes().replace(b"\r\n", b"\n") == content
    except OSError:
        return False


def _folder_name(skill_id: str, taken: set[str]) -> str:
    """A skill's folder name: its id where that is safe on any system, else its letters with a digest of it."""
    if _PLAIN_NAME.fullmatch(skill_id) and len(skill_id) <= _MAX_FOLDER_LENGTH and skill_id.lower() not in taken:
        return skill_id
    letters = "-".join(re.findall("[a-z0-9]+", skill_id.lower()))[: _MAX_FOLDER_LENGTH - 10].strip("-") or "skill"
    return f"{letters}-{content_key(ascii(skill_id))[:8]}"


def _files_of(name: str, record: Record, made: set[tuple[str, str]]) -> dict[str, bytes]:
    contract, defaults = as_contract(record, made)
    original = {key: record["contract"][key] for key in ("precondition", "operation", "artifact")}
    kept = {key: record[key] for key in _KEPT_KEYS} | {"contract": original}
    native = record["metadata"].get("skilllog", {})
    metadata: dict[str, Any] = {f"default-{key}": value for key, value in defaults.items()}
    if not native:
        metadata["skillops"] = json.dumps(kept)
    steps = [" ".join(words) for words in contract.get("operation", ())]
    front = {"name": name, "description": native.get("description") or _description(record, defaults)}
    front |= {"metadata": metadata} if metadata else {}
    body = "".join(f"{number}. {step}\n" for number, step in enumerate(steps, 1)) or f"{front['description']}\n"
    text = f"---\n{_yaml(front, flow=False)}---\n\n{body}"
    return {"contract.yaml": _yaml(contract).encode(errors="replace"), "SKILL.md": text.encode(errors="replace")}


def _description(record: Record, defaults: Mapping[str, str]) -> str:
    def spaced(name: str) -> str:
        return " ".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name))).lower()

    actions = dict.fromkeys(spaced(action["name"]) for action in record["contract"]["operation"])
    title = spaced(record["domain_type"] or record["name"]).capitalize() or "A skill"
    example = f", such as {' and '.join(defaults.values())}" if defaults else ""
    return f"{title}{example}." + (f" It will {', '.join(actions)}." if actions else "")


def _record_of(skill: Skill) -> Record:
    fields = {field.key: field.value for field in skill.fields}
    contract = {key: value for key, value in (contract_data(skill.contract) or {}).items() if value != ""}
    prefix = "metadata.default-"
    defaults = {key.removeprefix(prefix): value for key, value in fields.items() if key.startswith(prefix)}
    written = as_record_contract(contract, defaults)
    try:
        record = checked_record(json.loads(fields.get("metadata.skillops", "")))
    except (ValueError, RecursionError, BadInput):
        native = {"description": skill.description, "contract": contract, "defaults": defaults}
        record = checked_record({"skill_id": skill.id, "name": skill.name, "metadata": {"skilllog": native}})
    else:
        # The original has values that are not text. It stands for as long as nobody has edited what it became.
        original = record["contract"]
        then = as_record_contract(*as_contract(record, set()))
        written |= {
            key: original[key] for key in ("precondition", "operation", "artifact") if then[key] == written[key]
        }
    return record | {"domain_type": contract.get("goal", ""), "contract": written}


def _pairs(values: Mapping[str, Any]) -> list[tuple[str, str]]:
    return [(key, json.dumps(value, sort_keys=True)) for key, value in values.items() if value not in (None, "")]


def _edges(records: list[Record]) -> Iterator[dict[str, Any]]:
    """Derives the edges to export, since SkillOps reads them from the file and does not derive them again."""

    def edge(source: str, target: str, kind: str, **meta: Any) -> dict[str, Any]:
        return {"src": source, "dst": target, "edge_type": kind, "meta": meta}

    twins, rivals, takers, signatures = defaultdict(list), defaultdict(list), defaultdict(list), {}
    for record in records:
        skill, contract = record["skill_id"], record["contract"]
        signatures[skill] = json.dumps(
            [record["domain_type"], contract["precondition"], contract["artifact"]], sort_keys=True
        )
        # Unknown is not empty: two skills that say nothing are neither twins nor rivals.
        if contract["precondition"] or contract["artifact"]:
            twins[signatures[skill]].append(skill)
        if record["domain_type"]:
            rivals[record["domain_type"]].append(skill)
        for pair in _pairs(contract["precondition"]):
            takers[pair].append(skill)
    for first, second in _near_pairs(twins.values()):
        yield edge(first, second, "redundancy", reason="same_signature")
    for first, second in _near_pairs(rivals.values()):
        if signatures[first] != signatures[second]:
            yield edge(first, second, "alternative", reason="same_domain_type")
    for record in records:
        skill, artifact = record["skill_id"], record["contract"]["artifact"]
        for pair in _pairs(artifact):
            for taker in takers.get(pair, [])[:_MAX_EDGES_EACH]:
                if taker != skill:
                    yield edge(skill, taker, "dependency", via_key=pair[0], value=artifact[pair[0]])
    for record in records:
        if record["is_synthetic"] and record["parent_skill_id"] in signatures:
            yield edge(record["parent_skill_id"], record["skill_id"], "lineage", tag=record["degradation_tag"])


def _near_pairs(groups: Iterable[list[str]]) -> Iterator[tuple[str, str]]:
    for group in groups:
        for place, first in enumerate(group, 1):
            yield from ((first, second) for second in group[place : place + _MAX_EDGES_EACH])
