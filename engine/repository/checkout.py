"""The git repository that a root lies in: where it starts, and what it tracks."""

import os
from pathlib import Path

# A repository's own config must not make git run a program.
_SAFE_OPTIONS = ("-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}", "--no-optional-locks")


def top_level(root: Path) -> Path | None:
    """The real path of the repository above a root. None where there is none, or where it ignores the root."""
    real = root.resolve()
    top = next((folder for folder in (real, *real.parents) if os.path.lexists(folder / ".git")), real)
    if top == real:
        return None
    # Status 1 is "not ignored". Git also refuses here a repository that another user owns.
    return top if _git(top, "check-ignore", "--quiet", "--", f"./{real.relative_to(top).as_posix()}/")[0] == 1 else None


def tracked_files(top: Path) -> list[str]:
    return [os.fsdecode(name) for name in _git(top, "ls-files", "-z")[1].split(b"\0") if name]


def _git(folder: Path, *arguments: str) -> tuple[int | None, bytes]:
    """Git's exit status and output. The status is None where git is not installed."""
    import subprocess

    # A hook's environment points git at the repository that ran the hook.
    environment = {key: value for key, value in os.environ.items() if key not in ("GIT_DIR", "GIT_INDEX_FILE")}
    command = ["git", "-C", str(folder), *_SAFE_OPTIONS, *arguments]
    try:
        done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, env=environment, check=False)
    except OSError:
        return None, b""
    return done.returncode, done.stdout
