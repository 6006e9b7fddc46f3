"""The git repository that a root lies in: where it starts, and what it tracks."""

import os
from pathlib import Path

# A repository's own config must not make git run a program.
_SAFE_OPTIONS = ("-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}", "--no-optional-locks")
# Nor may it fetch a missing object, which runs the program that its remote names.
_SAFE_ENVIRONMENT = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
# A hook's environment points git at the repository that ran the hook.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_COMMON_DIR")
_MOST_SECONDS = 60


def folders_above(root: Path) -> list[Path]:
    """The real folders above a root, nearest first, up to the first with a `.git`. It does not run git."""
    real = root.resolve()
    folders = (real, *real.parents)
    top = next((number for number, folder in enumerate(folders) if os.path.lexists(folder / ".git")), 0)
    return list(folders[1 : top + 1])


def top_level(root: Path) -> Path | None:
    """The real path of the repository above a root. None where there is none, or where it ignores the root."""
    if not (above := folders_above(root)):
        return None
    real, top = root.resolve(), above[-1]
    # Status 1 is "not ignored". Git also refuses here a repository that another user owns.
    return top if _git(top, "check-ignore", "--quiet", "--", f"./{real.relative_to(top).as_posix()}/")[0] == 1 else None


def tracked_files(top: Path) -> list[str]:
    return [os.fsdecode(name) for name in _git(top, "ls-files", "-z")[1].split(b"\0") if name]


def _git(folder: Path, *arguments: str) -> tuple[int | None, bytes]:
    """Git's exit status and output. The status is None where git is not installed, or does not end."""
    import subprocess

    environment = {key: value for key, value in os.environ.items() if key not in _HOOK_VARIABLES} | _SAFE_ENVIRONMENT
    command = ["git", "-C", str(folder), *_SAFE_OPTIONS, *arguments]
    try:
        done = subprocess.run(
            command, capture_output=True, stdin=subprocess.DEVNULL, env=environment, timeout=_MOST_SECONDS, check=False
        )
    except (OSError, subprocess.TimeoutExpired):
        return None, b""
    return done.returncode, done.stdout
