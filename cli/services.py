"""The commands that stay open: the REPL, the app, the language server and the MCP server."""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from skilllog import Library
from skilllog.dsl import BadInput
from skilllog.engine import files, views
from skilllog.engine.printing import to_json
from skilllog.engine.tool_calls import library_folder

from .commands import Arg, Context, Reply
from .output import PROGRESS, tell, write

_HOST, _PORT = "127.0.0.1", 8765


def repl(context: Context) -> Reply:
    from skilllog.tui.repl import run_repl
    from skilllog.tui.work import report_progress

    return Reply(status=run_repl(context.options.library(progress=report_progress), context.form))


def tui(context: Context) -> Reply:
    """Explore the library's map, skills and findings in the terminal."""
    if context.form != "text" or not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise BadInput("`tui` draws on a terminal; for a pipe or JSON, give statements to `skilllog` alone")
    from skilllog.tui.work import report_progress

    # Warnings would need the rules compiled before the first frame, so the app shows them itself.
    open_library = partial(context.options.library, warn=False, progress=report_progress)
    if context.options.store:
        open_library()  # a missing store is warned of on standard error, which the app would hide

    def first_map() -> "views.LibraryMap":
        session = open_library(log="written").session
        with session.current():
            return views.map_of(session, is_brief=True)

    # Once the app has threads it cannot fork, and would scan on one core. This scans while Textual is imported.
    with files.forked(first_map) as wait_for_map:
        from skilllog.tui.app import SkilllogApp

        app = SkilllogApp(partial(open_library, log="written"), first_map=wait_for_map)
        problem = app.run()
    if problem:
        raise BadInput(problem.removeprefix("error: "))
    return Reply(status=app.return_code or 0)


def lsp(
    context: Context, stdio: Annotated[bool, Arg("--stdio", "Changes nothing; some editors always pass it.")] = False
) -> Reply:
    """Serve an editor over standard input and output.

    The library is the editor's workspace, unless -L names one.
    """
    from .lsp import EditorServer

    def open_library(folders: list[Path]) -> Library:
        options = replace(context.options, roots=context.options.roots or folders)
        return options.library(warn=False, progress=lambda *_: None, log="untouched")

    return Reply(status=EditorServer(open_library).serve())


def serve(
    context: Context,
    read_only: Annotated[bool, Arg("--read-only", "Offer no tool that writes to the log.")] = False,
    routing_only: Annotated[
        bool, Arg("--routing-only", "Offer only search, show and record, to spare an agent's context.")
    ] = False,
    repository: Annotated[bool, Arg("--repository", "Serve the whole repository around the current folder.")] = False,
    http: Annotated[bool, Arg("--http", "Serve many agents over HTTP, at /mcp.")] = False,
    host: Annotated[str | None, Arg("--host ADDRESS", f"{_HOST} by default. Any but loopback needs a token.")] = None,
    port: Annotated[
        int | None, Arg("--port N", f"{_PORT} by default; 0 takes a free one.", minimum=0, maximum=65535)
    ] = None,
    tokens: Annotated[Path | None, Arg("--tokens FILE", "Lines of NAME read|write TOKEN.")] = None,
    origins: Annotated[list[str] | None, Arg("--allow-origin URL", "A web origin that may call. May repeat.")] = None,
) -> Reply:
    """Serve the library to agents by MCP, over stdio or HTTP."""
    from .server import Tokens, authority_of, build_server, listen, serve_http, take_standard_streams

    if repository and not context.options.roots:
        context.options = replace(context.options, roots=[Path(library_folder("."))])
    read_only = read_only or context.options.at is not None
    if not http:
        if any(option is not None for option in (host, port, tokens, origins)):
            raise BadInput("--host, --port, --tokens and --allow-origin need --http")
        take_standard_streams()
        build_server(_watched_library(context, read_only), read_only=read_only, routing_only=routing_only).run()
        return Reply(text="")
    known = Tokens(tokens)
    listener = listen(_HOST if host is None else host, _PORT if port is None else port, known)
    server = build_server(_watched_library(context, read_only), read_only=read_only, routing_only=routing_only)
    url = f"http://{authority_of(listener)}/mcp"
    write((to_json({"url": url}) if context.form == "json" else f"serving {url}") + "\n")
    serve_http(server, listener, known, origins or ())
    return Reply()


def _watched_library(context: Context, read_only: bool) -> Library:
    library = context.open(log="untouched" if read_only else "read")
    try:
        library.follow_files()
    except BadInput as fault:
        tell(f"warning: {fault}; restart the server after you change a file")
    library.session.graph.require_parts()
    PROGRESS.silence()
    with library.session.current():
        if problem := library.session.log.why_out_of_sync():
            tell(f"warning: {problem}")
        library.session.matching.prepare()
    return library
