"""Changes a contract.yaml key by key, so that its comments and the other keys stay as they were written."""

import re
from collections.abc import Mapping
from typing import Any

from ..refactoring.edits import split_lines
from ..repository import contract_data, contract_text, parse_contract

_TOP_KEY = re.compile(r"[^\s#-]")


def with_keys(before: bytes, wanted: Mapping[str, Any], mark: str = "") -> bytes:
    """A contract.yaml changed to hold the `wanted` keys. `mark` is a comment for the first line."""
    lines = [line.rstrip("\r\n") + "\n" for line in split_lines(before)]
    contract = parse_contract("".join(lines))[0] if lines else None
    given = contract_data(contract) or {}
    changed = {key for key in given.keys() | wanted.keys() if given.get(key) != wanted.get(key)}
    stale = {line for key, line in contract.key_lines.items() if key in changed} if contract else set()
    kept, is_stale = [], False
    for number, line in enumerate(lines, 1):
        # A key with no value is unknown, and would be given twice.
        is_stale = (number in stale or line.strip(": \n") in changed) if _TOP_KEY.match(line) else is_stale
        if not is_stale or line.startswith("#"):
            kept.append(line)
    text = "".join(kept) + contract_text({key: value for key, value in wanted.items() if key in changed})
    if contract_data(parse_contract(text)[0]) != wanted:
        text = contract_text(wanted)
    text = text if text.startswith(mark) else mark + text
    return text.replace("\n", "\r\n" if b"\r\n" in before else "\n").encode("utf-8", "surrogateescape")
