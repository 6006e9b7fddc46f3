"""A library's files as they are on disk: one walk, and one read of each skill's files, with nothing parsed yet."""

from functools import cached_property
from hashlib import sha256

from .contents import Contents
from .discovery import Discovery


class Inventory:
    def __init__(self, found: Discovery) -> None:
        self.found, self.contents = found, Contents()
        self.settings = [*(each.file for each in found.manifests), *found.ignore_files]
        for file in (
            *self.settings,
            *(file for skill in found.skills for file in (skill.file, skill.contract) if file),
        ):
            self.contents.hash_of(file.real_path)

    @cached_property
    def digest(self) -> str:
        """One hash of the names of all files, and of all that the library's skills and problems depend on."""
        found = self.found
        places = [(str(each.place.root), each.place.path, each.file[1:], each.aliases) for each in found.skills]
        files = [each.contract and each.contract[1:] for each in found.skills], [each[1:] for each in self.settings]
        parts = places, files, found.problems, found.listings, found.links, self.contents.seen
        return sha256(ascii(parts).encode()).hexdigest()
