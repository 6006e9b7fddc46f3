"""The options that every command which opens a library takes, before its name or after."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from skilllog import BadInput, Engine, Limits, Progress, Value

from .output import PROGRESS, tell

if TYPE_CHECKING:
    from skilllog import Library

Format = Annotated[
    Literal["text", "json"], typer.Option("--format", case_sensitive=False, help="How to write the result.")
]
Params = Annotated[list[str] | None, typer.Option("--param", metavar="NAME=VALUE", help="Set a param. May repeat.")]
Since = Annotated[
    str | None, typer.Option("--since", metavar="REF", help="Give the rules the facts on the change since this commit.")
]
EngineName = Annotated[
    Engine | None,
    typer.Option("--engine", case_sensitive=False, help="The back end: auto by default, which chooses by size."),
]
TimeLimit = Annotated[
    float | None,
    typer.Option("--time-limit", metavar="SECONDS", min=0.1, help=f"For one relation: {Limits.seconds} by default."),
]
MemoryLimit = Annotated[
    int | None,
    typer.Option("--memory-limit", metavar="MB", min=64, help=f"For one question: {Limits.megabytes} by default."),
]


@dataclass(frozen=True)
class OpenOptions:
    """The options for opening a library, one in each field. `None` means that it was not given."""

    roots: Annotated[
        list[Path] | None,
        typer.Option("-L", "--library", metavar="FOLDER", help="A root of the library: here by default. May repeat."),
    ] = None
    rule_files: Annotated[
        list[Path] | None, typer.Option("--rules", metavar="FILE", help="A rule file, or a folder of them. May repeat.")
    ] = None
    params: Params = None
    engine: EngineName = None
    time_limit: TimeLimit = None
    memory_limit: MemoryLimit = None
    store: Annotated[
        str | None,
        typer.Option("--store", metavar="STORE", envvar="SKILLLOG_STORE", help="The log's file or postgresql:// URL."),
    ] = None
    at: Annotated[
        int | None, typer.Option("--at", metavar="N", help="Use the graph as it stood after this entry of the log.")
    ] = None
    actor: Annotated[
        str | None,
        typer.Option("--actor", metavar="NAME", envvar="SKILLLOG_ACTOR", help="Who the log says made an edit."),
    ] = None
    model: Annotated[
        str | None,
        typer.Option(
            "--model",
            metavar="NAME",
            envvar="SKILLLOG_MODEL",
            help="The embedding model or its folder; `none` for words alone.",
        ),
    ] = None

    def library(
        self,
        *more_rules: Path,
        warn: bool = True,
        progress: Progress = PROGRESS.update,
        log: Literal["read", "needed", "written"] = "read",
    ) -> "Library":
        """Opens the library. A missing `--store` is a warning, an error or neither, by the use of the `log`."""
        from skilllog import Library

        library = Library.open(
            self.roots or (),
            rules=[*(self.rule_files or ()), *more_rules],
            params=self.settings,
            engine=self.engine or "auto",
            limits=self.limits,
            store=self.store,
            at=self.at,
            actor=self.actor,
            model=self.model,
            progress=progress,
        )
        if log != "written" and (problem := library.why_no_log()):
            if log == "needed" or self.at:
                raise BadInput(f"{problem}; check --store or SKILLLOG_STORE")
            tell(f"warning: {problem}, so no earlier edit or run counts; check --store or SKILLLOG_STORE")
        for warning in library.warnings if warn else ():
            tell(warning)
        return library

    @property
    def settings(self) -> dict[str, Value]:
        """The `--param` values by name. They stay text here: a numeric param reads its text as a number."""
        for written in self.params or ():
            if "=" not in written:
                raise BadInput(f"write --param as NAME=VALUE, not `{written}`")
        pairs = (written.partition("=") for written in self.params or ())
        return {name.strip().removeprefix("$"): value for name, _, value in pairs}

    @property
    def limits(self) -> Limits:
        return Limits(seconds=self.time_limit or Limits.seconds, megabytes=self.memory_limit or Limits.megabytes)

    def after(self, earlier: "OpenOptions | None") -> "OpenOptions":
        """Merges in the options given before the command's name. Lists join, and any other option given here wins."""
        joined: dict[str, Any] = {}
        for field in fields(self) if earlier else ():
            first, second = getattr(earlier, field.name), getattr(self, field.name)
            if first is not None:
                joined[field.name] = (
                    [*first, *(second or ())] if isinstance(first, list) else first if second is None else second
                )
        return replace(self, **joined)


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the fields of `OpenOptions` as options, and hands them over as its first argument."""
    own = list(inspect.signature(command).parameters.values())[1:]
    keyword = inspect.Parameter.KEYWORD_ONLY
    shared = [inspect.Parameter(each.name, keyword, default=None, annotation=each.type) for each in fields(OpenOptions)]
    wants_context = any(parameter.name == "context" for parameter in own)
    context = [] if wants_context else [inspect.Parameter("context", keyword, annotation=typer.Context)]

    @wraps(command)
    def opened(**given: Any) -> None:
        earlier = (given["context"] if wants_context else given.pop("context")).obj
        command(OpenOptions(**{each.name: given.pop(each.name) for each in shared}).after(earlier), **given)

    parameters = [*own, *shared, *context]
    vars(opened)["__signature__"] = inspect.Signature(parameters)
    opened.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return opened
