"""Scans one document for what it refers to, and for the names and paths that lead nowhere."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from ..repository.limits import MAX_UNRESOLVED
from ..repository.model import Document, Mention, UnresolvedReference
from .body import CachedBody
from .mentions import as_meant, is_relative, resolve_reference
from .model import Candidate, Context, DocumentFacts, Referral
from .names import NameResolver
from .paths import PathResolver
from .resolver import Resolver

# A description has no Markdown, so it names others as commands, or after a word that sends the reader on.
_IN_DESCRIPTION = re.compile(
    r"(?:\b(?:[Uu]se|[Ss]ee) (?:the )?`?(?P<description>[a-z][a-z0-9]*+(?:[-:][a-z0-9]++)*+)`?"
    r"(?=[.,;)]| instead\b| skill\b|$)|(?<= `)(?P<slash>/[a-z][\w:-]*+)(?=[` ]))"
)
_NAMING_FORMS = ("call", "agent", "slash")


class Resolved:
    """A document's candidates, with the skills that each means."""

    def __init__(self, document: Document, body: CachedBody, resolver: Resolver, wanted: Callable[..., bool]) -> None:
        candidates = (Candidate(*each) for each in body.candidates if wanted(each[0], each[1]))
        self.targets = [(each, resolve_reference(each, document, resolver)) for each in candidates]
        found = {
            Mention(targets[0], document.body_line + body.line(each))
            for each, targets in self.targets
            if len(targets) == 1 and targets[0] != document.owner
        }
        self.mentions = tuple(sorted(found, key=lambda each: each[::-1]))


class DocumentScan:
    def __init__(
        self, document: Document, body: CachedBody, resolver: Resolver, names: NameResolver, paths: PathResolver
    ) -> None:
        self._document, self._body, self._resolver, self._names, self._paths = document, body, resolver, names, paths
        self._referrals: list[Referral] = []
        self._unresolved: list[UnresolvedReference] = []

    def facts(self, resolved: Resolved, folder_of_skill: Callable[[str], str | None]) -> DocumentFacts:
        self._read_body(resolved, folder_of_skill)
        for written, form, context in self._body.commands:
            if self._is_full():
                break
            if form in _NAMING_FORMS:
                self._name(written, form, context)
            else:
                self._paths.command(written, form, context)
        self._read_front_matter()
        self._paths.configuration()
        found = self._unresolved, self._paths.missing, self._referrals, self._paths.found
        return DocumentFacts(resolved.mentions, *(tuple(dict.fromkeys(each)) for each in found))  # type: ignore[arg-type]

    def _is_full(self) -> bool:
        return len(self._unresolved) + len(self._paths.missing) >= MAX_UNRESOLVED

    def _read_body(self, resolved: Resolved, folder_of_skill: Callable[[str], str | None]) -> None:
        document, body = self._document, self._body
        folders: dict[int, list[str]] = defaultdict(list)  # of the skills that each passage names
        listed: dict[int, Counter[str]] = defaultdict(Counter)  # the kinds of part that each list names
        rest = []
        for each, targets in resolved.targets:
            target, kind = self._meant(each.written, each.form, targets) if not is_relative(each) else (None, "")
            skill = targets[0] if len(targets) == 1 else None
            if skill and skill != document.owner:
                folders[each.passage] += filter(None, [folder_of_skill(skill)])
                listed[each.list]["skill"] += 1
            if target:
                listed[each.list][kind] += target != skill
                listed[each.list]["invocation"] += each.written[0] == "/" and "-" in each.written
                cues = body.context(each)[2] if kind == "agent" or self._names.limits_start(target) else frozenset()
                self._refer(target, each.written, each.form, document.body_line + body.line(each), cues)
            else:
                rest.append((each, len(targets)))
        strangers = set()
        for each, candidates in rest:
            if not self._is_full() and self._names.could_be_a_name(each.written, each.form, document, candidates):
                among = (f"among_{kind}s" for kind, count in listed[each.list].items() if count)
                self._miss(each.written, each.form, body.context(each), candidates * (candidates > 1), set(among))
                strangers |= {each.passage} if each.form == "phrase" else set()
        # A passage's key is one less than that of the one before, which for a list's first may introduce the list.
        leads = {each.list: each.passage + 1 for each, _ in reversed(resolved.targets) if each.list != each.passage}
        for each, candidates in rest:
            if self._is_full():
                break
            if each.form == "link":
                self._paths.link(each)
            elif each.passage in strangers:  # a file that is named with a skill from elsewhere is that skill's
                continue
            elif not self._names.could_be_a_name(each.written, each.form, document, candidates):
                self._paths.text(each, folders.get(each.passage) or folders.get(leads.get(each.list, 0), ()))

    def _read_front_matter(self) -> None:
        document = self._document
        for key, value, line in document.fields:
            place = line - document.body_line, None
            if key == "skills" and document.kind == "agent":
                for name in filter(None, (each.strip("[]'\" ") for each in value.split(","))):
                    self._name(name, "preload", (*place, frozenset()))
            elif key == "agent" and value and document.kind != "agent":
                self._name(value, "agent", (*place, frozenset({"field"})))
            elif key == "description":
                for written, form, cues in self._in_description(value):
                    self._name(written, form, (*place, cues))

    def _in_description(self, text: str) -> Iterator[tuple[str, str, frozenset[str]]]:
        found = [(m[m.lastgroup or ""], m.lastgroup or "", m.end()) for m in _IN_DESCRIPTION.finditer(text)]
        known = {written for written, _, _ in found if self._resolver.resolve(written, self._document)}
        for written, form, end in found:
            if written in known or "-" in written:
                cues = {"pointed", "description", *(["among_skills"] if known - {written} else [])}
                cues |= (
                    {"called_skill"}
                    if text.startswith((" skill", "` skill"), end - 1 * (text[end - 1] == "`"))
                    else set()
                )
                yield written, form, frozenset(cues | ({"code"} if form == "slash" else set()))

    def _name(self, written: str, form: str, context: Context) -> None:
        """Takes a name that stands outside the prose."""
        document = self._document
        targets = self._resolver.resolve(as_meant(written.removeprefix("/"), document), document)
        if target := self._meant(written, form, targets)[0]:
            self._refer(target, written, form, document.body_line + context[0], context[2])
        elif form == "preload" or self._names.could_be_a_name(written, form, document, len(targets)):
            self._miss(written, form, context, len(targets), set())

    def _meant(self, written: str, form: str, skills: tuple[str, ...]) -> tuple[str | None, str]:
        """The part that a name means, and its kind. A skill beats a command, and an agent only where one is called."""
        if len(skills) == 1 and form != "agent":
            return skills[0], "skill"
        part = self._names.part(written, form, self._document)
        if part and (part.kind != "skill" or not skills) and (form != "preload" or part.kind != "agent"):
            return part.id, part.kind
        return (skills[0], "skill") if len(skills) == 1 else (None, "")

    def _refer(self, target: str, written: str, form: str, line: int, cues: frozenset[str]) -> None:
        if target != self._document.owner:
            self._referrals.append(Referral(target, written, form, line, cues))

    def _miss(self, written: str, form: str, context: Context, candidates: int, more: set[str]) -> None:
        line, column, cues = context
        guess = None if candidates else self._names.guess(written, self._document, form)
        cues = cues.union(self._names.cues(written, guess), more)
        place = self._document.body_line + line, column
        self._unresolved.append(UnresolvedReference(written, form, *place, cues, guess, candidates))
