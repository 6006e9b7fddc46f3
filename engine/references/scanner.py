"""Scans a library's documents, and resolves what each mentions to a part or a file."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from ..files.cache import cached_map
from ..repository import roles
from ..repository.layout import Layout
from ..repository.markdown.fences import split_front_matter
from ..repository.model import Document, Skill
from ..repository.paths import folder_of
from .forms import COMPOUND, EXACT_FORMS
from .names import NameResolver, is_name, is_under_skills
from .paths import PathResolver, is_file_path, is_script
from .resolver import Resolver, as_meant, bare_name, link_path
from .scanning import Mention, Scan, is_local, scan_data

# A dated note tells of its own day, and a hidden folder that is no client's holds a tool's state.
_NO_GUIDE = re.compile(r"\b20\d\d-?\d\d-?\d\d|(?:^|/)(?:\.(?!claude/|github/|\./)[^/]++|generated|dist|vendor)/")
_QUALIFIED = re.compile(rf"[@/:]({COMPOUND.pattern})(?![\w/]|\.\w)")
_MAX_QUALIFIER_LENGTH = 200
# Keys whose values label a part, and name no other.
_LABELS = re.compile(
    r"name|description|tag|keyword|categor|topic|domain|group|type|trigger|tool|url|home|source|repo|hint|hook", re.I
)


class DocumentFacts(NamedTuple):
    """A document's mentions, by where they lead. A link into another skill is in both `skills` and `files`."""

    skills: list[Mention]  # the names of, and the links into, other skills
    referrals: list[Mention]  # the names of any part
    files: list[Mention]
    names: list[Mention]  # those that fit no part, or several skills
    paths: list[Mention]  # those that fit no file


