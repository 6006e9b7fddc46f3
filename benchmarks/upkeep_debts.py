"""What the upkeep benchmarks share: the paper's six debts, the ablations, and Wilson intervals."""

import json
import math
import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from skilllog import Library
from skilllog.engine.repository import Skill, contract_data, contract_text

SEEDS = (42, 7, 123)
SOUND = ("sound", "redundant")

_ACTIONS = ("merge", "repair", "retire", "add_validator", "add_adapter")
_ABLATIONS: dict[str, dict[str, Any]] = {
    **{f"no {name}": {"params": {"skip": name}} for name in _ACTIONS},
    "no spread of risk": {"params": {"alpha": 0}},
    "no runs": {"at": 0},
}
# How often a run of each kind succeeds.
_SUCCESS = {
    "sound": 0.9,
    "redundant": 0.9,
    "stale": 0.3,
    "no_validator": 0.7,
    "no_artifact": 0.4,
    "wrong_interface": 0.3,
    "too_special": 0.5,
}
_VALIDATION_SECTION = re.compile(r"^##+ [^\n]*(?:valida|verif|checklist)[^\n]*\n.*?(?=^##? |\Z)", re.I | re.M | re.S)


class Truth(NamedTuple):
    original: Skill
    kind: str


def write_degraded(skills: Sequence[Skill], size: int, seed: int, folder: Path) -> dict[str, Truth]:
    """Writes skills/ and runs.jsonl. Every name gets a random number, so that none tells a copy from its original."""
    rng, truth, runs = random.Random(seed), {}, []
    for place, number in enumerate(rng.sample(range(10_000, 10_000 + size), size)):
        is_copy = place >= len(skills)
        skill, kind = (rng.choice(skills), rng.choice(list(_SUCCESS)[1:])) if is_copy else (skills[place], "sound")
        name = f"{re.sub(r'[^a-z0-9]+', '-', skill.name.lower())}-{number}"
        body, contract = _degraded(skill, kind, number, rng)
        (target := folder / "skills" / name).mkdir(parents=True)
        front = f"---\nname: {name}\ndescription: {json.dumps(skill.description, ensure_ascii=False)}\n---\n"
        (target / "SKILL.md").write_text(front + body, encoding="utf-8")
        if contract:
            (target / "contract.yaml").write_text(contract_text(contract), encoding="utf-8")
        truth[name] = Truth(skill, kind)
        is_unseen = kind == "sound" and place % 10 == 0
        seen = 0 if is_unseen else rng.randint(0, 2) if kind == "too_special" else rng.randint(8, 20)
        runs += [{"task": f"{name}-{n}", "skill": name, "ok": rng.random() < _SUCCESS[kind]} for n in range(seen)]
    rng.shuffle(runs)
    (folder / "runs.jsonl").write_text("".join(json.dumps(run) + "\n" for run in runs))
    return truth


def _degraded(skill: Skill, kind: str, number: int, rng: random.Random) -> tuple[str, dict[str, Any] | None]:
    body, contract = skill.body, contract_data(skill.contract)
    if kind == "stale":
        body = "".join(line for line in body.splitlines(keepends=True) if rng.random() > 0.05)
    elif kind == "no_validator":
        body = _VALIDATION_SECTION.sub("", body)
    elif kind == "too_special":
        body += f"\nOnly for project {number}.\n"
    if contract is None:
        return body, None
    if kind == "stale" and len(steps := contract.get("operation", ())) > 1:
        del steps[rng.randrange(len(steps))]
    elif kind == "no_validator":
        contract["validators"] = []
    elif kind == "no_artifact":
        contract["adds"] = []
    elif kind == "wrong_interface":
        contract["adds"] = [f"old_{state}" for state in contract.get("adds", ())]
    elif kind == "too_special":
        contract["requires"] = [*contract.get("requires", ()), f"project({number})"]
    return body, contract


def variants(folder: Path) -> Iterator[tuple[str, Library]]:
    """The degraded library as it is, with its runs imported, and as maintained."""
    with Library.open(folder / "skills", model="none") as library:
        library.import_file(folder / "runs.jsonl")
        yield "unmaintained", library
        with library.maintained() as maintained:
            yield "maintained", maintained


def ablations(folder: Path) -> Iterator[tuple[str, Library]]:
    """As maintained with each part switched off. The runs must have been imported."""
    for name, options in _ABLATIONS.items():
        with Library.open(folder / "skills", model="none", **options) as library, library.maintained() as maintained:
            yield name, maintained


def wilson(share: float, trials: int) -> str:
    """A percentage with its 95% interval."""
    z2 = 1.96**2 / trials
    middle, half = (share + z2 / 2) / (1 + z2), math.sqrt(z2 * share * (1 - share) + z2**2 / 4) / (1 + z2)
    return f"{100 * share:.1f} ({100 * max(middle - half, 0):.1f} to {100 * (middle + half):.1f})"
