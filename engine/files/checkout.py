"""The git repository that a root lies in: where it starts, and what it tracks."""

import os
from pathlib import Path
from typing import IO, NamedTuple

# A repository's own config must not make git run a program.
_SAFE_OPTIONS = ("-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}", "--no-optional-locks")
# Nor may it fetch a missing object, which runs the program that its remote names.
_SAFE_ENVIRONMENT = {"GIT_NO_LAZY_FETCH": "1"}
# A hook's environment points git at the repository that ran the hook.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_COMMON_DIR")
_MAX_SECONDS = 60
_MAX_COMMITS = 500


class GitAnswer(NamedTuple):
    """How a git command ended. The status is None where git is not installed, or does not end."""

    status: int | None
    output: bytes
    complaint: str

    @property
    def text(self) -> str:
        return os.fsdecode(self.output).strip()

    @property
    def names(self) -> list[str]:
        """The records that `-z` gives."""
        return os.fsdecode(self.output).split("\0")[:-1]


def top_of(root: Path) -> Path | None:
    """The top level of the repository that holds a folder. It does not run git."""
    real = root.resolve()
    return next((folder for folder in (real, *real.parents) if os.path.lexists(folder / ".git")), None)


def folders_above(root: Path) -> list[Path]:
    """The real folders above a root, nearest first, up to its repository's top level."""
    top = top_of(root)
    return [folder for folder in root.resolve().parents if top and folder.is_relative_to(top)]


def top_level(root: Path) -> Path | None:
    """The real path of the repository above a root. None where there is none, or where it ignores the root."""
    if not (above := folders_above(root)):
        return None
    real, top = root.resolve(), above[-1]
    # Status 1 is "not ignored". Git also refuses here a repository that another user owns.
    answer = run_git(top, "check-ignore", "--quiet", "--", f"./{real.relative_to(top).as_posix()}/")
    return top if answer.status == 1 else None


def tracked_files(top: Path) -> dict[str, bool]:
    """The files that git tracks, less those that have been deleted since, and whether each has the run bit there."""
    records = [each.partition("\t") for each in run_git(top, "ls-files", "-z", "-t", "--stage", "--deleted").names]
    deleted = {path for state, _, path in records if state[0] == "R"}
    return {path: state[2:8] == "100755" for state, _, path in records if path not in deleted}


def author_names(top: Path) -> list[str]:
    """What the authors of the latest commits may be called on their own machines, in plain lower case."""
    lines = run_git(top, "log", "-n", str(_MAX_COMMITS), "--no-show-signature", "--format=%an%n%ae").text.lower()
    names = {line.partition("@")[0].rpartition("+")[2] for line in lines.splitlines() if "noreply@" not in line}
    spellings = {each for name in names for each in (name, *name.split()[:1])}
    return sorted({"".join(filter(str.isalnum, each)) for each in spellings})


def exclude_files(folder: Path) -> tuple[str, str, str]:
    """Whether patterns ignore letter case ("" for no), the repository's own file of them, and the user's.

    Where git does not answer, they are its defaults.
    """
    answer = run_git(folder, "config", "-z", "--get-regexp", r"^core\.(excludesfile|ignorecase)$")
    settings = dict(each.partition("\n")[::2] for each in answer.names)
    ignores_case = settings.get("core.ignorecase", "false").lower() not in ("false", "no", "off", "0")
    default = f"{os.environ.get('XDG_CONFIG_HOME') or '~/.config'}/git/ignore"
    users = os.path.expanduser(settings.get("core.excludesfile", default))  # noqa: PTH111 - never raises
    # In a worktree or a submodule, `.git` is a file that says where the folder is.
    own = run_git(folder, "rev-parse", "--git-path", "info/exclude").text if (folder / ".git").is_file() else ""
    return "yes" if ignores_case else "", str(folder / (own or ".git/info/exclude")), str(folder / users)


def run_git(
    folder: Path, *arguments: str, given: bytes = b"", into: IO[bytes] | None = None, protocols: str = "none"
) -> GitAnswer:
    """Runs a git command that reads no file of the working tree through a filter. `into` takes a large output."""
    import subprocess

    environment = {key: value for key, value in os.environ.items() if key not in _HOOK_VARIABLES} | _SAFE_ENVIRONMENT
    environment["GIT_ALLOW_PROTOCOL"] = protocols
    command = ["git", "-C", str(folder), *_SAFE_OPTIONS, *arguments]
    try:
        done = subprocess.run(
            command,
            input=given,
            stdout=into or subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment,
            timeout=_MAX_SECONDS,
            check=False,
        )
    except OSError as fault:
        return GitAnswer(None, b"", f"git cannot be run ({fault.strerror}); install it, and put it on the PATH")
    except subprocess.TimeoutExpired:
        return GitAnswer(None, b"", f"git did not end in {_MAX_SECONDS} seconds")
    return GitAnswer(done.returncode, done.stdout or b"", os.fsdecode(done.stderr).strip())
