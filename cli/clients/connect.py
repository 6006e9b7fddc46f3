"""`connect` and `hook`."""

import hashlib
import json
import re
import shutil
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from skilllog import render
from skilllog.dsl import BadInput
from skilllog.engine import files, refactoring
from skilllog.engine.tool_calls import library_folder

from ..commands import Arg, Context, Reply
from ..commands.refactoring import Write
from .hook import respond

Client = Annotated[Literal["claude-code", "codex"], Arg("CLIENT", "The agent's client.")]

_PLUGIN = Path(__file__).with_name("plugin")
_MAX_MEBIBYTES = 8
_STAMP = "\n<!-- `skilllog connect` keeps this file current until you change it. Digest: "
_NEXT_STEP = {
    "claude-code": "Start Claude Code here, and approve the server `skilllog` when it asks.",
    "codex": "Start Codex here, trust the project, and approve the hooks under /hooks.",
}


def connect(
    context: Context,
    client: Client,
    undo: Annotated[bool, Arg("--undo", "Take out what `connect` put in.")] = False,
    write: Write = False,
) -> Reply:
    """Set up Claude Code or Codex for this repository.

    The client gets the server, the skill that teaches it, and the hooks.
    """
    if not (start := next(iter(context.options.roots), Path())).is_dir():
        raise BadInput(f"there is no folder {start}")
    top, changes, warnings = Path(library_folder(str(start))), [], []
    for path, (ours, merge) in _setup_of(client).items():
        if not files.is_inside(top / path, [top]):
            raise BadInput(f"{path} is behind a link that leaves the repository, so nothing was written")
        before = files.read_file(top / path) if (top / path).exists() else None
        text = "" if before is None else files.read_text(top / path, path, _MAX_MEBIBYTES)
        try:
            merged = merge(text, (_PLUGIN / ours).read_text(encoding="utf-8"), undo)
        except (ValueError, RecursionError) as fault:
            raise BadInput(f"{path} cannot be merged, so nothing was written: {files.parse_fault(fault)}") from None
        if merged is None:
            warnings.append(f"warning: {path} has a `skilllog` of its own, which stays as it is")
        elif merged != text:
            after = files.as_saved(merged, before or b"") if merged else None
            changes.append(refactoring.changed_file(top, path, before, after))
    if not (undo or shutil.which("skilllog")):
        warnings.append("warning: the client starts `skilllog` by name, so put it on the PATH")
    rewrite = refactoring.Rewrite(tuple(changes))
    rewrite = refactoring.apply_rewrite(rewrite) if write and changes else rewrite
    note = render.rewrite_summary(rewrite) + (f"\n{_NEXT_STEP[client]}" if rewrite.written and not undo else "")
    return Reply(data=rewrite, lines=render.rewrite_lines(rewrite), note=note, warnings=warnings)


def hook(context: Context, client: Client) -> Reply:
    """Take one of a client's hook events on standard input."""
    respond(client)
    return Reply(text="")


def _setup_of(client: str) -> dict[str, tuple[str, Callable[[str, str, bool], str | None]]]:
    """What goes into each of the client's files, and how. A merge gives None where the user's own is in the way."""
    skill = "skills/skilllog/SKILL.md"
    if client == "codex":
        return {
            ".codex/config.toml": ("codex/config.toml", _with_table),
            ".codex/hooks.json": ("codex/hooks.json", partial(_with_json, _with_hooks)),
            f".agents/{skill}": (skill, _with_file),
        }
    return {
        ".mcp.json": ("servers.json", partial(_with_json, _with_server)),
        ".claude/settings.json": ("hooks/hooks.json", partial(_with_json, _with_hooks)),
        f".claude/{skill}": (skill, _with_file),
    }


def _with_file(text: str, ours: str, undo: bool) -> str | None:
    """A file that still has its own digest is as some release wrote it, and so may be replaced."""
    if text not in ("", ours, _stamped(text.rpartition(_STAMP)[0])):
        return None
    return "" if undo else _stamped(ours)


def _stamped(text: str) -> str:
    return f"{text}{_STAMP}{hashlib.sha256(text.encode()).hexdigest()[:12]} -->\n"


def _with_table(text: str, ours: str, undo: bool) -> str | None:
    present, own = (_member(tomllib.loads(each), "mcp_servers", dict).get("skilllog") for each in (text, ours))
    if present not in (None, own):
        return None
    wanted = None if undo else own
    return text if present == wanted else files.with_table(text, "mcp_servers", "skilllog", wanted or {})


def _with_json(merge: Callable[[Any, Any, bool], Any], text: str, ours: str, undo: bool) -> str | None:
    """Merges the one key that `ours` has. The file keeps its order and its indent."""
    [(key, own)] = json.loads(ours).items()
    settings = json.loads(text.strip() or "{}", object_pairs_hook=_without_repeats)
    present = _member(settings, key, dict)
    if (merged := merge(present, own, undo)) in (None, present):
        return None if merged is None else text
    settings = {name: value for name, value in (settings | {key: merged}).items() if name != key or value}
    indent = re.search(r"\n([ \t]+)", text)
    ending = text[len(text.rstrip()) :] if text else "\n"
    return json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) + ending if settings else ""


def _with_server(servers: dict[str, Any], ours: dict[str, Any], undo: bool) -> dict[str, Any] | None:
    if servers.get("skilllog") not in (None, ours["skilllog"]):
        return None
    return {name: each for name, each in servers.items() if name not in ours} if undo else servers | ours


def _with_hooks(hooks: dict[str, Any], ours: dict[str, Any], undo: bool) -> dict[str, Any]:
    """An event that already runs `skilllog hook` gets no second one, and `undo` leaves a group that was edited."""
    merged = dict(hooks)
    for event, own in ours.items():
        groups = _member(hooks, event, list)
        if undo:
            merged[event] = [each for each in groups if each not in own]
        elif not re.search(r"skilllog\S* hook ", json.dumps(groups)):
            merged[event] = groups + own
    return {event: groups for event, groups in merged.items() if groups or hooks.get(event) == groups}


def _member(table: object, key: str, kind: type) -> Any:
    if not isinstance(table, dict) or not isinstance(value := table.get(key, kind()), kind):
        raise ValueError(f"`{key}` is not as the client has it")
    return value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("an object has one key twice")
    return found
