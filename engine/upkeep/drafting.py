"""Contracts for skills that are only prose. A draft fills in the keys that the skill's own contract does not give."""

import json
import re
from codecs import BOM_UTF8
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from skilllog.dsl import BadInput

from ..edits import Evidence, commit
from ..files import YamlEditError, edit_yaml, is_inside, load_yaml, read_file, write_files
from ..graph import SkillGraph
from ..llm import Client, Endpoint
from ..printing import printable
from ..repository import Skill, contract_data, contract_text, parse_contract
from ..workspace import Session
from .llm_actions import is_vacuous, skill_for_prompt
from .model import Draft

_MAX_CONTRACT_LENGTH = 20_000
_MAX_TYPES = 200
_INSTRUCTIONS = (
    "Write the contract of an agent's skill, from its text alone. Keys, each left out where the text does not say: "
    "`goal`, a few words in lower case; `inputs` and `outputs`, objects from a slot's name to `type` or `type/format`; "
    "`validators`, a list of sentences that check the result; `failure_modes`, a list of the ways it fails. "
    "`types` lists the library's type names with their formats: use one of those wherever it means the same, "
    'and otherwise one lower-case noun. Example: {"goal": "extract tables", "inputs": {"page": "html"}, '
    '"outputs": {"rows": "table/csv"}}'
)


def draft_for(
    session: Session, skill: Skill, contract: str | Mapping[str, Any] | None, endpoint: Endpoint | None, author: str
) -> Draft:
    """A checked contract: the one that its author gives as YAML or data, else a model's, else the log's draft."""
    if contract is not None:
        try:
            return _checked(session, skill, contract, author)
        except ValueError as fault:
            raise BadInput(f"the contract for {skill.id} cannot be used: {fault}") from None
    if endpoint:
        return _by_model(session, skill, Client(endpoint), endpoint.model)
    if logged := drafted_contracts(session.graph).get(skill.id):
        return logged
    raise BadInput(f"the log has no draft for {skill.id}; name a language model to write one")


def _by_model(session: Session, skill: Skill, client: Client, model: str) -> Draft:
    """A model's draft. Files that skills hand to each other are left to `review`, since a draft would overrule them."""
    sides = {"inputs": (None, skill.id), "outputs": (skill.id, None)}
    of_files = {side for side, ends in sides.items() if session.rows("read_handoff", *ends)}

    def checked(reply: object) -> Draft:
        kept = {key: value for key, value in reply.items() if key not in of_files} if isinstance(reply, dict) else reply
        return _checked(session, skill, kept, model)

    about = {**skill_for_prompt(skill), "types": type_names(session.graph, besides=skill.id)}
    return client.ask(_INSTRUCTIONS, about, checked)


def log_draft(session: Session, skill: Skill, draft: Draft, evidence: Evidence) -> Draft:
    """The draft with its entry in the log, which is new unless the log holds that contract already."""
    logged = drafted_contracts(session.graph).get(skill.id)
    if logged and logged.contract == draft.contract:
        return logged
    details = {"contract": dict(draft.contract), "drafted_by": draft.drafted_by}
    entry = evidence.entry("draft", source=skill.id, source_path=skill.path, details=details)
    return replace(draft, entry=commit(session, lambda: [entry])[0].number)


def drafted_contracts(graph: SkillGraph) -> dict[str, Draft]:
    """The log's drafts that are in effect, by skill. A later one adds to an earlier one."""
    found: dict[str, Draft] = {}
    for skill, entry in graph.amended.in_effect:
        if entry.action == "draft" and skill in graph.skills:
            drafted = {**(found[skill].contract if skill in found else {}), **entry.details["contract"]}
            draft = _draft(graph, graph.skills[skill], drafted, str(entry.details.get("drafted_by")))
            found[skill] = replace(draft, entry=entry.number)
    return found


def contract_file_text(graph: SkillGraph) -> str:
    """All the log's drafts, as one YAML stream."""
    drafts = drafted_contracts(graph).items()
    return "".join(f"--- # {printable(graph.skills[skill].contract_file)}\n{draft.text}" for skill, draft in drafts)


