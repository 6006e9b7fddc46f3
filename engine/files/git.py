"""All that is asked of git. Only plumbing is run, which obeys no attributes and so starts no filter."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import IO, NamedTuple

from skilllog.dsl import BadInput

# A repository's own config must not make git run a program.
_SAFE_OPTIONS = ("-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}", "--no-optional-locks")
# Nor may it fetch a missing object, which runs the program that its remote names.
_SAFE_ENVIRONMENT = {"GIT_NO_LAZY_FETCH": "1"}
# A hook's environment points git at the repository that ran the hook.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_COMMON_DIR")
_MAX_SECONDS = 60
_MAX_AUTHORS_COMMITS = 500
LINK, SUBMODULE, EXECUTABLE = "120000", "160000", "100755"
_MAX_COMMITS = 5_000
_MERGE_BASE = "..."
_DEEPEN = "the clone is shallow: run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`"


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
    lines = run_git(
        top, "log", "-n", str(_MAX_AUTHORS_COMMITS), "--no-show-signature", "--format=%an%n%ae"
    ).text.lower()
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


class TreeEntry(NamedTuple):
    mode: str
    object: str
    path: str


class Checkout:
    """A git repository and its working tree. `git_folder` is for a submodule that is no longer checked out."""

    def __init__(self, top: Path, git_folder: Path | None = None) -> None:
        self.top = top
        self._start = git_folder or top
        self._options = ("--git-dir=.", "--work-tree=.") if git_folder else ()

    @classmethod
    def fetched(cls, folder: Path, url: str, ref: str) -> Checkout:
        """Makes an empty folder a repository whose FETCH_HEAD is one commit from a URL. No file is checked out."""
        checkout = cls(folder)
        checkout._output("init", "--quiet", "--template=")
        answer = run_git(folder, "fetch", "--quiet", "--depth=1", "--", url, ref, protocols="https:http:ssh:git:file")
        if answer.status != 0:
            raise BadInput(f"git cannot fetch `{ref}`: {answer.complaint.removeprefix('fatal: ')}")
        return checkout

    def commit(self, ref: str) -> str | None:
        """The commit that a ref means, or None for HEAD before the first one. `main...` is where HEAD left main."""
        name = ref.removesuffix("HEAD") if ref.endswith(f"{_MERGE_BASE}HEAD") else ref
        name, is_base = name.removesuffix(_MERGE_BASE), name.endswith(_MERGE_BASE)
        if not name or name.startswith(("-", "^")) or "\0" in name:
            raise BadInput(f"`{ref}` is no git ref; name a commit, a branch or a tag, such as HEAD")
        is_shallow = self._output("rev-parse", "--is-shallow-repository").text == "true"
        found = self._run("rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")
        if found.status and name == "HEAD" and self._run("rev-parse", "--verify", "--quiet", "HEAD").status:
            return None
        if found.status:
            cure = _DEEPEN if is_shallow else "name a commit, a branch or a tag, and `git fetch` one that is not here"
            raise BadInput(f"there is no commit `{name}` in {self.top}; {cure}")
        if is_base and (found := self._run("merge-base", found.text, "HEAD")).status:
            raise BadInput(f"`{name}` and HEAD share no commit; {_DEEPEN if is_shallow else 'name one without `...`'}")
        return found.text

    def has(self, commit: str) -> bool:
        return self._run("cat-file", "-e", commit).status == 0

    def entries(self, commit: str) -> list[TreeEntry]:
        if (answer := self._run("ls-tree", "-r", "-z", "--full-tree", commit)).status:
            raise self.incomplete(commit)
        records = (each.partition("\t") for each in answer.names)
        return [TreeEntry(head[:6], head.rpartition(" ")[2], path) for head, _, path in records]

    def incomplete(self, commit: str | None) -> BadInput:
        cure = f"if the clone is partial, `git diff --stat {commit}` fetches them, and otherwise `git fsck` says why"
        return BadInput(f"the repository at {self.top} lacks some of the old commit's files; {cure}")

    def sizes(self, objects: Collection[str]) -> dict[str, int]:
        """The size of each of these files' objects that the clone has."""
        answer = self._run("cat-file", "--batch-check", "--buffer", given=_lines(objects))
        records = (line.split() for line in answer.text.splitlines())
        return {each[0]: int(each[2]) for each in records if each[1:2] == ["blob"]}

    def blobs(self, objects: Collection[str]) -> Iterator[tuple[str, bytes]]:
        from tempfile import TemporaryFile

        with TemporaryFile() as stream:
            self._checked(self._run("cat-file", "--batch", "--buffer", given=_lines(objects), into=stream))
            stream.seek(0)
            for name in objects:
                yield name, stream.read(int(stream.readline().split()[2]))
                stream.readline()

    def read(self, names: Collection[str]) -> Iterator[tuple[str, bytes]]:
        """The bytes of each `commit:path` that is a file."""
        wanted = [name for name in names if "\n" not in name]
        stream = BytesIO(self._run("cat-file", "--batch", "--buffer", given=_lines(wanted)).output)
        for name in wanted:
            kind, size = [b"", b"", *stream.readline().split()][-2:]
            if size.isdigit():
                data = stream.read(int(size) + 1)[:-1]
                if kind == b"blob":
                    yield name, data

    def deletions(self) -> tuple[dict[str, str], dict[str, str]]:
        """By path: the last commit on HEAD's own line that took it away, latest first, and where it went as it was."""
        commits = self._output("rev-list", "--first-parent", "--parents", f"--max-count={_MAX_COMMITS}", "HEAD").text
        pairs = _lines([" ".join(line.split()[:2]) for line in commits.splitlines()])
        # Only exact moves are looked for, since those need no file to be read.
        options = "--stdin", "-r", "-z", "-M100%", "--diff-filter=DR", "--name-status"
        deleted: dict[str, str] = {}
        moved: dict[str, str] = {}
        records, commit = iter(self._run("diff-tree", *options, given=pairs).names), ""
        for record in records:
            if record not in ("D", "R100"):
                commit = record
                continue
            path, new = next(records, ""), next(records, "") if record == "R100" else ""
            if deleted.setdefault(path, commit) == commit and new:
                moved[path] = new
        return deleted, moved

    def submodule(self, path: str) -> Checkout | None:
        """The repository of a submodule that is checked out, or that has been removed since it was."""
        folder = self.top / path
        if self._is_checked_out(path):
            return Checkout(folder)
        kept = self._start / self._run("rev-parse", "--git-path", f"modules/{path}").text
        return Checkout(folder, kept) if not os.path.lexists(folder) and os.path.lexists(kept / "HEAD") else None

    def keeps(self, path: Path) -> bool:
        """Whether a commit could hold what lies at a path on disk."""
        return self.ignored.isdisjoint(map(Path.as_posix, (path, *path.parents)))

    @cached_property
    def ignored(self) -> set[str]:
        """The paths on disk of the untracked files and folders that git ignores, in submodules too."""
        names = self._output("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory").names
        inner = (path for _, mode, path in self._index if mode == SUBMODULE and self._is_checked_out(path))
        found = {f"{self.top.as_posix()}/{name.rstrip('/')}" for name in names}
        return found.union(*(Checkout(self.top / path).ignored for path in inner))

    @cached_property
    def left_out(self) -> set[str]:
        """The paths that a sparse checkout does not put on disk."""
        skipped = (path for state, _, path in self._index if state == "S")
        return {path for path in skipped if not os.path.lexists(self.top / path)}

    @cached_property
    def _index(self) -> list[tuple[str, str, str]]:
        """The state, the mode and the path of each tracked file."""
        return [(e[0], e[2:8], e.partition("\t")[2]) for e in self._output("ls-files", "-z", "-t", "--stage").names]

    def _is_checked_out(self, path: str) -> bool:
        folder = self.top / path
        return os.path.lexists(folder / ".git") and Path(os.path.realpath(folder)) == folder != self.top

    def _run(self, *arguments: str, given: bytes = b"", into: IO[bytes] | None = None) -> GitAnswer:
        answer = run_git(self._start, *self._options, *arguments, given=given, into=into)
        if answer.status is None:
            raise BadInput(answer.complaint)
        return answer

    def _output(self, *arguments: str) -> GitAnswer:
        return self._checked(self._run(*arguments))

    def _checked(self, answer: GitAnswer) -> GitAnswer:
        if answer.status != 0:
            raise BadInput(f"git cannot read the repository at {self.top}: {answer.complaint.removeprefix('fatal: ')}")
        return answer


def _lines(objects: Collection[str]) -> bytes:
    return "".join(f"{each}\n" for each in objects).encode(errors="surrogateescape")
