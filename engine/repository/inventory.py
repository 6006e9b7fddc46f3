"""A library's files as they are on disk: one walk, and one read of each file, with nothing parsed yet."""

from functools import cached_property
from hashlib import sha256

from .discovery import Discovery
from .files import File, read_bytes


class Inventory:
    def __init__(self, found: Discovery) -> None:
        self.found = found
        self.hashes: dict[str, str] = {}  # by real path
        self._contents: dict[str, bytes | OSError] = {}
        skill_files = (file for skill in found.skills for file in (skill.file, skill.contract) if file)
        for path in dict.fromkeys(file.real_path for file in (*(each.file for each in found.manifests), *skill_files)):
            try:
                self._contents[path] = data = read_bytes(path)
                self.hashes[path] = sha256(data).hexdigest()
            except OSError as error:
                self._contents[path], self.hashes[path] = error, repr(error)

    def read(self, file: File) -> bytes:
        """The bytes that were hashed. Raises what reading them did."""
        if isinstance(content := self._contents[file.real_path], OSError):
            raise content
        return content

    @cached_property
    def digest(self) -> str:
        """One hash of all that the library's skills and problems depend on."""
        found = self.found
        places = [(str(each.place.root), each.place.path, each.file[1:], each.aliases) for each in found.skills]
        files = [each.contract and each.contract[1:] for each in found.skills], [e.file[1:] for e in found.manifests]
        return sha256(ascii((places, files, found.problems, self.hashes)).encode()).hexdigest()
