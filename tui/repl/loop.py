"""Feeds the interpreter from a pipe or a prompt. Data goes to standard output, and all else to standard error."""

import io
import shutil
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import wait
from contextlib import closing
from functools import partial

from rich.console import Console
from rich.text import Text

from skilllog import Library, to_json
from skilllog.cli.commands import Reply
from skilllog.cli.output import PROGRESS, show, terminal_width, write
from skilllog.dsl import plural
from skilllog.render import as_csv, line, paragraph, table_lines, table_rows, wrap

from ..interpreter import Interpreter, Statement, Vocabulary, read_statements, split, starter_lines, starter_queries
from ..work import Job, JobQueue, Result

_MAX_ROWS = 10_000
_POLL_SECONDS = 0.1
_INTERRUPTED = 130
_ROWS_AROUND_A_PAGE = 4


def run_repl(library: Library, form: str) -> int:
    """Runs the REPL, and gives the exit status: from a pipe that of the worst statement, and on a terminal 0."""
    is_interactive = sys.stdin.isatty() and sys.stdout.isatty()
    interpreter = Interpreter(library, form, _MAX_ROWS if is_interactive else None)
    with closing(JobQueue(interpreter.scratchpad.interrupt)) as queue:
        repl = _Repl(interpreter, queue, _Printer(pages=is_interactive))
        return repl.run_interactive() if is_interactive else repl.run_piped()


class _Repl:
    def __init__(self, interpreter: Interpreter, queue: JobQueue, printer: "_Printer") -> None:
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


class _Printer:
    """Prints replies in pages. The next waits for Enter at the ordinary prompt, so there is no pager to get out of."""

    def __init__(self, *, pages: bool) -> None:
        self._pages = pages
        self._out, self._err = Console(soft_wrap=True), Console(soft_wrap=True, stderr=True)
        self._header: list[Text] = []
        self._waiting: deque[list[Text]] = deque()  # rows, each with its lines
        self._unit = "line"
        self._note = ""

    @property
    def has_pages(self) -> bool:
        return bool(self._waiting)

    def reply(self, reply: Reply, form: str, width: int | None) -> None:
        self.drop_pages()
        table, data = reply.table, reply.table.dicts() if reply.table and form == "json" else reply.data
        if form == "json" and data is not None:
            write(to_json(data, indent=2 if sys.stdout.isatty() else None) + "\n")
        elif table and table.columns and form == "csv":
            write(as_csv(table))
        elif table and table.columns:
            self._header, *rows = table_rows(table, width)
            self._waiting, self._unit = deque(rows), "row"
            self._header = self._header if rows or not self._pages else []
        else:
            self._waiting, self._unit = deque([each] for each in (table_lines(table) if table else reply.lines)), "line"
        for warning in filter(None, reply.warnings):
            self._tell(warning, "yellow")
        self._note = reply.note
        self.turn_page(to_the_end=not self._pages)
        if reply.error:
            self._tell(reply.error, "red")

    def turn_page(self, *, to_the_end: bool) -> None:
        page, room = [*self._header], max(self._out.height - _ROWS_AROUND_A_PAGE, 2) - len(self._header)
        while self._waiting:
            room -= (
                0 if to_the_end else sum((each.cell_len - 1) // self._out.width + 1 or 1 for each in self._waiting[0])
            )
            if room < 0 and len(page) > len(self._header):
                break
            page += self._waiting.popleft()
        show(page)
        left = plural(len(self._waiting), f"more {self._unit}")
        more = f"Enter or `all` for {left}" if self._waiting else ""
        if note := "; ".join(filter(None, (self._note, more))):
            self.note(note)

    def drop_pages(self) -> None:
        self._header, self._waiting = [], deque()

    def note(self, note: str) -> None:
        self._tell(note, "dim")

    def _tell(self, message: str, style: str) -> None:
        first, *rest = paragraph(message)
        # Later lines quote rules with a caret below, so they stay as they are.
        head = wrap(first.plain, self._err.width) if self._pages else [first.plain]
        self._err.print(Text("\n").join([*(Text(each, style) for each in head), *rest]))