class ReferenceScanner:
    def __init__(self, layout: Layout, resolver: Resolver) -> None:
        self.layout, self.resolver, self.names = layout, resolver, NameResolver(layout, resolver)
        self._data: dict[str, bytes] = {}
        self.resolved: dict[str, DocumentFacts] = {}
        self._skills: dict[str, list[Mention]] = {}
        self._may_name_skill = cache(self._has_known_word)
        self._may_matter = cache(self._is_worth_resolving)
        self._may_name_part = cache(lambda written: bool(self.names.named(written)))

    @cached_property
    def scanned(self) -> dict[str, Document]:
        """The documents that are read for references: all but the copies of those that are no skill's."""
        documents = self.layout.documents.values()
        return {
            each.id: each for each in documents if each.kind == "skill" or not self.layout.copy_of(each)
        } | self.guides

    @cached_property
    def guides(self) -> dict[str, Document]:
        """The Markdown files that belong to no part, such as a README, less samples, fixtures and old notes."""
        found = {}
        for root, components in self.layout.components.items():
            tree = components.tree
            for path in tree.files:
                is_other = path.endswith(".md") and path not in components.documents and tree.is_in_root(path)
                if not is_other or not _is_guide(file := tree.from_root(path)) or tree.link_target(path):
                    continue
                if (text := self.layout.text_of(root, file)) and not roles.is_generated(text):
                    id_, folder = self.layout.file_id(root, file), folder_of(file)
                    plugin, body = components.packaging.around(path), split_front_matter(text)[-1]
                    line = text.count("\n", 0, len(text) - len(body)) + 1
                    said = "", plugin.name if plugin else None, None, (), body, line
                    found[id_] = Document(id_, "guide", root, file, folder, id_, folder, *said)
        return found

    def scan(self, document: Skill | Document) -> Scan:
        """The scan of a document's body."""
        if document.body not in self._data or (document.description or "") not in self._data:
            self._read([document.body, document.description or ""])
        return Scan(document.body, self._data[document.body], document.body_line)

    def scan_text(self, text: str, first_line: int = 1) -> Scan:
        """The scan of any Markdown text."""
        self._read([text])
        return Scan(text, self._data[text], first_line)

    def scan_all(self, *, whole: bool = True) -> None:
        """Scans all documents together, or only the skills, which is faster than one by one."""
        self.scan_together(self.scanned.values() if whole else self.layout.skills)

    def scan_together(self, documents: Iterable[Skill | Document]) -> None:
        self._read(text for each in documents for text in (each.body, each.description or ""))

    def scans(self, document: Skill | Document) -> list[Scan]:
        """The scans of a document's description and of its body."""
        body, text = self.scan(document), document.description
        line = next((field.line for field in document.fields if field.key == "description"), 1)
        return [Scan(text, self._data[text], line, "description"), body] if text else [body]

    def skills_named(self, source: Skill | Document) -> list[Mention]:
        """What `of` gives as `skills`, and the names that are skills' in no known form. No other file is read."""
        if source.id not in self._skills:
            document = self.layout.document_of(source) if isinstance(source, Skill) else source
            hits = ((scan, hit) for scan in self.scans(source) for hit in scan.hits)
            mentions = [Mention(scan, hit) for scan, hit in hits if self._may_name_skill(hit[1], hit[2])]
            marked = self._with_skills(document, mentions)
            taken = {(skill, each.line) for each, skill in marked}
            others = [(each, skill) for each, skill in self._whole_names(document) if (skill, each.line) not in taken]
            self._skills[source.id] = _other_skills([*marked, *others], document)
        return self._skills[source.id]

    def _whole_names(self, document: Document) -> Iterator[tuple[Mention, str]]:
        """A skill's hyphenated name after any qualifier, as in `owner/repo@a-b`, or under a key of the house's own."""
        known, found = self.resolver.known_words, list[Mention]()
        for text in self.scans(document):
            names = known.intersection(_QUALIFIED.findall(text.text))
            for each in text.find(names):
                token = text.text[max(each.start - _MAX_QUALIFIER_LENGTH, 0) : each.start].rpartition(" ")[2]
                if _QUALIFIED.match(text.text, each.start - 1) and "://" not in token:
                    found += [each] if each.layout not in ("block", "comment") else []
        declared = {edge.line for edge in self.resolver.skill(document.id).edges} if document.kind == "skill" else ()
        for key, value, line in document.fields:
            if (
                (names := known.intersection(COMPOUND.findall(value)))
                and line not in declared
                and not _LABELS.search(key)
            ):
                said = f"{key.rpartition('.')[2].replace('_', ' ')}: {value}"
                found += Scan(said, scan_data(said), line, "description").find(names)
        for each in found:
            if len(targets := self.resolver.resolve(each.written, document)) == 1:
                yield each, targets[0]

    def of(self, source: Skill | Document) -> DocumentFacts:
        if source.id not in self.resolved:
            self.resolved[source.id] = self._resolve(
                self.layout.document_of(source) if isinstance(source, Skill) else source
            )
        return self.resolved[source.id]

    def _read(self, texts: Iterable[str]) -> None:
        self._data |= cached_map("scan", scan_data, {text: None for text in texts if text not in self._data})

    def _resolve(self, document: Document) -> DocumentFacts:
        mentions, may_matter = list(_in_fields(document)), self._may_matter
        for scan in self.scans(document):
            mentions += [Mention(scan, hit) for hit in scan.hits if may_matter(hit[1], hit[2])]
        named = self._with_skills(document, [e for e in mentions if self._may_name_skill(e.written, e.form)])
        skill_of = {id(mention): skill for mention, skill in named}
        paths = PathResolver(document, self.layout.components[document.root], self._folders_named(document, named))
        referrals, names = [], []
        for each in mentions:
            if not _is_relative(each) and (part := self._part(each, skill_of.get(id(each), ""), document)):
                referrals.append(each.leading_to(part))
            elif each.form == "link" or is_file_path(each.written) or is_script(each):
                paths.follow(each)
            elif is_name(each.written, each.form) and not paths.is_folder(each):
                names.append(each)
        paths.follow_configuration()
        return DocumentFacts(_other_skills(named, document), referrals, paths.found, names, paths.missing)

    def _with_skills(self, document: Document, mentions: list[Mention]) -> list[tuple[Mention, str]]:
        """The mentions that mean one skill, with that skill."""
        found = []
        for each in mentions:
            targets = self._skills_meant(each, document)
            if len(targets) == 1:
                found.append((each, targets[0]))
            each.candidates = len(targets) if len(targets) > 1 else 0
        return [(each, skill) for each, skill in found if _is_meant(each)]

    def _skills_meant(self, mention: Mention, document: Document) -> tuple[str, ...]:
        """None where a mention is no skill's name, and several where it is ambiguous."""
        if _is_relative(mention):
            path = link_path(mention.written)
            return self.resolver.resolve_link(path, document) if path and path[0] != "/" else ()
        name = bare_name(mention.written)
        targets = self.resolver.resolve(as_meant(name, document), document)
        if mention.form in ("code", "slash", "agent", "item", "word") and name.isalnum() and len(targets) == 1:
            # `setup` or /docs is most often a command or a path, whatever some distant skill's folder is called.
            target = self.resolver.skill(targets[0])
            if target.name != name and folder_of(target.path) != folder_of(document.path):
                return ()
        return targets

    def _part(self, mention: Mention, skill: str, document: Document) -> str:
        """The part that a name means. Where a skill and an agent share a name, its form decides."""
        if (skill and mention.form not in ("agent", "spawn")) or not self._may_name_part(mention.written):
            return skill
        part = self.names.part(mention.written, mention.form, document)
        if part is None or not _is_meant(mention):
            return skill
        if part.kind == "skill":  # one outside the roots, or after a client's prefix such as `skill:`
            is_elsewhere = part.file.startswith("../")
            return skill or ("" if mention.candidates else part.id if is_elsewhere or ":" in mention.written else "")
        return part.id

    def _folders_named(self, document: Document, named: list[tuple[Mention, str]]) -> dict[int, list[str]]:
        """By line: the folders of the other skills that are named there, whose files a path nearby may mean."""
        found, tree = defaultdict(list), self.layout.trees[document.root]
        for mention, id_ in named:
            if id_ != document.owner and (skill := self.resolver.skill(id_)).root == document.root:
                found[mention.line].append(tree.from_top(skill.path))
        return found

    def _has_known_word(self, written: str, form: str) -> bool:
        """A quick filter against `and/or`, `key:value` and `variable`, which are most of what is found."""
        if form == "link" or written.startswith(("./", "../")):
            return is_local(written)
        return not self.resolver.known_words.isdisjoint(bare_name(written).replace(":", "/").split("/"))

    def _is_worth_resolving(self, written: str, form: str) -> bool:
        if form == "link":
            return is_local(written)
        if "." in written and is_file_path(written):
            return True
        if (form != "code" or "-" in written) and is_name(written, form):
            return True
        return self._may_name_skill(written, form) or self._may_name_part(written)


