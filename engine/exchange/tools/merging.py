"""Brings what changed between two imports into files that a person may have edited, key by key."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from ...files import YamlEditError, edit_yaml, load_yaml
from ...repository import split_front_matter
from .model import Data


def differences(old: Data, new: Data, above: str = "") -> Iterator[str]:
    """Each key that differs, in words, as in `inputs.page added`."""
    for key in {**old, **new}:
        if key not in old or key not in new:
            yield f"{above}{key} {'added' if key in new else 'removed'}"
        elif isinstance(old[key], dict) and isinstance(new[key], dict):
            yield from differences(old[key], new[key], f"{above}{key}.")
        elif old[key] != new[key]:
            yield f"{above}{key} changed"


def merged_yaml(text: str, old: Data, new: Data, kept: list[str]) -> str:
    """The text with the changes from `old` to `new`, and its comments. `kept` gains the keys that both changed."""
    if old == new:
        return text
    own = load_yaml(text)
    _merge(own, old, new, "", kept)
    return edit_yaml(text, own)


def merged_skill(text: str, old: Data, new: Data, kept: list[str]) -> str:
    opening, front, closing, body = split_front_matter(text)
    if not opening:
        raise YamlEditError("it has no front matter between `---` lines")
    front = merged_yaml(front, old["front"], new["front"], kept)
    return f"{opening}{front}{closing.rstrip()}\n{_merged_lines(body, old['body'], new['body'], kept)}"


def _merge(own: Any, old: Data, new: Data, above: str, kept: list[str]) -> None:
    for key in {**old, **new}:
        mine, was, now = own.get(key), old.get(key), new.get(key)
        if now in (was, mine):
            continue
        if isinstance(mine, dict) and isinstance(now, dict):
            _merge(mine, was or {}, now, f"{above}{key}.", kept)
        elif mine != was:
            kept.append(f"{above}{key}")
        elif now is None:
            del own[key]
        else:
            own[key] = now


def _merged_lines(own: str, old: str, new: str, kept: list[str]) -> str:
    lines = old.splitlines(keepends=True)

    def edits(text: str) -> list[tuple[int, int, list[str]]]:
        after = text.splitlines(keepends=True)
        steps = SequenceMatcher(None, lines, after, autojunk=False).get_opcodes()
        return [(start, end, after[first:last]) for tag, start, end, first, last in steps if tag != "equal"]

    mine = edits(own)
    theirs = [edit for edit in edits(new) if edit not in mine]
    clear = [edit for edit in theirs if not any(edit[0] < end and start < edit[1] for start, end, _ in mine)]
    if len(clear) < len(theirs) or (theirs and not old):
        kept.append("body")
    for start, end, replacement in sorted([*(clear if old else ()), *mine], key=lambda edit: edit[:2], reverse=True):
        lines[start:end] = replacement
    return "".join(lines)
