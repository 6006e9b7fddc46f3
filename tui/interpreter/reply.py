"""What a statement gives back, for the REPL or the app to show."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text

from skilllog import BadInput, Cancelled, Library, Table, printable

FAILED, BAD_INPUT = 1, 2


@dataclass(frozen=True, kw_only=True)
class Reply:
    """One result, as text `lines` and as `data` for JSON. `note` is no data. `status` is an exit status."""

    lines: Sequence[Text] = ()
    data: object = None
    table: Table | None = None
    note: str = ""
    warnings: Sequence[str] = ()
    error: str = ""
    status: int = 0

    @classmethod
    def of_fault(cls, fault: BaseException) -> "Reply":
        return cls(error=fault_text(fault), status=BAD_INPUT)


def hints_for(library: Library, query: str) -> list[str]:
    """The warnings that go with an empty answer, or with a fact that does not hold."""
    return [f"hint: {hint}" for hint in library.hints(query)]


def fault_text(fault: BaseException) -> str:
    if isinstance(fault, Cancelled):
        return "cancelled"
    message = str(fault) if isinstance(fault, BadInput) else f"skilllog has a bug: {fault!r}"
    return printable(message if ": error: " in message.partition("\n")[0] else f"error: {message}", keep="\n")