def _is_relative(mention: Mention) -> bool:
    return mention.form == "link" or mention.written.startswith(("./", "../"))


def _is_meant(mention: Mention) -> bool:
    """Whether what has a part's name means the part. A plain word that heads an item needs a title to say so."""
    if mention.markup == "block":
        return mention.form in ("slash", *EXACT_FORMS)
    if mention.form != "item" or mention.markup in ("code", "link_text") or "-" in mention.written:
        return True
    return is_under_skills(mention)


def _other_skills(named: list[tuple[Mention, str]], document: Document) -> list[Mention]:
    return [each.leading_to(skill) for each, skill in named if skill != document.owner and each.layout != "field"]


def _in_fields(document: Document) -> Iterator[Mention]:
    for key, value, line in document.fields:
        if key == "skills" and document.kind == "agent":
            names = filter(None, (each.strip("[]'\" ") for each in value.split(",")))
            yield from (Mention.in_field(name, "preload", line) for name in names)
        elif key == "agent" and value and document.kind != "agent":
            yield Mention.in_field(value, "spawn", line)


def _is_guide(file: str) -> bool:
    other_roles = {*roles.folder_roles(folder_of(file), in_skill=True), *roles.name_roles(file)} - {"readme"}
    is_translation = roles.translation_folder(file) or roles.untranslated_name(file) != file
    return not (other_roles or is_translation or _NO_GUIDE.search(file))
