"""Feeds the interpreter, from a pipe or from a prompt."""

import io
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import wait
from contextlib import closing
from functools import partial

from rich.text import Text

from skilllog import Library
from skilllog.cli.commands import Reply
from skilllog.cli.output import PROGRESS, show, terminal_width
from skilllog.dsl import plural
from skilllog.render import line

from ..interpreter import Interpreter, Statement, Vocabulary, read_statements, split, starter_lines, starter_queries
from ..work import Job, JobQueue, Result
from .printer import Printer

_MAX_ROWS = 10_000
_POLL_SECONDS = 0.1
_INTERRUPTED = 130


def run_repl(library: Library, form: str) -> int:
    """Runs the REPL, and gives the exit status: from a pipe that of the worst statement, and on a terminal 0."""
    is_interactive = sys.stdin.isatty() and sys.stdout.isatty()
    interpreter = Interpreter(library, form, _MAX_ROWS if is_interactive else None)
    with closing(JobQueue(interpreter.scratchpad.interrupt)) as queue:
        repl = _Repl(interpreter, queue, Printer(pages=is_interactive))
        return repl.run_interactive() if is_interactive else repl.run_piped()


class _Repl:
    def __init__(self, interpreter: Interpreter, queue: JobQueue, printer: Printer) -> None:
        self._interpreter, self._queue, self._printer = interpreter, queue, printer
        self._was_interrupted = False

    def run_piped(self) -> int:
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(encoding="utf-8-sig", errors="surrogateescape", newline=None)
        status = self._run(read_statements(sys.stdin))
        return _INTERRUPTED if self._was_interrupted else status

    def run_interactive(self) -> int:
        from .prompt import Prompt

        interpreter = self._interpreter
        starters = self._wait_for(lambda: starter_queries(interpreter.library), is_safe_to_leave=True)
        show(_welcome_lines(interpreter.library, starters, shutil.get_terminal_size().columns))
        prompt = Prompt([query for query, _ in starters])
        while not interpreter.is_over:
            try:
                prompt.vocabulary = Vocabulary.of(interpreter.library)
                self._answer(prompt.read())
            except KeyboardInterrupt:
                self._printer.drop_pages()
            except EOFError:
                break
        if unsaved := len(interpreter.scratchpad.user_rules.definitions):
            self._printer.note(f"{plural(unsaved, 'definition')} not saved; the up arrow finds them next time")
        return 0

    def _answer(self, text: str) -> None:
        if self._printer.has_pages and text.strip() in ("", "all"):
            self._printer.turn_page(to_the_end=bool(text.strip()))
        else:
            self._printer.drop_pages()
            self._run(split(text))

    def _run(self, statements: Iterable[Statement]) -> int:
        interpreter, status, self._was_interrupted = self._interpreter, 0, False
        for step in interpreter.steps(statements):
            interpreter.width = terminal_width()
            try:
                replies = self._wait_for(partial(interpreter.run, step))
            except Exception as fault:  # not even a bug may cost the definitions
                replies = [Reply.of_fault(fault)]
            for reply in replies:
                self._printer.reply(reply, interpreter.form, interpreter.width)
                status = max(status, reply.status)
            if interpreter.is_over or self._was_interrupted:
                break
        return status

    def _wait_for(self, work: Callable[[], Result], *, is_safe_to_leave: bool = False) -> Result:
        """Runs work on the queue and waits. Ctrl-C lands in this thread, so it cannot half change the library."""
        job = self._queue.submit(Job("Working", work))
        try:
            while not job.future.done():
                try:
                    if wait([job.future], _POLL_SECONDS).not_done:
                        PROGRESS.update(*(("Stopping", 0, None) if job.is_cancelled else job.progress))
                except KeyboardInterrupt:
                    if is_safe_to_leave:
                        raise
                    self._was_interrupted = True
                    self._queue.cancel(job)
        finally:
            PROGRESS.clear()
        return job.future.result()


def _welcome_lines(library: Library, starters: Sequence[tuple[str, str]], width: int) -> Iterator[Text]:
    roots = ", ".join(str(root.resolve() if str(root) == "." else root) for root in library.roots)
    others = f" and {plural(len(library.parts), 'other part')}" if library.parts else ""
    yield line(
        ("skilllog", "bold"),
        f"  {plural(len(library.skills), 'skill')}{others} in {roots}",
        (". Ctrl-D leaves.", "dim"),
    )
    if not library.skills and not others:
        yield line(("A skill is a folder with a SKILL.md, and -L names a library. Rules work without any.", "yellow"))
    yield line()
    yield from starter_lines(starters, width)
