"""Finds what is written the way that names and paths are, in a walked text. Nothing here knows which exist."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from string import ascii_letters, digits

from .markdown import Walk

# Its start, its text, its form, its markup, and the span of the code or link that holds it (else its own).
Hit = tuple[int, str, str, str, int, int]

# The forms in which a client itself looks a name up.
EXACT_FORMS = ("call", "spawn", "preload")

# Chinese, Japanese and Korean put no space around a name, so outside backticks their letters end one.
_LETTER = r"[0-9A-Za-z_\u00c0-\u024f\u0370-\u052f]"
_WORD = r"\w++(?:[-.]++\w++)*+"
_NAME = re.compile(rf"[@/$]?{_WORD}(?::{_WORD})*+")
_MAY_HOLD_MORE = re.compile(r"/|\.[A-Za-z]|\A\w*+[-:@]")
_EXTENSIONS = frozenset(
    "md mdx mdc txt rst json jsonl jsonc json5 yml yaml toml ini cfg conf env lock log xml csv tsv sql db htm html "  # noqa: SIM905
    "css scss svg png jpg jpeg gif pdf docx xlsx pptx ipynb py js cjs mjs jsx ts cts mts tsx sh ps1 rb go rs java kt "
    "swift cs cpp php r tf tex bib tmpl zip".split()
)
_FILE_ENDING = re.compile(r"\.(\w++)(?!\(|\.\w)")
_PLACEHOLDER = r"\$?\{\{?[^{}\n`]{1,60}\}\}?|<[\w .|-]{1,60}>|\[[\w .|-]{1,60}\]|\$\w++"
_TOKEN = r"(?:{0}++|[-./~@%+:\\]|{1}|\*++(?=[/.-])|(?<=[/.-])\*++{2}|(?<=[\w}}])\"(?=/))++"
TOKEN_IN_CODE = re.compile(_TOKEN.format(r"\w", _PLACEHOLDER, ""))
_IN_PROSE = re.compile(_TOKEN.format(_LETTER, rf"(?:{_PLACEHOLDER})(?:(?=[/.-]\w|/)|(?<=/.)|(?=\.\w))", r"(?=\.\w)"))
# Stars before `.github/x.md` or `./x.md` open emphasis. Those of `*.md` and `**/x.md` are wildcards.
_EMPHASIS = re.compile(r"(?<![^(\[\"'])\*++(?=\.[\w.-]*+/)")
_SPACES = bytes.maketrans(b"\n\r\t|", b"    ")
# A word's shape has `/` for a sign and `a` for what may follow one. A search for two plain bytes is the fastest.
_AFTER_SIGN = f"{ascii_letters}{digits}_{{<[$".encode()
_SHAPES = bytes.maketrans(b"-:@." + _AFTER_SIGN, b"////" + b"a" * len(_AFTER_SIGN))
_SIGN = re.compile(r"/a[^ ]*+")
_EMAIL = re.compile(r"\w@\w")
COMPOUND = re.compile(r"[a-z0-9]++(?:-[a-z0-9]++)++")
# Most words that hold a sign are only that, with the punctuation of their sentence.
_HYPHENATED = re.compile(r"[(\"*]*+([A-Za-z0-9]++(?:-[A-Za-z0-9]++)++)[)\"*,;]*+[.:]?")
# A word with no markup is a name only where no noun follows it: "see code-review", but not "a code-review tool".
_ENDS_NAME = re.compile(
    r"\*++|[\"']?\s*+(?:$|[,;)\]|(]|[^\0-\u2012]|[.:](?!\w))"
    r"|\s++(?:--?>?|skills?|and|or|for|instead|first|when|if|to|before|after)(?!\w)|[ \t\r]*+\n"
)
_POINTED = [
    re.compile(rf"{end} (?<=\b{verb} )\**+([a-z][a-z0-9]++)(?=\**+(?:\s*+(?:$|[;)]|\.(?!\w))| instead\b))", re.M)
    for end, verb in (("ee", "[Ss]ee"), ("se", "[Uu]se"))
]
# The word for a kind of part, in the main languages. A search for a pattern that starts with plain letters is fast.
_AGENT = r"gent(?:(?<=\s[Aa]gent)|(?<=\s[Ss]ubagent)|(?<=\s[Ss]ub-agent))\b(?!-)"
_KIND_WORDS = {
    "skill": (r"kill(?<=\s[Ss]kill)\b(?!-)", "スキル", "技能", "스킬", "навык"),
    "agent": (_AGENT, "エージェント", "智能体", "에이전트", "агент"),
}
_ANY_KIND = "|".join(f"(?P<{kind}>{'|'.join(words)})" for kind, words in _KIND_WORDS.items())
_KIND_AFTER = re.compile(rf"[`*\"'\u201d]*+ ?の?[A-Za-z-]{{0,5}}?(?:{_ANY_KIND})")
_NAME_BEFORE = re.compile(
    r"(?<![\w-])(?P<the>[Tt]he\s++)?[`*\"'\u201c]*+(?P<name>[a-z0-9][\w-]*+)[`*\"'\u201d]*+\s*+の?\Z", re.ASCII
)
_NAMED_NEXT = re.compile(r"(?: named| called)? `")
_CALLS = {
    "call": re.compile(
        r"Skill\((?<![\w-]Skill\()\s*+(?:\{\s*+)?(?:(?:skill|name|command)\s*+[=:]\s*+)?[\"']?/?"
        rf"({_WORD}(?::{_WORD})?)(?=[\"',)]| [^*])[^()\n]{{0,200}}+\)?"
    ),
    "spawn": re.compile(rf"subagent_type[\"']?\s*+[=:]\s*+[\"'`]?({_WORD}(?::++{_WORD})*+)(?![\w<{{\[-])"),
}
# A name that stands alone at the head of an item, and is not the first word of a sentence.
_LISTED = re.compile(
    r"(?:\s*+(?:[-*+]|\d++[.)]) )?\s*+\[?\**+(?P<code>`)?(?P<name>[a-z][\w-]*+)"
    r"(?(code)`\**+|\**+(?=\.?[ \t\r]*+(?:$|\n)|\s*+[:,(\]\u2013\u2014\u2192\uff08\uff1a]|\s++(?:--?>?|/|and|or)\s))"
    r"(?P<more>\s*+,\s*+(?:and\s|or\s)?|\s++(?:/|and|or)\s)?"
)
_LABEL = re.compile(r":(?:(?<=[Ss]kills:)|(?<=[Ss]kills\*\*:)|(?<=elated:)|(?<=ee also:)|(?<=ll with:))\**+ ")
_HTML_LINK = re.compile(r"<(?:a|img|source)\s[^<>]{0,500}?\b(?:href|src)=[\"']([^\"'\n]++)")
_INTERPRETER = re.compile(r"(?:^|[\s;&|(`])(?:python3?|bash|sh|node|Rscript|ruby|pwsh|uv run) ++[\"']?\Z")
_SLASH_LINE = re.compile(
    rf"/(?:(?<![^\n]/)|(?<=\n> /))[a-z](?:{_LETTER}|-)*+(?::(?:{_LETTER}|-)++)?(?=[\s\u3000-\ud7af]|$)"
)
_FILE_IN_FOLDER = re.compile(rb"/[^ /]*?[^ /.]\.[A-Za-z]\w{0,9}\b[^ ]*+")
_COMMAND_LANGUAGES = frozenset({"", "text", "txt", "bash", "sh", "shell", "console", "zsh", "powershell"})
_MAX_NAME_LENGTH = 100
_MAX_TOKEN = 400
_MAX_REMEMBERED = 2**15


def find_hits(text: str, walk: Walk) -> list[Hit]:
    """All that may be a name, a path or a link, in the order of the text."""
    return _Finder(text, walk).hits()


def kind_named(text: str, offset: int) -> str | None:
    """The kind of part, "skill" or "agent", whose word follows a name that ends at this offset."""
    return found.lastgroup if (found := _KIND_AFTER.match(text, offset)) else None


def paths_in_block(text: str, start: int, end: int) -> Iterator[Hit]:
    """Every path in a code block of any language, with a folder or without."""
    position = start
    for ending in _FILE_ENDING.finditer(text, start, end):
        if ending.start() >= position and ending[1] in _EXTENSIONS:
            first = max(text.rfind(" ", position, ending.start()), text.rfind("\n", position, ending.start())) + 1
            first, position = max(first, position, ending.start() - _MAX_TOKEN // 2), ending.end()
            for offset, written, form in _in_code(text[first:position]):
                if form == "path":
                    yield first + offset, written, form, "block", first + offset, first + offset + len(written)


class _Finder:
    """Each step blanks what it has dealt with in `_prose`, which ends as the text's plain words alone."""

    def __init__(self, text: str, walk: Walk) -> None:
        self._text, self._walk = text, walk
        self._prose = walk.masked.translate(_SPACES)
        self._found: dict[int, Hit] = {}

    def hits(self) -> list[Hit]:
        for start, end in self._walk.comments:
            self._blank(start, end)
        for language, start, end in self._walk.blocks:
            if language in _COMMAND_LANGUAGES:
                self._in_block(start, end)
            self._blank(start, end)
        calls = self._calls(0, len(self._text), "")
        self._in_code_spans()
        self._links()
        self._in_words()
        self._listed()
        for kind, words in _KIND_WORDS.items():
            for word in words:
                if word.partition("(")[0] in self._text:
                    self._called("phrase" if kind == "skill" else kind, re.compile(word))
        self._found.update((hit[0], hit) for hit in calls)
        self._in_link_texts()
        return sorted(self._found.values())

    def _blank(self, start: int, end: int) -> None:
        self._prose[start:end] = b" " * (end - start)

    def _is_prose(self, offset: int) -> bool:
        return self._prose[offset] != 32

    def _add(self, start: int, written: str, form: str, markup: str = "") -> None:
        end = start + len(written)
        if not markup and self._text.endswith("**", 0, start) and self._text.startswith(("**", ":**"), end):
            markup = "bold"
        self._found[start] = start, written, form, markup, start, end

    def _calls(self, start: int, end: int, markup: str) -> list[Hit]:
        matches = (
            (form, each) for form, pattern in _CALLS.items() for each in pattern.finditer(self._text, start, end)
        )
        return [(m.start(1), m[1], form, markup, *m.span()) for form, m in matches if self._is_prose(m.start())]

    def _in_block(self, start: int, end: int) -> None:
        text, position = self._text, start
        while sign := _FILE_IN_FOLDER.search(self._prose, position, end):
            first, position = max(self._prose.rfind(b" ", position, sign.start()) + 1, position), sign.end()
            for offset, written, form in _in_code(text[first : min(position, first + _MAX_TOKEN)]):
                if form == "path":
                    is_run = _INTERPRETER.search(text[max(first + offset - 12, 0) : first + offset])
                    self._add(first + offset, written, "command" if is_run else form, "block")
        for slash in _SLASH_LINE.finditer(text, start, end):
            self._add(slash.start(), slash[0], "slash", "block")
        self._found.update((hit[0], hit) for hit in self._calls(start, end, "block"))

    def _in_code_spans(self) -> None:
        text, found, prose = self._text, self._found, self._prose
        for start, end in self._walk.codes:
            if (word := text[start + 1 : end - 1]).isidentifier() and word.isascii() and len(word) < _MAX_TOKEN:
                found[start + 1] = start + 1, word, "code", "code", start, end  # half of all are one plain word
            else:
                for offset, written, form in _in_code(text[start:end][:_MAX_TOKEN]):
                    found[start + offset] = start + offset, written, form, "code", start, end
            prose[start:end] = b" " * (end - start)

    def _links(self) -> None:
        tags = (each for each in _HTML_LINK.finditer(self._text) if self._is_prose(each.start(1)))
        for first, last, start, end in (*reversed(self._walk.links), *((*e.span(1), *e.span()) for e in tags)):
            self._found[first] = first, self._text[first:last], "link", "", start, end
            self._blank(first, last)

    def _in_words(self) -> None:
        """Only the words that hold a sign are looked at, which is several times faster than a pattern for all."""
        text, shapes = self._text, self._prose.translate(_SHAPES).decode()
        for sign in _SIGN.finditer(shapes):
            start, end = sign.span()
            start = shapes.rfind(" ", 0, start) + 1
            for offset, written, form in _in_word(text[start:end]):
                if form != "word" or _ENDS_NAME.match(text, start + offset + len(written)):
                    self._add(start + offset, written, form)
        for pattern in _POINTED:
            for word in pattern.finditer(text):
                if self._is_prose(word.start(1)):
                    self._add(word.start(1), word[1], "word")

    def _listed(self) -> None:
        text, match = self._text, _LISTED.match
        heads = [(start, end) for start, end, _, group, _ in self._walk.passages if group >= 0]
        heads += [(each.end(), len(text)) for each in _LABEL.finditer(text) if self._is_prose(each.start())]
        for start, end in heads:
            while item := match(text, start, end):
                self._mark(item.start("name"), item["name"], "item")
                if not item["more"]:
                    break
                start = item.end()

    def _called(self, form: str, pattern: re.Pattern[str]) -> None:
        """The names that the word for a kind of part stands beside."""
        text = self._text
        for word in pattern.finditer(text):
            if not self._is_prose(word.start()):
                continue
            if (named := _NAMED_NEXT.match(text, word.end())) and named.end() in self._found:
                self._mark(named.end(), self._found[named.end()][1], form)
            reach, end = max(word.start() - _MAX_NAME_LENGTH, 0), word.start()
            if word[0].isascii():  # its pattern starts inside the word
                end = max(text.rfind(" ", reach, end), text.rfind("\n", reach, end), reach)
            reach = max(text.rfind(" ", reach, max(end - 1, 0)) - len("the"), reach)
            if before := _NAME_BEFORE.search(text, reach, end):
                start, name = before.start("name"), before["name"]
                if start in self._found or before["the"] or "-" in name:
                    self._mark(start, name, form)

    def _mark(self, start: int, written: str, form: str) -> None:
        """Gives a plain name a form that says more. A sign such as `/` or `:` says more still."""
        hit = self._found.get(start)
        if hit is None and self._is_prose(start):
            self._add(start, written, form)
        elif hit and hit[1] == written and hit[2] in ("code", "word", "item"):
            self._found[start] = start, written, form, *hit[3:]

    def _in_link_texts(self) -> None:
        starts = sorted(self._found) if self._walk.links else []
        for _, _, start, end in self._walk.links:
            for offset in starts[bisect_right(starts, start) : bisect_right(starts, end - 1)]:
                if (hit := self._found[offset])[2] != "link":
                    self._found[offset] = offset, hit[1], hit[2], "link_text", start, end


