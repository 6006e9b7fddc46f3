"""Turns what a user asks for into log entries, or says why it makes no sense."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from skilllog.dsl import BadInput

from ..log import LogEntry, new_id
from ..repository import EDGE_TYPES, Edge, Skill, text_of, version_of
from ..workspace.store import Store

MAX_LABEL_CHARACTERS = 500
MAX_REASON_CHARACTERS = 10_000
MAX_TRACE_CHARACTERS = 100_000
MAX_REQUEST_CHARACTERS = 2_000


@dataclass(frozen=True)
class Evidence:
    """Why an entry is made, and by whom."""

    reason: str = ""
    task: str | None = None
    trace: str | None = None
    actor: str | None = None

    def __post_init__(self) -> None:
        limits = {"reason": MAX_REASON_CHARACTERS, "trace": MAX_TRACE_CHARACTERS}
        for name in ("reason", "task", "trace", "actor"):
            text = getattr(self, name)
            if text is not None and not isinstance(text, str):
                raise BadInput(f"the {name} must be text")
            if len(text or "") > (most := limits.get(name, MAX_LABEL_CHARACTERS)):
                raise BadInput(f"the {name} is over the limit of {most:,} characters")

    def entry(self, action: str, **about: Any) -> LogEntry:
        # What comes from another tool's record is known by what it says, so two logs that imported it agree.
        if "time" not in about and "key" not in about.get("details", ()):
            about.setdefault("id", new_id())
        task, trace, actor = self.task or None, self.trace or None, self.actor or None
        return LogEntry(action=action, reason=self.reason, task=task, trace=trace, actor=actor, **about)


def required_reason(reason: str) -> str:
    if not isinstance(reason, str) or not reason.strip():
        raise BadInput("give a reason, so that whoever reads the log can judge the change")
    return reason


def request_text(written: object) -> str | None:
    """A request as the log keeps it: its start, on one line. None where it is blank."""
    if not isinstance(written, str | None):
        raise BadInput("the request must be text")
    words = (written or "").replace("\0", " ").split(maxsplit=MAX_REQUEST_CHARACTERS)
    return " ".join(words)[:MAX_REQUEST_CHARACTERS].rstrip().encode(errors="replace").decode() or None


def edge_type(written: str) -> str:
    return one_of(written, EDGE_TYPES, "edge type")


def edge_entry(store: Store, action: str, edge: Edge, evidence: Evidence, **more: Any) -> LogEntry:
    source, target = (store.graph.skills.get(end) for end in (edge.source, edge.target))
    paths = {"source_path": source and source.path, "target_path": target and target.path}
    return evidence.entry(action, **edge._asdict(), **paths, **more)


class RunEntries:
    """Builds run entries, each with the version that ran. A version's first success keeps its text, for repairs."""

    def __init__(self, store: Store) -> None:
        self._kept = store.history.kept
        self._newly_kept: set[str] = set()
        self._versions: dict[str, str] = {}

    def of(self, skill: Skill, outcome: str, evidence: Evidence, **details: str | None) -> LogEntry:
        version = self._versions[skill.id] = self._versions.get(skill.id) or version_of(skill)
        about: dict[str, Any] = {"outcome": outcome, "version": version}
        about |= {name: value for name, value in details.items() if value is not None}
        if outcome == "ok" and version not in self._kept and version not in self._newly_kept:
            self._newly_kept.add(version)
            about |= text_of(skill)
        return evidence.entry("run", source=skill.id, source_path=skill.path, details=about)


def one_of(written: str, known: Sequence[str], noun: str) -> str:
    word = written.strip().lower().replace("-", "_")
    if word not in known:
        raise BadInput(f"there is no {noun} `{written}`; there are {', '.join(known)}")
    return word
