"""Follows `$ref`, within a document and to the files in or below its folder. Nothing else is ever opened."""

import os
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urldefrag, urljoin, urlsplit
from urllib.request import url2pathname

from referencing import Registry, Resource
from referencing.exceptions import Unresolvable

from skilllog.dsl import BadInput

from ..data_files import YAML_SUFFIXES, read_data
from .model import Data, mapping, one_line, sequence

_MAX_HOPS = 32
_MAX_FILES = 5_000
_IN_MEMORY = "file:///document"


class Node(NamedTuple):
    """An object, the address of the file that holds it, and the names of the `$ref`s that led to it."""

    data: Data
    base: str
    references: "References"
    names: tuple[str, ...] = ()

    def child(self, key: str) -> "Node":
        return self.resolved(self.data.get(key))

    def children(self, key: str) -> list["Node"]:
        return [self.resolved(each) for each in sequence(self.data.get(key))]

    def resolved(self, value: object) -> "Node":
        """What a value inside it stands for. It is empty where a reference cannot be followed, and a note says why."""
        return self.references.follow(Node(mapping(value), self.base, self.references))


class References:
    def __init__(self, document: Data, notes: list[str], file: Path | None = None) -> None:
        """Without a `file`, only references within the document are followed."""
        self._folder, self._notes = file.parent.resolve() if file else None, notes
        self.root = Node(document, (self._folder / file.name).as_uri() if file and self._folder else _IN_MEMORY, self)
        self._registry: Registry[Any] = Registry().with_resource(self.root.base, Resource.opaque(document))
        self._target = cache(self._look_up)

    def follow(self, node: Node) -> Node:
        for _ in range(_MAX_HOPS):
            if not isinstance(reference := node.data.get("$ref"), str):
                return node
            target = self._target(node.base, reference)
            beside = {key: each for key, each in node.data.items() if key != "$ref"}
            node = Node(target.data | beside if beside else target.data, target.base, self, node.names + target.names)
        self._note(str(reference), "it leads only to other references")
        return Node({}, node.base, self)

    def _look_up(self, base: str, reference: str) -> Node:
        try:
            address, pointer = urldefrag(urljoin(base, reference))
            if address not in self._registry:
                self._registry = self._registry.with_resource(address, Resource.opaque(self._read(address)))
            found = self._registry.resolver(address).lookup(f"#{pointer}").contents
        except BadInput as fault:
            self._note(reference, str(fault))
        except (Unresolvable, ValueError, TypeError, OSError):
            self._note(reference, "nothing is there")
        else:
            name = unquote(pointer).rpartition("/")[2] or Path(unquote(address)).stem
            is_inline = "/properties/" in pointer or "/paths/" in pointer or address + pointer == self.root.base
            return Node(mapping(found), address, self, () if is_inline else (one_line(name),))
        return Node({}, base, self)

    def _read(self, address: str) -> Any:
        parts = urlsplit(address)
        if parts.scheme != "file" or parts.netloc:
            raise BadInput("an import never reaches the network")
        if self._folder is None:
            raise BadInput("a tool's schema may refer only to itself")
        # By its text first, so that a path elsewhere is not even looked at.
        path = Path(os.path.normpath(url2pathname(parts.path)))
        if not path.is_relative_to(self._folder) or not Path(os.path.realpath(path)).is_relative_to(self._folder):
            raise BadInput("it leaves the file's folder")
        if path.suffix.lower() not in (".json", *YAML_SUFFIXES):
            raise BadInput("it is neither a .json nor a .yaml file")
        if len(self._registry) > _MAX_FILES:
            raise BadInput(f"the limit is {_MAX_FILES:,} files")
        return read_data(path)

    def _note(self, reference: str, cause: str) -> None:
        if (note := f"$ref `{one_line(reference)[:200]}` is not followed: {cause}") not in self._notes[-100:]:
            self._notes.append(note)
