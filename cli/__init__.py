"""The `skilllog` command, its report formats and the MCP server."""

import sys

__all__ = ["main"]

_INTERRUPTED = 130


def main() -> None:
    """Runs the command. All that it needs is imported here, so that Ctrl-C ends it quietly from the start."""
    try:
        if sys.argv[1:] in (["hook", "claude-code"], ["hook", "codex"]):  # it has no time to load the other commands
            from .clients.hook import respond

            respond(sys.argv[2])
            sys.exit(0)
        from .app import run

        run()
    except BaseException as fault:
        if not _comes_of_interrupt(fault):
            raise
        sys.exit(_INTERRUPTED)


def _comes_of_interrupt(fault: BaseException | None) -> bool:
    """An interrupt may arrive as another error, such as an extension's ImportError."""
    while fault is not None and not isinstance(fault, KeyboardInterrupt | SystemExit):
        fault = fault.__context__ or fault.__cause__
    return isinstance(fault, KeyboardInterrupt)
