"""Finds the documents that repeat another: links, translations, and copies for a client or a plugin."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from . import kinds, roles
from .components import Components
from .paths import below, folder_of, join, nearest

_MAX_COMPARED = 50


class Copy(NamedTuple):
    """What a document repeats, and how.

    `original` is a path in the tree. It is None for a translation whose original is gone.
    """

    original: str | None
    why: str


def find_copies(components: Components) -> dict[str, Copy]:
    """The copies among a tree's documents, by their paths."""
    documents, copies = components.documents, {}
    for paths in _namesakes(components):
        ranked = sorted(paths, key=lambda path: _rank(path, components))
        for path in ranked[1:]:
            originals = (each for each in ranked[:_MAX_COMPARED] if each not in copies)
            found = next(filter(None, (_as_copy(path, each, components) for each in _before(path, originals))), None)
            if found:
                copies[path] = found
    languages = {roles.translation_folder(path) for path, copy in copies.items() if copy.why == "translation"} - {None}
    for path, document in documents.items():
        if (target := components.links.get(path)) in documents:
            copies[path] = Copy(target, "link")
        elif path in copies:
            continue
        elif document.kind == "bundled" and (copy := _of_bundled(path, copies, components)):
            copies[path] = copy
        elif (plain := roles.untranslated_name(path)) != path and plain in documents:
            copies[path] = Copy(plain, "translation")
        elif languages and roles.translation_folder(path) in languages:
            copies[path] = Copy(None, "translation")
    return copies


def _before(path: str, ranked: Iterator[str]) -> Iterator[str]:
    for each in ranked:
        if each == path:
            return
        yield each


def _namesakes(components: Components) -> Iterator[list[str]]:
    groups = defaultdict(list)
    for path, document in components.documents.items():
        if document.kind == "skill":
            groups["skill", posixpath.basename(folder_of(path))].append(path)
        elif document.kind in ("agent", "command"):
            groups[document.kind, kinds.prompt_stem(path)].append(path)
        elif document.kind == "instructions":
            groups[document.kind, posixpath.basename(path)].append(path)
    return (paths for paths in groups.values() if len(paths) > 1)


def _rank(path: str, components: Components) -> tuple[bool, bool, int, bool, int, str]:
    """The lowest is the original. What says that it is generated is none, though it lies under `src`."""
    standing, is_marked = roles.precedence(path), roles.is_generated(components.documents[path].body)
    is_ignored = components.tree.ignore_rules.ignores(path)
    return standing >= roles.SET_ASIDE, is_marked, standing, is_ignored, path.count("/"), path


def _as_copy(path: str, other: str, components: Components) -> Copy | None:
    document, original = components.documents[path], components.documents[other]
    if other in components.links and components.links[other] in components.documents:
        return None
    if roles.precedence(other) >= roles.SET_ASIDE:
        return None
    if roles.translation_folder(path):
        return Copy(other, "translation")
    if document.kind == "instructions":
        return Copy(other, "mirror") if document.body == original.body else None
    client, other_client = roles.client_folder(path), roles.client_folder(other)
    if client and below(other, client[0]) is not None and (not other_client or other_client[1] != client[1]):
        is_marked = roles.is_generated(document.body) and not roles.is_generated(original.body)
        return Copy(other, "generated" if is_marked else "mirror")
    ignores = components.tree.ignore_rules.ignores
    if (ignores(path) and not ignores(other)) or roles.is_generated(document.body) > roles.is_generated(original.body):
        return Copy(other, "generated")
    # Plugins are installed apart, so what two share must be copied.
    plugin, other_plugin = map(components.packaging.around, (path, other))
    is_apart = plugin and (not other_plugin or plugin.folder != other_plugin.folder)
    return Copy(other, "mirror") if is_apart and document.body and document.body == original.body else None


def _of_bundled(path: str, copies: dict[str, Copy], components: Components) -> Copy | None:
    """The copy that a copied skill's bundled file is: of the original skill's file of that name."""
    if not (folder := nearest(folder_of(path), components.skills)):
        return None
    copy = copies.get(components.tree.from_top(components.skills[folder].file))
    if not copy or not copy.original:
        return None
    original = join(folder_of(copy.original), below(path, folder) or "")
    return Copy(original, copy.why) if original in components.documents else None
