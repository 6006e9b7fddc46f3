"""Writes a commit's files into a scratch folder, where they can be read as any library is."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from skilllog.dsl import BadInput

from ..files.git import EXECUTABLE, LINK, SUBMODULE, Checkout, TreeEntry, run_git
from ..log import DEFAULT_LOG
from ..repository import MAX_FILE_BYTES, SKIPPED_FOLDERS, below, folder_of

# Outside the roots, only these are ever read. Inside, a rule may read any text.
_READ_ANYWHERE = (".md", ".json", ".toml", ".yaml", ".yml", ".gitignore")
_NEVER_READ = (
    *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".mp3", ".mp4", ".mov", ".wav", ".ttf", ".otf", ".woff"),
    *(".woff2", ".pdf", ".docx", ".pptx", ".xlsx", ".zip", ".gz", ".tgz", ".jar", ".wasm", ".so", ".exe"),
)
_MAX_GIBIBYTES = 4
_EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
_LOG = Path(DEFAULT_LOG).as_posix()


class CommitFiles:
    """A commit in the empty folder `top`. `roots` are the paths from there of the folders that will be read."""

    def __init__(self, checkout: Checkout, top: Path, roots: Collection[str]) -> None:
        self._checkout, self._top, self._roots = checkout, top, roots
        self._links: dict[str, bytes] = {}
        self._bytes = 0

    def write(self, commit: str | None) -> None:
        trees = list(trees_of(self._checkout, commit, "")) if commit else []
        paths = [entry.path for _, entries in trees for entry in entries]
        # All folders come first and all links last, so nothing is written through a link.
        for folder in sorted({".git", *self._roots, *map(folder_of, paths)}):
            with suppress(FileExistsError):
                (self._top / folder).mkdir(parents=True)
        for checkout, entries in trees:
            self._write_files(checkout, entries, commit)
        for path, target in self._links.items():
            self._write_link(path, target)
        self._track([entry.path for entry in trees[0][1]] if trees else [])

    def _write_files(self, checkout: Checkout, entries: Sequence[TreeEntry], commit: str | None) -> None:
        sizes = checkout.sizes({entry.object for entry in entries if self._is_read(entry)})
        by_object = defaultdict(list)
        for entry in entries:
            if not self._is_read(entry):
                self._write_file(entry, b"")
            elif entry.object not in sizes:
                raise checkout.incomplete(commit)
            elif sizes[entry.object] > MAX_FILE_BYTES and not entry.path.endswith(_LOG):
                self._write_file(entry, b"", size=MAX_FILE_BYTES + 1)
            else:
                by_object[entry.object].append(entry)
                self._bytes += sizes[entry.object]
        if self._bytes > _MAX_GIBIBYTES * 2**30:
            raise BadInput(f"the commit has over {_MAX_GIBIBYTES} GiB of text; name the folder of skills with -L")
        for name, content in checkout.blobs(by_object):
            for entry in by_object[name]:
                if entry.mode == LINK:
                    self._links[entry.path] = content
                else:
                    self._write_file(entry, content)

    def _is_read(self, entry: TreeEntry) -> bool:
        name = entry.path.lower()
        if entry.mode == LINK or name.endswith((*_READ_ANYWHERE, _LOG)):
            return entry.mode == LINK or SKIPPED_FOLDERS.isdisjoint(name.split("/"))
        return not name.endswith(_NEVER_READ) and any(below(entry.path, root) for root in self._roots)

    def _write_file(self, entry: TreeEntry, content: bytes, size: int = 0) -> None:
        # A tree may hold one path twice, or two that this disk takes for one.
        with suppress(FileExistsError):
            descriptor = os.open(f"{self._top}/{entry.path}", _NEW_FILE, 0o700 if entry.mode == EXECUTABLE else 0o600)
            with open(descriptor, "wb") as file:  # noqa: PTH123 - a descriptor
                file.write(content)
                if size:
                    file.truncate(size)

    def _write_link(self, path: str, written: bytes) -> None:
        """A link to the folder's own file or, where no commit could hold its target, to the real one."""
        real_top, text = self._checkout.top, os.fsdecode(written)
        if not text or "\0" in text or _is_plain_file_with(real_top / path, written):
            self._write_file(TreeEntry("", "", path), written)
            return
        target = Path(os.path.normpath((real_top / path).parent / text))
        if target.is_relative_to(real_top) and self._checkout.keeps(target):
            target = self._top / target.relative_to(real_top)
        with suppress(OSError):
            (self._top / path).symlink_to(target)

    def _track(self, paths: Sequence[str]) -> None:
        """Makes the folder a repository, since what git tracks decides which files are read."""
        run_git(self._top, "init", "--quiet", "--template=", "--object-format=sha1")
        records = os.fsencode("".join(f"100644 {_EMPTY_BLOB}\t{path}\0" for path in paths))
        if (answer := run_git(self._top, "--git-dir=.git", "update-index", "-z", "--index-info", given=records)).status:
            raise BadInput(f"git cannot list the old commit's files: {answer.complaint}")


def trees_of(checkout: Checkout, commit: str, prefix: str) -> Iterator[tuple[Checkout, list[TreeEntry]]]:
    """The files of the commit, then those of each submodule, by their paths from the top."""
    entries = [each for each in checkout.entries(commit) if _is_safe(each.path) and each.path not in checkout.left_out]
    yield checkout, [each._replace(path=prefix + each.path) for each in entries if each.mode != SUBMODULE]
    for _, inner_commit, path in (each for each in entries if each.mode == SUBMODULE):
        if inner := checkout.submodule(path):
            if not inner.has(inner_commit):
                cure = "run `git fetch` there, with `--unshallow` if it is shallow"
                raise BadInput(f"the submodule {prefix}{path} lacks its old commit {inner_commit[:12]}; {cure}")
            yield from trees_of(inner, inner_commit, f"{prefix}{path}/")


def _is_safe(path: str) -> bool:
    """Whether a tree's path stays in its folder and out of `.git`. Git checks that only on a checkout."""
    steps = (path.replace("\\", "/").replace(":", "/") if os.name == "nt" else path).lower().split("/")
    return all(step.rstrip(". ") not in ("", ".git", "git~1") for step in steps)


def _is_plain_file_with(file: Path, content: bytes) -> bool:
    """Whether it is no link and has this content, which is how git checks a link out where `core.symlinks` is off."""
    with suppress(OSError):
        is_plain = file.is_file() and not file.is_symlink()
        return is_plain and file.stat().st_size == len(content) and file.read_bytes() == content
    return False
