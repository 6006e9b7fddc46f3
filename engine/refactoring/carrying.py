"""Gives an output folder every file that its skills reach, at any depth, and keeps the paths to them true."""

import os
import posixpath
import re
import shutil
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from urllib.parse import quote

from ..references import is_markdown
from ..repository import below, folder_of, join, lineage, real_path
from ..repository.paths import nearest
from ..workspace import Session
from .reach import Reached, SourceFiles

_VARIABLE = re.compile(r"[^\"/]+")
_NEEDS_NO_QUOTES = re.compile(r"[\w.@%+/-]*")
SHARED_FOLDER = "_shared"
# Under this name a skill that is only linked to can be read, and no client loads it.
_UNLOADED_SKILL_FILE = "INSTRUCTIONS.md"
_MAX_SCANNED_BYTES = 8 << 20


class Carrier:
    """Copies files into `stage`. A source is an absolute path, and a place is a path in the stage.

    `whole` says that the output is the library itself, with its plugins. Otherwise it is skills for another project.
    """

    def __init__(self, session: Session, stage: Path, out: Path, *, whole: bool) -> None:
        self.files = SourceFiles(session.graph)
        self.skill_places: dict[str, str] = {}  # of the skills' folders, which the caller writes
        self.layouts: dict[str, str] = {}  # of the folders whose files keep their paths where they can
        self.aliases: set[str] = set()  # links to skills, which the caller makes
        self.manifests: set[str] = set()
        self.places: dict[str, str] = {}  # of the files that were carried
        self.not_copied: dict[str, None] = {}
        self.not_respelt: dict[str, None] = {}
        self._stage, self._out, self._whole = stage, out, whole
        self._project_folder = re.compile(str(session.program.params["project_folders"].value))
        self._waiting: deque[tuple[str, str]] = deque()
        self._folders: set[str] = set()  # the places of those that were carried whole
        self._licensed: set[str] = set()
        self._skill_folders: set[str] = set()

    def take_skills(self, places: dict[str, str]) -> None:
        """Starts from the skills' folders that are in the stage, by their sources."""
        self.skill_places |= places
        self._skill_folders = set(places.values())
        for source, place in places.items():
            self._waiting += ((f"{source}/{path}", join(place, path)) for path in self._staged_files(place, ""))
        for source, place in places.items():
            if self._whole:
                self._license(folder_of(source))
            self._license_at(source, "." if self._whole else place)

    def carry(self, source: str, place: str | None = None) -> str | None:
        """Copies a file or a folder, unless it may not be. Gives its place."""
        if source in self.places:
            return self.places[source]
        if not (os.path.isfile(source) or os.path.isdir(source)) or self.files.refusal(source):  # noqa: PTH112, PTH113
            return None
        self.places[source] = place = place or self._place_for(source)
        if not Path(source).is_dir():
            self._copy(source, place)
            self._license(folder_of(source))
        elif not self._is_written(source):
            self._folders.add(place)
            (self._stage / place).mkdir(parents=True, exist_ok=True)
            for file in self.files.files_in(source):
                self.carry(file)
        return place

    def place_of(self, source: str) -> str | None:
        """Where a file is, if it was carried or lies in a skill that was written."""
        place = self._place_for(source) if self._is_written(source) else self.places.get(source)
        return place if place and os.path.lexists(self._stage / place) else None

    def finish(self) -> None:
        """Carries all that the files so far name, and all that those name."""
        while self._waiting:
            self._follow(*self._waiting.popleft())
        for place in self.places.values():
            if (self._out / place).is_file() and (self._out / place).read_bytes() != (self._stage / place).read_bytes():
                self.not_copied[f"{place}, since {self._out / place} exists already with another text"] = None

    def _staged_files(self, place: str, prefix: str) -> Iterator[str]:
        for entry in sorted((self._stage / place / prefix).iterdir()):
            if not entry.is_dir():
                yield prefix + entry.name
            elif join(place, prefix + entry.name) not in self._skill_folders:
                yield from self._staged_files(place, f"{prefix}{entry.name}/")

    def _follow(self, source: str, place: str) -> None:
        file = self._stage / place
        if file.is_symlink() or file.stat().st_size > _MAX_SCANNED_BYTES or b"\0" in (data := file.read_bytes()):
            return
        if self._whole and source.endswith((".md", ".json")) and self._kept_as_link(source, place, data):
            return
        text = data.decode("utf-8", "surrogateescape")
        edits = {}
        for reached in self.files.named_by(source, text):
            target = self._reach(source, reached)
            if target and (new := self._spelling(source, place, reached, target, text)):
                edits[reached.written.start, reached.written.end] = new
        for (start, end), new in sorted(edits.items(), reverse=True):
            text = text[:start] + new + text[end:]
        if edits:
            file.write_bytes(text.encode("utf-8", "surrogateescape"))

    def _reach(self, source: str, reached: Reached) -> str | None:
        """Carries what a file names, and gives its place. None where the path is to be left as it is."""
        target, written = reached.target, reached.written
        skill = self.files.skill_at(target)
        if below(source, target) is not None or nearest(target, self.aliases):
            return None
        if skill and source in self.manifests:
            return None
        if place := self.place_of(target):
            return place
        is_hidden = written.path.removeprefix("./").startswith(".") and not (skill or reached.is_near)
        if not self._whole and (is_hidden or (self._may_be_projects(source, reached) and not is_markdown(target))):
            return None
        if reason := self.files.refusal(target):
            if written.form in ("link", "skill", "plugin") or written.path.startswith("../"):
                self.not_copied[f"{self.files.shown(target)}, {reason}"] = None
            return None
        return self.carry(target)

    def _spelling(self, source: str, place: str, reached: Reached, target: str, text: str) -> str | None:
        """What must stand in the place of a written path, for it to lead to `target`."""
        written, folder = reached.written, folder_of(place)
        path = written.path + reached.ending
        if reached.is_near:
            is_home = reached.base in self.files.skills and reached.base != folder_of(source)
            starts = [self._place_for(reached.base) if is_home else folder]
        else:
            starts = list(lineage(folder)) if self._whole or written.form != "plugin" else []
        if any(join(start, path) == target for start in starts):
            return None
        if reached.is_near or (is_markdown(source) and not self._may_be_projects(source, reached)):
            new = _relative_path(target.removesuffix(reached.ending), starts[0] if reached.is_near else folder)
            if spelling := _respelt(reached, text, new, place):
                return spelling
        # A module in a folder that the script names is found if that folder is.
        if written.form != "import" or not nearest(target, self._folders):
            line = text.count("\n", 0, written.start) + 1
            self.not_respelt.setdefault(f"{place}:{line} names `{written.path}`, which is now {target}")
        return None

    def _may_be_projects(self, source: str, reached: Reached) -> bool:
        """Whether prose may mean a file of the user's project, which the library happens to have too."""
        if reached.is_near or reached.written.form == "plugin" or self.files.skill_at(reached.target):
            return False
        first = reached.written.path.removeprefix("./").partition("/")[0]
        return is_markdown(source) and bool(self._project_folder.fullmatch(first))

    def _place_for(self, source: str) -> str:
        skill = self.files.skill_at(source)
        if skill and skill in self.skill_places:
            return join(self.skill_places[skill], below(source, skill) or ".")
        is_skill_file = posixpath.basename(source).lower() == "skill.md"
        layout = nearest(source, self.layouts)
        if layout and not skill and (self._whole or not is_skill_file):
            place = join(self.layouts[layout], below(source, layout) or ".")
            if self._is_free(source, place):
                return place
        path = self.files.from_top(source)
        path = join(folder_of(path), _UNLOADED_SKILL_FILE) if is_skill_file else path
        places = (join(folder, path) for folder in numbered(SHARED_FOLDER))
        return next(each for each in places if self._is_free(source, each, may_be_in_out=True))

    def _is_free(self, source: str, place: str, *, may_be_in_out: bool = False) -> bool:
        above = list(lineage(place))[1:-1]
        if not self._skill_folders.isdisjoint([place, *above]) or any((self._stage / e).is_file() for e in above):
            return False
        if Path(source).is_dir():
            return not (self._stage / place).is_file()
        if os.path.lexists(self._stage / place):
            return False
        if may_be_in_out or self._whole:
            return True
        # In a folder of installed skills, it must pass neither for a setting nor for a file of the user's.
        there = self._out / place
        is_same = there.is_file() and there.read_bytes() == Path(source).read_bytes()
        is_setting = place.startswith(".") or place.lower() in ("skilllog.toml", "claude.md", "agents.md")
        return not is_setting and (is_same or not os.path.lexists(self._out / (above[-1] if above else place)))

    def _is_written(self, source: str) -> bool:
        return self.files.skill_at(source) in self.skill_places

    def _copy(self, source: str, place: str) -> None:
        file = self._stage / place
        if not os.path.lexists(file):
            file.parent.mkdir(parents=True, exist_ok=True)
            copy_file(Path(source), file)
            self._waiting.append((source, place))

    def _kept_as_link(self, source: str, place: str, data: bytes) -> bool:
        """Makes an unchanged copy of a linked document a link again, so that it does not count as a second text."""
        with suppress(OSError):
            if not Path(source).is_symlink() or Path(source).read_bytes() != data:
                return False
            target = self.carry(real_path(source))
            if target and target != place and not (self._stage / target).is_symlink():
                link = self._stage.parent / "link"
                link.symlink_to(_relative_path(target, folder_of(place)))
                link.replace(self._stage / place)
                return True
        return False

    def _license(self, folder: str) -> None:
        """Carries the licences that cover a folder, each to its own place."""
        for each in self.files.above(folder):
            if each in self._licensed:
                return
            self._licensed.add(each)
            if not self._whole or nearest(each, self.layouts):
                # Without its .gitignore, a library would be told that files made at run time are missing.
                ignore_files = [f"{each}/.gitignore"] if self._whole else []
                for file in (*self.files.licences_in(each), *ignore_files):
                    self.carry(file)

    def _license_at(self, source: str, place: str) -> None:
        """Copies the nearest licence of a skill, and the notices on the way, to a folder that would lack them."""
        for folder in self.files.above(source):
            found = self.files.licences_in(folder)
            if folder != source and not (self._whole and nearest(folder, self.layouts)):
                for file in found:
                    self._copy(file, join(place, below(file, folder) or ""))
            if any("notice" not in posixpath.basename(each).lower() for each in found):
                return