@lru_cache(maxsize=_MAX_REMEMBERED)
def _in_code(span: str) -> tuple[tuple[int, str, str], ...]:
    """The offset, the text and the form of each name or path in a piece of code, which may have its backticks."""
    content = span.strip("` \n")
    if content.startswith("@[") and content.endswith("]"):
        content = content[2:-1]
    first = span.find(content)
    if _NAME.fullmatch(content):
        return ((first, content, _form(content) or "code"),)
    if not _MAY_HOLD_MORE.search(content):
        return ()
    found = []
    for token in TOKEN_IN_CODE.finditer(content):
        if token.start() and "." not in token[0] and "/" not in token[0]:
            continue
        written = token[0].rstrip(":") if token[0].endswith("..") else token[0].rstrip(".:")
        form = _form(written)
        if form == "path" and _INTERPRETER.search(content[max(token.start() - 12, 0) : token.start()]):
            form = "command"
        elif not token.start() and content.startswith(" ", token.end()):  # a name with its arguments
            form = form or ("word" if COMPOUND.fullmatch(written) else "")
        elif form != "path":
            continue
        if form:
            found.append((first + token.start(), written, form))
    return tuple(found)


@lru_cache(maxsize=_MAX_REMEMBERED)
def _in_word(word: str) -> tuple[tuple[int, str, str], ...]:
    """The same for a run of prose with no space in it."""
    if plain := _HYPHENATED.fullmatch(word):
        return ((plain.start(1), plain[1], "word"),) if COMPOUND.fullmatch(plain[1]) else ()
    found = []
    if "*." in word:
        word = _EMPHASIS.sub(lambda stars: " " * len(stars[0]), word)
    for token in _IN_PROSE.finditer(word) if "://" not in word else ():
        written = token[0].rstrip(".:-")
        if word.endswith("<", 0, token.start()):  # a closing tag
            continue
        if form := _form(written) or ("word" if COMPOUND.fullmatch(written) else ""):
            found.append((token.start(), written, form))
    return tuple(found)


def _form(written: str) -> str:
    """The form that a token's own signs give it, if any."""
    is_address = "://" in written or written.startswith(("www.", "//")) or ("@" in written and _EMAIL.search(written))
    if is_address or len(written) > _MAX_TOKEN or not written.strip("./\\"):
        return ""
    stem, _, extension = written.rpartition(".")
    if "/" in written[1:] or (extension.lower() in _EXTENSIONS and stem and stem[-1] != "."):
        return "path"
    if not _NAME.fullmatch(written):
        return ""
    if written[0] == "$":  # Codex's sign for a skill, unless it is a shell's variable
        return "slash" if COMPOUND.fullmatch(written[1:].replace(":", "-")) else ""
    return "at" if written[0] == "@" else "slash" if written[0] == "/" else "plugin" if ":" in written else ""
