"""`health`, `maintain` and `draft`."""

from pathlib import Path
from typing import Annotated, NoReturn

import typer

from skilllog import Refused, to_data
from skilllog.render import health_lines, maintenance_lines, paragraph, proposal_lines, skill_health_lines

from ..endpoint import LlmModel, LlmUrl, endpoint_of
from ..options import Format, OpenOptions, with_options
from ..output import emit, finish, tell

commands = typer.Typer()


@commands.command()
@with_options
def health(
    options: OpenOptions,
    skill: Annotated[
        str | None, typer.Argument(help="One skill or other part, with its concerns and its risk.")
    ] = None,
    limit: Annotated[
        int, typer.Option("-n", "--limit", metavar="N", min=0, help="How many items the text lists.")
    ] = 10,
    record: Annotated[bool, typer.Option("--record", help="Log the library's health, for the trend.")] = False,
    form: Format = "text",
) -> None:
    """List what to mend first, and score the library and its skills."""
    library = options.library()
    only = None if skill is None else library.health_id(skill)
    result = library.health(record=record)
    if only is None:
        emit(form, result, health_lines(result, limit))
    else:
        own = result.about(only)
        way = {"risk_path": [step.id for each in own.skills for step in result.risk_path(each.id)]}
        emit(form, to_data(own) | way, skill_health_lines(result, only))


@commands.command()
@with_options
def maintain(
    options: OpenOptions,
    apply: Annotated[bool, typer.Option("--apply", help="Log the actions, as one task.")] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write the maintained library to this new folder.")
    ] = None,
    if_dropped: Annotated[
        bool, typer.Option("--if-dropped", help="Log a reading of health, and go on only if it has dropped.")
    ] = False,
    everything: Annotated[bool, typer.Option("--all", help="List every action and all open work.")] = False,
    llm_url: LlmUrl = None,
    llm_model: LlmModel = None,
    most_questions: Annotated[int, typer.Option(metavar="N", min=0, help="The most that the model is asked.")] = 25,
    form: Format = "text",
) -> None:
    """Propose merges, repairs, retirements, validators and adapters. The skills' files are never changed."""
    library, endpoint = options.library(), endpoint_of(llm_url, llm_model)
    try:
        result = library.maintain(
            apply=apply, out=out, if_dropped=if_dropped, endpoint=endpoint, most_questions=most_questions
        )
    except Refused as refusal:
        _report(refusal, form)
    emit(form, result, maintenance_lines(result, None) if everything else maintenance_lines(result))
    if result.actions and not (apply or out):
        tell("nothing was changed; --apply logs these actions, and --out writes the maintained library")


@commands.command()
@with_options
def draft(
    options: OpenOptions,
    skill: Annotated[str, typer.Argument(help="The skill that lacks a contract, or part of one.")],
    apply: Annotated[bool, typer.Option("--apply", help="Log the draft, so that it counts.")] = False,
    write: Annotated[bool, typer.Option("--write", help="Write it to the skill's contract.yaml.")] = False,
    llm_url: LlmUrl = None,
    llm_model: LlmModel = None,
    form: Format = "text",
) -> None:
    """Have a language model draft a skill's contract. With no model, give the draft that the log holds."""
    try:
        result = options.library().draft(skill, endpoint=endpoint_of(llm_url, llm_model), apply=apply, write=write)
    except Refused as refusal:
        _report(refusal, form)
    emit(form, result, paragraph(result.text))
    if result.new_types:
        tell(f"types that no other skill uses: {', '.join(result.new_types)}")
    if result.file:
        tell(f"wrote {result.file}")
    elif result.entry:
        tell(f"this is log entry {result.entry}; --write puts it in the skill's folder")
    else:
        tell("nothing was changed; --apply logs the draft, and --write puts it in the skill's folder")


def _report(refusal: Refused, form: str) -> NoReturn:
    emit(form, refusal.proposal, proposal_lines(refusal.proposal))
    finish(failed=True)
