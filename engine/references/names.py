"""Resolves the names that are no skill's against a library's other parts, and says what is known of the rest."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache

from ..repository import roles
from ..repository.identity import split_dependency
from ..repository.layout import Layout
from ..repository.model import Document, Part, Referrer
from ..repository.paths import below, folder_of
from .guesses import Guess, Guesser
from .resolver import Resolver, bare_name
from .scanning import Mention

_SKILL_FILE = re.compile(r"/(?:SKILL\.md)?$")
_NAME_SHAPE = re.compile(r"(?=.*[a-z])[a-z0-9][\w-]{0,99}(?:[:/][a-z0-9][\w-]{0,99}){0,3}", re.IGNORECASE)
# Ways in which a client or an installer says what kind of thing a name is.
_KIND_PREFIX = re.compile(r"(?:skills?|agents?|commands?|project|user|prompts):")
_MAX_NAMESAKES = 50
_ABOUT_SKILLS = re.compile(r"skills\b|\Askill\Z|related|see also|(?:well|best|pairs) with", re.IGNORECASE)
_PREFERRED = {"agent": "agent", "spawn": "agent", "slash": "command"}


class NameResolver:
    def __init__(self, layout: Layout, resolver: Resolver) -> None:
        self._layout, self._resolver = layout, resolver
        self._guesser = cache(self._guesser_of)

    def guess(self, written: str, source: Referrer, form: str = "") -> Guess | None:
        """What to write in the place of a name that fits nothing."""
        name = name_in(written.removesuffix(split_dependency(written).version))
        guess = self._guesser("skill").guess(name, source) if name and _PREFERRED.get(form) != "agent" else None
        if guess is None or len(self._resolver.resolve(guess.name, source)) != 1:
            others = self._guesser(_PREFERRED.get(form, "agent"))
            guess = others.guess(name, source) if name and ":" not in name else None
        if guess is None or guess.name == name:
            return None
        return guess._replace(name=written.replace(name, guess.name, 1))

    def is_near(self, name: str) -> bool:
        """Whether a hyphenated name is a typo away from a part's, wherever it is written."""
        return "-" in name and any(self._guesser(kind).is_near(name) for kind in ("skill", "agent"))

    def part(self, written: str, form: str, source: Document) -> Part | None:
        """The nearest agent, command or skill outside the roots that a name means, of those that the source can use."""
        usable = [each for each in self.named(written) if self._is_usable(each, source)]

        def nearness(part: Part) -> tuple[bool, int, int]:
            shared = len(posixpath.commonprefix([part.file.split("/"), source.file.split("/")]))
            return part.kind == _PREFERRED.get(form), shared, -roles.precedence(part.file)

        return max(usable, key=nearness) if len(usable) > 1 else next(iter(usable), None)

    def named(self, written: str) -> list[Part]:
        """The parts that have a name, whether or not a given document can use them."""
        name = name_in(written)
        if name.rpartition(":")[2] not in self.last_words:
            return []
        found = self._layout.named(name) or self._layout.named(_KIND_PREFIX.sub("", name, count=1))
        return found[:_MAX_NAMESAKES]

    def traits(self, written: str) -> Iterator[str]:
        """What the library shows about a name that fits no part."""
        name = name_in(written)
        head, sign, last = name.rpartition("/" if "/" in name else ":")
        if "-" in last:
            yield "compound"
        if sign:
            yield "known_prefix" if head in (self._categories if sign == "/" else self._plugins) else "other_prefix"
        # A house may drop or join prefixes: `git:push` for `git-push`.
        if sign and (self._layout.named(last) or self._layout.named(f"{head}-{last}")):
            yield "fits_otherwise"
        if self.named(written):
            yield "not_shipped"
        elif name in self._categories or name in self._plugins or (not sign and last in self._file_names):
            yield "other_thing"

    def _is_usable(self, part: Part, source: Document) -> bool:
        """Whether a client that has loaded the source has the part too, or nothing says otherwise."""
        components = self._layout.components[part.root]
        path, own = components.tree.from_top(part.file), components.tree.from_top(source.file)
        container = components.containers.get(path)
        if not container or part.root != source.root or below(own, folder_of(container)) is not None:
            return True
        if client := roles.client_folder(path):
            # Another client's folder counts for what is loaded by that client, or where it is the only one.
            return client[1] == ".claude" or not self._ships(part)
        is_aside = roles.precedence(path) >= roles.SET_ASIDE
        return not is_aside and (any(components.packaging.covers(part.kind, path)) or not self._ships(part))

    def _ships(self, part: Part) -> bool:
        return (part.root, part.kind) in self._shipped_kinds

    @cached_property
    def _shipped_kinds(self) -> set[tuple[object, str]]:
        return {
            (root, each.documents[path].kind)
            for root, each in self._layout.components.items()
            for path in each.containers
            if any(each.packaging.covers(each.documents[path].kind, path))
        }

    def _guesser_of(self, kind: str) -> Guesser:
        if kind == "skill":
            return Guesser(self._layout.originals)
        layout = self._layout
        documents = (each for each in layout.documents.values() if each.kind == kind and not layout.copy_of(each))
        # A guesser takes a folder's name for a name too.
        return Guesser(each._replace(path=f"{each.path}/{each.name}") for each in documents)

    @cached_property
    def last_words(self) -> set[str]:
        return {name.rpartition(":")[2] for each in self._layout.components.values() for name in each.by_name}

    @cached_property
    def _plugins(self) -> set[str]:
        described = (plugin.name for each in self._layout.components.values() for plugin in each.packaging.plugins)
        return {*described, *(skill.plugin for skill in self._layout.skills if skill.plugin)}

    @cached_property
    def _categories(self) -> set[str]:
        """The names of the folders that hold skills' folders, or a folder `skills` of those."""
        folders = {posixpath.dirname(skill.path) for skill in self._layout.originals}
        folders |= {folder.removesuffix("/skills") for folder in folders}
        return set(map(posixpath.basename, folders)) - {""}

    @cached_property
    def _file_names(self) -> set[str]:
        """The names of all folders, and those of all files but agents' and commands', less their endings."""
        roots = self._layout.components.values()
        files = [path for each in roots for path in each.tree.files if path not in each.containers]
        folders = {step for folder in {folder_of(path) for path in files} for step in folder.split("/")}
        return folders | {path.rpartition("/")[2].partition(".")[0] for path in files}


@lru_cache(maxsize=2**15)
def name_in(written: str) -> str:
    return _SKILL_FILE.sub("", bare_name(written)) if written.endswith(("/", ".md")) else bare_name(written)


@lru_cache(maxsize=2**15)
def is_name(written: str, form: str) -> bool:
    """Whether a mention has the shape of a part's name."""
    if form == "preload":
        return True
    is_address = written[0] in "/@" and "/" in written[1:]  # of a page, or of a package
    return bool(_NAME_SHAPE.fullmatch(name_in(written))) and not is_address


def is_under_skills(mention: Mention) -> bool:
    """Whether the title of its column, or else of its list, announces skills."""
    if title := mention.column_title:
        return bool(_ABOUT_SKILLS.search(title.strip("* ")))
    titles = *mention.headings, mention.lead if mention.group else mention.before
    return bool(_ABOUT_SKILLS.search(" ".join(titles)))
