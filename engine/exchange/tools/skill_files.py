"""What a tool's skill folder holds: as data, which a later import compares, and as text."""

import re
from collections.abc import Container, Mapping
from typing import Any

import yaml

from ...files.cache import content_key
from .model import Data, Tool, prose
from .schemas import MAX_INPUTS

_MAX_NAME_LENGTH = 64
_MAX_SOURCE_LENGTH = 24
_MAX_DESCRIPTION_LENGTH = 1024
_MAX_PARAGRAPH_LENGTH = 2_000
_MAX_PARAGRAPHS = 20


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    def ignore_aliases(self, data: object) -> bool:
        return True


class _OneLine(dict[str, Any]):
    """A mapping that is written in braces."""


_Dumper.add_representer(_OneLine, lambda dumper, data: dumper.represent_mapping("tag:yaml.org,2002:map", data, True))


def source_name(written: str) -> str:
    """The name of an API or a server, as it is safe in a file's name and a skill's."""
    slug = _slug(written)
    return slug if 0 < len(slug) <= _MAX_SOURCE_LENGTH else _with_digest(slug or "tools", written, _MAX_SOURCE_LENGTH)


def skill_name(source: str, tool: Tool, taken: Container[str]) -> str:
    """A free name of only a-z, 0-9 and hyphens. It starts with the source, so it is never a reserved file name."""
    own = _slug(re.sub("(?<=[a-z0-9])(?=[A-Z])", "-", tool.name))
    name = f"{source}-{own.removeprefix(f'{source}-')}"
    found, seed = name, tool.operation
    while not own or len(found) > _MAX_NAME_LENGTH or found in taken:
        found, own, seed = _with_digest(name, seed, _MAX_NAME_LENGTH), "digest", seed + "+"
    return found


def skill_data(source: str, tool: Tool, names: Mapping[str, str]) -> Data:
    """A skill's front matter, body and contract. `names` gives the skill of each operation."""
    written = re.split(r"\n\s*\n", tool.description.strip()) if isinstance(tool.description, str) else []
    paragraphs = [prose(each, _MAX_PARAGRAPH_LENGTH) for each in written]
    paragraphs = [each.lstrip("#~ ") for each in paragraphs if each.strip("#~ ")][:_MAX_PARAGRAPHS]
    opening = paragraphs[0] if paragraphs else ""
    summary = "" if tool.summary.lower().rstrip(".") in opening.lower() else f"{tool.summary.rstrip('.')}. "
    description = prose(summary + opening, _MAX_DESCRIPTION_LENGTH) or prose(tool.operation, _MAX_DESCRIPTION_LENGTH)
    metadata = {"source": source, "operation": tool.operation} | ({"deprecated": "true"} if tool.deprecated else {})
    # The required come first, so that the limit cuts only the optional.
    inputs = dict(sorted(tool.inputs.items(), key=lambda each: "optional" in each[1])[:MAX_INPUTS])
    contract: Data = ({"effect": tool.effect} if tool.effect else {}) | {"inputs": inputs}
    if tool.outputs is not None:
        contract["outputs"] = outputs = {name: dict(slot) for name, slot in tool.outputs.items()}
        for output, target, slot in tool.links:
            if target in names and output in outputs:
                outputs[output].setdefault("links", []).append(f"{names[target]}/{slot}")
    front = {"name": names[tool.operation], "description": description, "metadata": metadata}
    return {"front": front, "body": _body(source, tool, paragraphs, inputs), "contract": contract}


def skill_text(data: Data) -> str:
    return f"---\n{_yaml(data['front'])}---\n{data['body']}"


def contract_text(data: Data) -> str:
    """A contract with one line for each slot."""
    contract = data["contract"]
    sides = (side for side in ("inputs", "outputs") if side in contract)
    return _yaml(contract | {side: {name: _OneLine(slot) for name, slot in contract[side].items()} for side in sides})


def _body(source: str, tool: Tool, paragraphs: list[str], inputs: dict[str, Data]) -> str:
    def listed(name: str, slot: Data) -> str:
        remarks = ", ".join(filter(None, [tool.places.get(name), "optional" if "optional" in slot else "required"]))
        return f"- {prose(name, 100)} ({remarks})" + (f": {slot['description']}" if "description" in slot else "")

    blocks = [f"Call {prose(tool.operation, _MAX_PARAGRAPH_LENGTH)} on {source}.", *paragraphs]
    if inputs:
        blocks += ["## Arguments", "\n".join(listed(name, slot) for name, slot in inputs.items())]
    if fields := [prose(name.removeprefix("[]."), 100) for name in tool.outputs or () if "." not in name.lstrip("[].")]:
        blocks += ["## Result", ", ".join(fields)]
    return "\n" + "\n\n".join(blocks) + "\n"


def _yaml(data: Data) -> str:
    return str(yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**20))


def _slug(text: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", text.lower()))


def _with_digest(slug: str, seed: str, longest: int) -> str:
    return f"{slug[: longest - 7].strip('-')}-{content_key(ascii(seed))[:6]}"
