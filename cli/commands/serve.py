"""`serve`, and `sync` and `copy-log` for a store that several servers share."""

from pathlib import Path
from typing import Annotated

import typer

from skilllog import BadInput, Library, plural
from skilllog.render import line

from ..options import Format, OpenOptions, with_options
from ..output import PROGRESS, emit, tell

commands = typer.Typer()

_HOST, _PORT = "127.0.0.1", 8765


@commands.command()
@with_options
def serve(
    options: OpenOptions,
    read_only: Annotated[bool, typer.Option("--read-only", help="Offer no tool that writes to the log.")] = False,
    routing_only: Annotated[
        bool, typer.Option("--routing-only", help="Offer only search, show and record, to spare an agent's context.")
    ] = False,
    http: Annotated[bool, typer.Option("--http", help="Serve many agents over HTTP, at /mcp.")] = False,
    host: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help=f"{_HOST} by default. Any but loopback needs a token.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=65535, help=f"{_PORT} by default; 0 takes a free one.")
    ] = None,
    tokens: Annotated[Path | None, typer.Option(metavar="FILE", help="Lines of NAME read|write TOKEN.")] = None,
    origins: Annotated[
        list[str] | None, typer.Option("--allow-origin", metavar="URL", help="A web origin that may call. May repeat.")
    ] = None,
    form: Format = "text",
) -> None:
    """Serve the library to agents by MCP, over standard input and output or HTTP."""
    from ..server import Tokens, authority_of, build_server, listen, serve_http, take_standard_streams

    read_only = read_only or options.at is not None
    if not http:
        if any(option is not None for option in (host, port, tokens, origins or None)):
            raise BadInput("--host, --port, --tokens and --allow-origin need --http")
        take_standard_streams()
        build_server(_watched_library(options), read_only=read_only, routing_only=routing_only).run()
        return
    known = Tokens(tokens)
    listener = listen(_HOST if host is None else host, _PORT if port is None else port, known)
    server = build_server(_watched_library(options), read_only=read_only, routing_only=routing_only)
    url = f"http://{authority_of(listener)}/mcp"
    emit(form, {"url": url}, [line(f"serving {url}")])
    serve_http(server, listener, known, origins or ())


@commands.command()
@with_options
def sync(options: OpenOptions, form: Format = "text") -> None:
    """Make these skills and rules the ones that a PostgreSQL store takes edits from."""
    library = options.library()
    library.sync()
    emit(
        form,
        {"skills": len(library.skills)},
        [line(f"synced to {plural(len(library.skills), 'skill')} and their rules")],
    )


@commands.command("copy-log")
@with_options
def copy_log(
    options: OpenOptions,
    to: Annotated[str, typer.Argument(help="A file, or a postgresql:// URL.")],
    form: Format = "text",
) -> None:
    """Copy the whole log to another store."""
    copied = options.library(log="needed").copy_log(to)
    emit(form, {"copied": copied}, [line(f"entries copied: {copied:,}")])


def _watched_library(options: OpenOptions) -> Library:
    library = options.library()
    try:
        library.follow_files()
    except BadInput as fault:
        tell(f"warning: {fault}; restart the server after you change a file")
    library.require_parts()
    if problem := library.why_out_of_sync():
        tell(f"warning: {problem}")
    PROGRESS.silence()
    library.prepare_search()
    return library
