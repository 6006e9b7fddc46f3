"""What a command is given, and what it gives back."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from skilllog.dsl import BadInput, Value
from skilllog.engine import edits
from skilllog.engine.datalog import Cancelled, Engine, Limits
from skilllog.engine.printing import printable

from ..output import PROGRESS, tell
from .command import Arg

if TYPE_CHECKING:
    from rich.text import Text

    from skilllog import Endpoint, Library, Table
    from skilllog.engine.workspace import Progress

FAILED, BAD_INPUT = 1, 2

# How a command uses the log, which makes a missing `--store` a warning, an error or neither.
# Only "untouched" leaves the hooks' uses waiting.
LogUse = Literal["untouched", "read", "needed", "written"]

_LLM_HELP = "An OpenAI-compatible endpoint, which is sent your skills' text. Its key goes in SKILLLOG_LLM_KEY."
LlmUrl = Annotated[str | None, Arg("--llm-url URL", _LLM_HELP, env="SKILLLOG_LLM_URL", in_repl=False)]
LlmModel = Annotated[
    str | None, Arg("--llm-model NAME", "The model to ask there.", env="SKILLLOG_LLM_MODEL", in_repl=False)
]


@dataclass(frozen=True, kw_only=True)
class Reply:
    """One result, as `data` for JSON and as `lines` of text, or else as a `table` or as `text` to write as it is.

    `note` sums up the lines, and `warnings` are told in any format. `status` is an exit status.
    """

    data: object = None
    lines: "Iterable[Text]" = ()
    table: "Table | None" = None
    text: str | None = None
    note: str = ""
    warnings: Sequence[str | None] = ()
    error: str = ""
    status: int = 0

    @classmethod
    def of_fault(cls, fault: BaseException) -> "Reply":
        return cls(error=fault_text(fault), status=BAD_INPUT)


@dataclass(frozen=True)
class OpenOptions:
    """The options for opening a library, which may come before a command's name or after it."""

    roots: Annotated[
        Sequence[Path], Arg("-L --library FOLDER", "A root of the library: here by default. May repeat.")
    ] = ()
    rule_files: Annotated[Sequence[Path], Arg("--rules FILE", "A rule file, or a folder of them. May repeat.")] = ()
    params: Annotated[Sequence[str], Arg("--param NAME=VALUE", "Set a param. May repeat.")] = ()
    engine: Annotated[Engine | None, Arg("--engine NAME", "The back end: by default chosen by size.")] = None
    time_limit: Annotated[
        float, Arg("--time-limit SECONDS", f"For one relation: {Limits.seconds} by default.", minimum=0.1)
    ] = Limits.seconds
    memory_limit: Annotated[
        int, Arg("--memory-limit MB", f"For one question: {Limits.megabytes} by default.", minimum=64)
    ] = Limits.megabytes
    store: Annotated[str | None, Arg("--store STORE", "The log's file or postgresql:// URL.", env="SKILLLOG_STORE")] = (
        None
    )
    at: Annotated[int | None, Arg("--at N", "Use the graph as it stood after this entry of the log.")] = None
    actor: Annotated[str | None, Arg("--actor NAME", "Who the log says made an edit.", env="SKILLLOG_ACTOR")] = None
    model: Annotated[
        str | None,
        Arg("--model NAME", "The embedding model or its folder; `none` for words alone.", env="SKILLLOG_MODEL"),
    ] = None

    def library(
        self, *more_rules: Path, warn: bool = True, progress: "Progress" = PROGRESS.update, log: LogUse = "read"
    ) -> "Library":
        from skilllog import Library

        library = Library.open(
            self.roots,
            rules=[*self.rule_files, *more_rules],
            params=self.settings,
            engine=self.engine or "auto",
            limits=self.limits,
            store=self.store,
            at=self.at,
            actor=self.actor,
            model=self.model,
            logs_uses=log != "untouched",
            progress=progress,
        )
        is_file = self.store and "://" not in self.store
        if log != "written" and is_file and not os.path.lexists(os.path.expanduser(str(self.store))):  # noqa: PTH111
            problem, advice = f"there is no log {self.store}", "check --store or SKILLLOG_STORE"
            if log == "needed" or self.at:
                raise BadInput(f"{problem}; {advice}")
            tell(f"warning: {problem}, so no earlier edit or run counts; {advice}")
        for warning in library.warnings if warn else ():
            tell(warning)
        return library

    @property
    def settings(self) -> dict[str, Value]:
        """The `--param` values by name. They stay text here: a numeric param reads its text as a number."""
        for written in self.params:
            if "=" not in written:
                raise BadInput(f"write --param as NAME=VALUE, not `{written}`")
        pairs = (written.partition("=") for written in self.params)
        return {name.strip().removeprefix("$"): value for name, _, value in pairs}

    @property
    def limits(self) -> Limits:
        return Limits(seconds=self.time_limit, megabytes=self.memory_limit)


@dataclass
class Context:
    """Where a command runs. This is the command line's; the REPL's holds a library that is open already."""

    options: OpenOptions = field(default_factory=OpenOptions)
    form: str = "text"
    width: int | None = None
    is_repl: bool = False

    def open(self, *rule_files: Path, log: LogUse = "read") -> "Library":
        return self.options.library(*rule_files, log=log)

    def call(self, action: Callable[..., Reply], values: dict[str, Any]) -> Reply:
        """Runs a command. An edit that the gate refuses is a result, and no fault."""
        try:
            return action(self, **values)
        except edits.Refused as refusal:
            from skilllog.render import proposal_lines

            return Reply(data=refusal.proposal, lines=proposal_lines(refusal.proposal), status=FAILED)


def endpoint_of(url: str | None, model: str | None) -> "Endpoint | None":
    """The language model's endpoint. It comes from flags or the environment, never from a library's files."""
    from skilllog import Endpoint

    if not url and not model:
        return None
    if not url or not model:
        raise BadInput("a language model needs both --llm-url and --llm-model")
    return Endpoint(url, model, os.environ.get("SKILLLOG_LLM_KEY") or None)


def fault_text(fault: BaseException) -> str:
    if isinstance(fault, Cancelled):
        return "cancelled"
    message = str(fault) if isinstance(fault, BadInput) else f"skilllog has a bug: {fault!r}"
    return printable(message if ": error: " in message.partition("\n")[0] else f"error: {message}", keep="\n")