def numbered(name: str) -> Iterator[str]:
    """The name, and then `name-2` and so on, for where it is taken."""
    return (f"{name}-{number}" if number > 1 else name for number in count(1))


def copy_file(source: Path, target: Path) -> None:
    """Copies a file's bytes and run bits. The copy can be written to."""
    shutil.copyfile(source, target)
    target.chmod(source.stat().st_mode & 0o777 | 0o200)


def _relative_path(path: str, folder: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{folder}")


def _respelt(reached: Reached, text: str, path: str, place: str) -> str | None:
    """The text for the written path's span, or None where code builds the path.

    `path` starts where the written one did if that is near, and else at the folder of `place`, where the text lies.
    """
    written, near = reached.written, reached.is_near
    old = text[written.start : written.end]
    path += "/" * old.endswith("/")
    if written.form == "link":
        return re.sub(r"[\s()<>%#?\"']", lambda found: quote(found[0]), path)
    if written.form == "joined" and near and written.path.startswith("../") and _NEEDS_NO_QUOTES.fullmatch(path):
        return (", " if "," in old else " / ").join(f"{old[0]}{step}{old[0]}" for step in path.split("/"))
    if written.form in ("joined", "import") or (written.form == "computed" and not near):
        return None
    if not _NEEDS_NO_QUOTES.fullmatch(path) and " " not in old:
        return None
    if written.form in ("skill", "plugin"):
        variable = old.removesuffix(written.path)
        if written.form == "skill":
            return variable + path
        # Clients fill in the skill's folder only in its own file.
        if place.lower().endswith("skill.md"):
            return _VARIABLE.sub("${CLAUDE_SKILL_DIR}", variable, count=1) + path
        return path if '"' not in variable else f'."/{path}'
    return f"./{path}" if old.startswith(".") and not path.startswith(".") else path
