"""One hash of all that reading a library depends on, which costs far less than the reading."""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from .discovery import Discovery, discover
from .files import File, read_bytes


class Digest:
    """It takes each file's bytes as they are read, so that it is true of what was parsed."""

    def __init__(self, found: Discovery) -> None:
        places = [(each.place.path, each.file.path, each.file.real_path, each.aliases) for each in found.skills]
        roots = [each.place.root.as_posix() for each in found.skills]
        self._layout = repr((places, roots, found.problems))
        self._files: dict[tuple[str, str], bytes] = {}

    def read(self, file: File) -> bytes:
        key = file.real_path, file.path
        try:
            data = read_bytes(file.real_path)
        except OSError as error:
            self._files[key] = repr(error).encode()
            raise
        self._files[key] = sha256(data).digest()
        return data

    def __str__(self) -> str:
        return sha256(ascii((self._layout, sorted(self._files.items()))).encode()).hexdigest()


def digest_of(roots: Sequence[Path]) -> str:
    """What `read_library(roots).digest` would be."""
    found = discover(roots)
    digest = Digest(found)
    skill_files = (file for skill in found.skills for file in (skill.file, skill.contract) if file)
    for file in (*(manifest.file for manifest in found.manifests), *skill_files):
        try:
            digest.read(file)
        except OSError:
            continue
    return str(digest)