def write_contract(graph: SkillGraph, draft: Draft) -> Path:
    skill = graph.on_disk.get(draft.skill)
    if skill is None:
        raise BadInput(f"{draft.skill} has no folder yet; `maintain --out` writes one")
    file = skill.root / (path := skill.contract_file)
    if not is_inside(file, graph.roots):
        raise BadInput(f"{path} is reached through a link that leaves the library, so nothing was written")
    if skill.contract is None and file.exists():
        raise BadInput(f"{path} exists and cannot be read as a contract; mend or remove it first")
    before = read_file(file) if skill.contract else b""
    on_disk, _ = parse_contract(before.decode("utf-8-sig", "replace"))
    if before and contract_data(on_disk) != contract_data(skill.contract):
        raise BadInput(f"{path} has changed since it was read, so nothing was written")
    wanted = _own(graph, skill) | dict(draft.contract)
    try:
        write_files({file: with_keys(before, wanted, drafted_mark(draft.drafted_by))})
    except YamlEditError as fault:
        raise BadInput(f"{path} cannot take the draft: {fault}; nothing was written") from None
    return file


def with_keys(before: bytes, wanted: Mapping[str, Any], mark: str = "") -> bytes:
    """A contract.yaml changed to hold `wanted`, with `mark` as its first line. Raises YamlEditError."""
    text = before.decode("utf-8-sig", "surrogateescape")
    given = contract_data(parse_contract(text)[0]) or {}
    data = load_yaml(text)
    spelt = {str(key).lower().replace("-", "_"): key for key in data}
    for key in given.keys() - wanted.keys():
        del data[spelt[key]]
    data |= {spelt.get(key, key): value for key, value in wanted.items() if given.get(key) != value}
    text = edit_yaml(text, data) if before else contract_text(wanted)
    mark = mark.replace("\n", "\r\n") if "\r\n" in text else mark
    text = mark + text.removeprefix(mark)
    return text.encode("utf-8-sig" if before.startswith(BOM_UTF8) else "utf-8", "surrogateescape")


def type_names(graph: SkillGraph, *, besides: str | None = None, most: int | None = _MAX_TYPES) -> dict[str, list[str]]:
    """Each type with its formats, the most used first. `besides` leaves one skill's contract out."""
    uses: Counter[str] = Counter()
    formats: dict[str, set[str]] = defaultdict(set)
    for skill in graph.skills.values():
        if skill.contract and skill.id != besides:
            for slot in (*(skill.contract.inputs or ()), *(skill.contract.outputs or ())):
                uses[slot.type] += 1
                formats[slot.type].add(slot.format)
    return {name: sorted(formats[name] - {"*"}) for name, _ in uses.most_common(most)}


def drafted_mark(author: str) -> str:
    return f"# Drafted by {printable(author)}, and not yet reviewed.\n"


def _checked(session: Session, skill: Skill, given: object, author: str) -> Draft:
    """Validates a drafted contract. Raises ValueError, in words that a model can act on."""
    try:
        text = given if isinstance(given, str) else contract_text(json.loads(json.dumps(given)))
    except (TypeError, AttributeError, RecursionError):
        raise ValueError("it is not an object of text, lists and objects") from None
    if len(text) > _MAX_CONTRACT_LENGTH:
        raise ValueError(f"it is over {_MAX_CONTRACT_LENGTH:,} characters")
    contract, faults = parse_contract(text.removeprefix("\ufeff").replace("\r\n", "\n"))
    if faults:
        raise ValueError("; ".join(faults))
    graph, data = session.graph, contract_data(contract) or {}
    for check in data.get("validators", ()):
        if is_vacuous(check, str(session.program.params["vacuous"].value)):
            raise ValueError(f"the validator `{check}` can never fail")
    if not (data := {key: value for key, value in data.items() if key not in _own(graph, skill)}):
        raise ValueError("it gives no key that the skill's own contract lacks")
    known = type_names(graph, besides=skill.id, most=None)
    spelt = {_stem(name): name for name in reversed(known)}
    types = set()
    for slots in (data[side] for side in ("inputs", "outputs") if side in data):
        for slot, written in slots.items():
            name, slash, format_ = written.partition("/")
            types.add(name := name if name in known else spelt.get(_stem(name), name))
            slots[slot] = name + slash + format_
    return replace(_draft(graph, skill, data, author), new_types=tuple(sorted(types - known.keys())))


def _draft(graph: SkillGraph, skill: Skill, drafted: Mapping[str, Any], author: str) -> Draft:
    own = _own(graph, skill)
    added = {key: value for key, value in drafted.items() if key not in own}
    return Draft(skill.id, added, drafted_mark(author) + contract_text(own | added), author)


def _own(graph: SkillGraph, skill: Skill) -> dict[str, Any]:
    return contract_data(graph.on_disk[skill.id].contract) or {} if skill.id in graph.on_disk else {}


def _stem(name: str) -> str:
    """Normalises a type's name, so that `Data Tables` and `data_table` are one type."""
    return re.sub(r"[\W_]+", "", name).removesuffix("s")
