"""What the words around a reference say about it. Which cues make a finding is for the rules to say."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from ..repository.markdown.prose import Passage, Prose
from .extraction import Reference, list_title

_LOOK_BACK = 300
# A template whose fence is lost still shows by the placeholders in the passages around a link.
_TEMPLATE_REACH = 6
_LEAST_PLACEHOLDERS = 2
_MARKDOWN = ("markdown", "md")
_FENCE = re.compile(r"^ *+```++ ?(\S?)", re.MULTILINE)

_OTHER_KINDS = r"(?:(?:sub-?)?agent|command|plugin|tool|package|server|type|hook|field|key)s?|librar(?:y|ies)"
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?;]\s")
_MARK = r"\s*+[`\"'\u201c\u2018]?$"
_BEFORE = {
    "example": r"\be\.g\.|\bfor (?:example|instance)\b|\bexamples?(?: [\w ]{1,30})?:|\bsuch as\b|\bsuppose\b"
    rf"|\bimagine\b|\b(?:bad|good|wrong):|[\u2705\u274c]|\b(?:an?|like|not){_MARK}",
    "output": r"\b(?:creat|writ|sav|generat|produc|stor|plac)(?:e|es|ed|ing|ten)\b"
    r"(?!.*\b(?:see|read|refer|use|using|run"
    r"|open|from|with|via|per|follow|load|consult)\b)|\b(?:add|output|put|copy|export|move)s?\b.*\b(?:to|in|into|as)"
    + _MARK,
    "foreign": rf"(?:\b(?!skill)\w++['\u2019]s(?: \w++){{0,2}}|\byour|\btheir|\bexisting)(?: \()?{_MARK}",
    "pointed": r"(?:\b(?:see|use|using|invoke|load|run|call|consult|follow|apply|ask|explore|read|open|try|to|via|with"
    rf"|also)\b:?(?:\s++the)?|->|\u2192){_MARK}",
    "invoked": r"\b(?:invokes?|calls?|runs?|launch|spawn|dispatch|execute|trigger(?: with)?|delegates? to"
    rf"|hands? off to)(?:\s++the)?{_MARK}",
    "by_user": r"\b(?:users?|they|humans?|operators?|manually|suggest|recommend|offer)\b",
    "absent": r"\b(?:retired|removed|deprecated|former(?:ly)?|legacy|old|obsolete|renamed|replace[sd]?"
    r"|previous(?:ly)?|was|future|planned|hypothetical|upcoming|no longer|never|no)\b(?:[^,:]{0,40}|:)$"
    r"|(?:\bnot|n['\u2019]t)\b(?! for\b)[^,:(\u2014]{0,40}$",
}
_AFTER = {
    "other_kind": rf"`?\s++(?:slash |python |MCP )?(?:{_OTHER_KINDS})\b",
    "optional": r"[^.;]{0,40}\b(?:if|when) (?:it is |it's )?(?:available|installed|present|it exists)|`? or similar",
    "called_agent": r"`?\s++(?:sub-?)?agent\b",
    "called_command": r"[^`]{0,80}?`?\s++(?:slash[ -])?command\b(?<=[`h] command)|\s++command\b",
    "called_skill": r"`?\s++skill\b",
    "arguments": r" [^`]*+`",
    "absent": r"`?[^.;`]{0,30}\b(?:no longer|(?:is|was|been) (?:removed|retired|deprecated|renamed|merged|deleted)"
    r"|does not exist|coming soon|\(planned|\(future|\(wrong)",
    "placeholder": r"[*{<$\[]|[-_./]++[*{<$\[]",
}
_BEFORE_PATTERNS = {cue: re.compile(pattern, re.IGNORECASE) for cue, pattern in _BEFORE.items()}
_AFTER_PATTERNS = {cue: re.compile(pattern, re.IGNORECASE) for cue, pattern in _AFTER.items()}
_OTHER_KIND_TITLE = re.compile(rf"^(?!.*skill).*\b(?:{_OTHER_KINDS})\b", re.IGNORECASE)
_ADJECTIVE = re.compile(r"-(?:specific|agnostic|based|level|party|related|oriented|facing|only|purpose)$")
_OPTIONAL_TITLE = re.compile(r"\b(?:optional|external|third-party)\b", re.IGNORECASE)
_EXTERNAL = re.compile(
    r"\b(?:install(?:ed|able|s)?|optional(?:ly)?|external|third-party|upstream|built-?in|separately|marketplace"
    r"|(?:part of|from|by) the [\w `'-]{1,50} (?:plugin|repo|repository|collection|package|pack))\b",
    re.IGNORECASE,
)
_OTHER_REPOSITORY = re.compile(
    r"github\.com/|\bfrom (?:the )?`[\w-]++/[\w-]++`|\b[\w-]++/[\w-]++`? repo|\bnpx (?:skills|add-skill) "
)
_REPOSITORY_REACH = 2
_CREDIT = re.compile(r"`? \((?:by |from )?@?[a-z][a-z0-9]++(?:/[\w-]++)?\)")
_BOLD_NAME = re.compile(r"\W*+(?:[Tt]he )?\W*+(?:[Ss]kill|[Aa]gent)?[^\w']*+")
_OUTPUT_TITLE = re.compile(r"\b(?:writes|outputs?|creates|created|generate[sd]|produces)\b", re.IGNORECASE)
_KIND_TITLE = re.compile(r"\b(skill|agent|command)s?\b", re.IGNORECASE)
_EXAMPLE_TITLE = re.compile(r"\W*+(?:\w++ )?examples?\b", re.IGNORECASE)
_PLACEHOLDER_TEXT = re.compile(r"(?<![\w\]])\[[A-Z][a-z][^\[\]`]*+\]")
_PLACEHOLDER_NAME = re.compile(
    r"[{}<>$*\[\]|]|\.\.\.|\u2026|(?i:\b(?:path/to|foo|my|your|some|xxx+|filename|(?:skill|file|plugin|script|agent|command|prompt)[-_]name)\b)"
    r"|^(?i:url|link|path|href)$|[a-z_-]N\b|\b(?:N{3,}|YYYY)|^\w++_(?:URL|PATH|LINK)$"
)


class Cues:
    def __init__(self, prose: Prose) -> None:
        self._prose = prose
        self._external: dict[int, bool] = {}

    def of(self, reference: Reference) -> set[str]:
        written, passage, start = reference.written, reference.passage, reference.start
        before = _SENTENCE_END.split(passage.text[max(start - _LOOK_BACK, 0) : start])[-1]
        found = {cue for cue, pattern in _BEFORE_PATTERNS.items() if pattern.search(before)}
        if not reference.link:
            end = start + len(written)
            found.update(cue for cue, pattern in _AFTER_PATTERNS.items() if pattern.match(passage.text, end))
        if is_placeholder(written):
            found.add("placeholder")
        if reference.form == "agent" and "subagent_type" in before[-20:]:
            found.add("called")
        if reference.form in ("phrase", "agent") and _ADJECTIVE.search(written):
            found.add("adjective")
        found.update(self._of_layout(reference))
        return found

    def _of_layout(self, reference: Reference) -> Iterator[str]:
        passage = reference.passage
        if not reference.link:
            piece = passage.piece_at(reference.start)
            if passage.pieces[piece].startswith("`"):
                yield "code"
            if _CREDIT.match(passage.text, reference.start + len(reference.written)):
                yield "external"
            if piece in passage.bold and _BOLD_NAME.fullmatch(passage.pieces[piece].replace(reference.written, "", 1)):
                yield "bold"
            if any(link.start <= passage.offsets[piece] < link.end for link in passage.links):
                yield "link_text"
        if passage.group is not None and reference.start <= 1:
            yield "item_head"
        if title := list_title(passage):
            yield title
        if passage.headings and _EXAMPLE_TITLE.match(passage.headings[-1]):
            yield "example_section"
        if passage.headings and _OPTIONAL_TITLE.search(passage.headings[-1]) and reference.form == "related":
            yield "optional"
        if kind := _KIND_TITLE.search(passage.column_title):
            yield f"{kind[1].lower()}_column"
        if _OUTPUT_TITLE.search(passage.column_title):
            yield "output"
        if reference.form != "link" and self._is_external(passage, reference.start):
            yield "external"
        if _OTHER_KIND_TITLE.match(passage.column_title or _heading_of_list(reference)):
            yield "other_kind"
        if self._is_in_template(passage):
            yield "template"

    def _is_external(self, passage: Passage, start: int) -> bool:
        """Whether the sentence, or what leads up to it, speaks of getting something from elsewhere."""
        if _EXTERNAL.search(passage.text, max(start - _LOOK_BACK // 2, 0), start + _LOOK_BACK // 2):
            return True
        number = self._numbers[id(passage)]
        if number not in self._external:
            near = self._prose.passages[max(number - _REPOSITORY_REACH, 0) : number + 1]
            near = [each for each in near if each.headings == passage.headings]
            texts = (passage.lead, *(text for e in near for text in (e.text, *(link.content for link in e.links))))
            self._external[number] = is_external(passage.lead) or any(map(_OTHER_REPOSITORY.search, texts))
        return self._external[number]

    def _is_in_template(self, passage: Passage) -> bool:
        number = self._numbers[id(passage)]
        first, last = (bisect_left(self._placeholders, number + step) for step in (-_TEMPLATE_REACH, _TEMPLATE_REACH))
        offset = passage.offsets[0] if passage.offsets else 0
        return last - first >= _LEAST_PLACEHOLDERS or bisect_left(self._spilled, offset) % 2 == 1

    @cached_property
    def _spilled(self) -> list[int]:
        """The starts and ends of the text that spills out of a sample of Markdown, when a fence inside it ends it."""
        bounds: list[int] = []
        depth = 0  # of the fences that the author takes to be open
        for language, text, offset in self._prose.scripts:
            if depth or language in _MARKDOWN:
                inner = sum(1 if word else -1 for word in _FENCE.findall(text))
                depth = max(depth + inner - (0 if language else 2), 0)
                bounds += [offset] if bool(depth) != len(bounds) % 2 else []
        return bounds[: len(bounds) // 2 * 2]

    @cached_property
    def _numbers(self) -> dict[int, int]:
        return {id(passage): number for number, passage in enumerate(self._prose.passages)}

    @cached_property
    def _placeholders(self) -> list[int]:
        passages = enumerate(self._prose.passages)
        return [
            n for n, each in passages if "[" in each.text and not each.codes and _PLACEHOLDER_TEXT.search(each.text)
        ]


def is_external(text: str) -> bool:
    return bool(_EXTERNAL.search(text))


def is_placeholder(written: str) -> bool:
    return bool(_PLACEHOLDER_NAME.search(written))


def _heading_of_list(reference: Reference) -> str:
    headings = reference.passage.headings
    return (
        headings[-1]
        if headings and reference.form == "related" and list_title(reference.passage) != "skill_list"
        else ""
    )
