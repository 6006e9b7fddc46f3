"""How slow work tells its caller where it stands."""

from collections.abc import Callable

# The task, how much of it is done, and how much there is in all, if that is known.
Progress = Callable[[str, int, int | None], None]


def no_progress(task: str, done: int, total: int | None) -> None:
    """Ignores progress: the default, for callers that show nothing."""
