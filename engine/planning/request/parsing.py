"""Reads a request in English: the files and URLs that it names, what it says is there, and its clauses."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

_URL = re.compile(r"""(?:\b[a-z][a-z0-9+]{1,15}://|\bwww\.)[^\s'"<>`]*[^\s'"<>`.,;:!?)\]]""", re.IGNORECASE)
_STEM = r"(?<![\w./\\~-])(?!e\.g\b|i\.e\b)(?:[a-z]:)?[\w./\\~-]*\w"
# Only a name that fills a pair of quotes may hold spaces.
_QUOTED_STEM = r"""(?<=["'“`])(?<!\w.)(?:[a-z]:)?[\w./\\~-]+(?: [\w/\\()-]+){1,4}(?=\.\w+["'”`])"""
_FILE = re.compile(rf"(?:{_QUOTED_STEM}|{_STEM})\.([a-z][a-z0-9]{{0,7}})(?![\w/\\-]|\.\w)", re.IGNORECASE)
_ADDRESS = re.compile(r"(?<![\w./\\~@-])[\w.-]+\.(?:com|org|net|edu|gov|io)(?:/\S*[\w/]|(?![\w-]|\.\w))", re.IGNORECASE)
_FEW_WORDS = r"(?: (?!and |then )[^\s,;]*[^\s,;.!?]){0,4}"
_TO_BE = r"(?:be|(?:want|need|like) (?:it|them))"
# "A table saved as a.csv" is there already, and one that "must be saved as a.csv" is not.
_DESTINATION = re.compile(
    rf"\b(?:(?:sav(?:e|ing)|stor(?:e|ing)|{_TO_BE} (?:saved|stored)){_FEW_WORDS} (?:as|to|in)"
    rf"|(?:writ(?:e|ing)|(?:export|convert)(?:ing)?|output|{_TO_BE} (?:written|exported|converted)){_FEW_WORDS}"
    r""" (?:as|to)|into|write|create|generate|produce)(?: an?(?: \w+)? file)?(?: named| called)? ['"`]?$""",
    re.IGNORECASE,
)
QUOTED = re.compile(r"""(?<!\w)'(?:[^'\n]|(?<=\w)'(?=\w))*'(?!\w)|"[^"\n]*"|“[^“”\n]*”|```.*?```""", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)[.!?;]+(?:\s+|$)|\n")
_CLAUSE_END = re.compile(r"([,:](?:\s+|$)|\b(?:and|then|but|before|after)\b)", re.IGNORECASE)
_POINTS_BACK = re.compile(r"\W*(?:which\b|(?:all )?(?:that|this)(?:\W*$| is done\b))", re.IGNORECASE)
_REFUSAL = re.compile(
    r"\b(?:do not|don['\u2019]t|never|no need to|rather than|(?:without|instead of)(?= \w+ing\b))\b"
    r"(?! (?:forget|hesitate|know|understand))(.*)",
    re.IGNORECASE,
)
# In "do not stop, reboot or delete it", one refusal covers every verb.
_REFUSED_VERBS = re.compile(r"\b(?:do not|don['\u2019]t|never) \w+(?:, \w+){0,8},? (?:and|n?or)\b", re.IGNORECASE)
_ASIDE = re.compile(r"\([^()]*\)")
_STATEMENT = re.compile(
    r"\W*(?:(?:i|we)(?:['\u2019]ve| (?:also |just |recently )?(?:have|had|got|found|took|recorded|received))(?! to\b)"
    r"|(?:i am|i['\u2019]m|we are) (?:working|attaching|providing)"
    r"|here(?:['\u2019]s| is| are)|there (?:is|are)|given)\b",
    re.IGNORECASE,
)
_WISH = re.compile(
    r"\b(?:(?:i|we)(?: also| would|['\u2019]d)? (?:want|need|like|wish)|please|(?:can|could|would) you|that needs?)\b",
    re.IGNORECASE,
)
_NOUN_PHRASE_END = (
    r"a|an|the|my|our|this|that|these|those|it|and|or|but|then|of|to|in|into|on|onto|at|for|from|with|by|as|using"
    r"|under|inside|about|is|are|which|so"
)
_NOUNS = rf"((?:\s+(?!(?:{_NOUN_PHRASE_END})\b)[^\W_][\w-]*){{1,4}})"
_OWNED = re.compile(
    rf"\b(?:my|our|this|these|the|(?:have|got|from|in|of|using|given|attached) (?:an?|some|two|three|\d+)){_NOUNS}",
    re.IGNORECASE,
)
_DETERMINED = re.compile(rf"\b(?:an?|the|my|our|this|that){_NOUNS}", re.IGNORECASE)
# In "summarize the cleaned table", "cleaned" says which table is meant, and asks for no cleaning.
_BACK_REFERENCE = re.compile(
    r"\b(the|this|these|that|each|my)((?: (?:[\w-]+[^\We]ed|rewritten|found|given|original))+)(?= \w)", re.I
)
_STEP_LABEL = re.compile(r"^(?:step ?)?\d{1,3}[.:)] ", re.IGNORECASE)
_STEP_NUMBER = re.compile(r"\bstep (\d{1,3})\b", re.IGNORECASE)
_PREAMBLE = re.compile(
    r"(?:\W*\b(?:(?:i|we|you)(?: must| should)?|d|would|could|can|want|need|like|wish|to|please|also|first|next|finally"
    r"|now|help|me|it|be|let['\u2019]s|just|only|simply|kindly|instead|permanently|completely|immediately)\b)*",
    re.IGNORECASE,
)
_ENDING = re.compile(r"(?<=\w{3})(?:ed|ing|es|e|(?<!s)s)$")
_ROOT_LETTERS = 5
_WORD = re.compile(r"[^\W_]+")
_MARK = re.compile("[\ue000-\uf8ff]")
_FIRST_MARK, _MAX_HIDDEN = 0xE000, 6400
_ITEM_OF_A_LIST = re.compile(rf"\W*(?:an?|another|some|two|its?|{_MARK.pattern})(?!\w)", re.IGNORECASE)
_MAX_LEAD_LENGTH = 80
_MAX_QUOTED_NAME_WORDS = 3


class NamedResources(NamedTuple):
    """The URLs and files (with extensions) in a request. `addresses` look like URLs, but have no scheme."""

    urls: list[str]
    files: dict[str, str]
    addresses: list[str]


class Clause(NamedTuple):
    """A clause or listed step. In `text`, for matching, each file or URL becomes its type, and is kept in `names`."""

    written: str = ""
    text: str = ""
    names: tuple[str, ...] = ()
    # Words that point back, as "cleaned" does in "the cleaned table". They are not in `text`.
    references: tuple[str, ...] = ()
    # Its own number, and in a list of steps those that it speaks of, from 1.
    number: int = 0
    steps: tuple[int, ...] = ()
    # The skills that may answer it, the best first, with their worth. If it `is_listed`, one of them must.
    candidates: Mapping[str, float] = {}
    is_listed: bool = False
    # The clauses after it that ask for no skill.
    continuations: tuple["Clause", ...] = ()
    # Values that are settled for the step's slots.
    values: Mapping[str, Any] = {}
    # The slots whose source is settled: each with a step's number and output, or with None for the caller.
    feeds: Mapping[str, tuple[int, str] | None] = {}
    # The literals in its words that are for another step.
    spent: tuple[str, ...] = ()
    # What follows the verb in the clause before, even a refused one: what an "it" may stand for.
    antecedent: str = ""
    follows_a_refusal: bool = False
    # The skill that the caller or a model named, so that the words did not choose it, and the name that was used.
    picked: str = ""
    label: str = ""
    # Whether its step only feeds the one that the words ask for.
    is_support: bool = False
    # The skills that might have ended its chain.
    rivals: tuple[str, ...] = ()

    @property
    def best(self) -> str:
        return next(iter(self.candidates), "")

    @property
    def with_continuations(self) -> str:
        return ", ".join(part.written for part in (self, *self.continuations))


def named_in(text: str) -> NamedResources:
    """Finds the URLs and files that a text names, less the files that it says to write."""
    rest, results = _URL.sub("URL", text), set()
    named = NamedResources(list(dict.fromkeys(_URL.findall(text))), {}, _ADDRESS.findall(rest))
    rest = _ADDRESS.sub("URL", rest)
    for found in _FILE.finditer(rest):
        if _DESTINATION.search(rest[max(0, found.start() - _MAX_LEAD_LENGTH) : found.start()]):
            results.add(found[0])
        elif found[0] not in results:
            named.files[found[0]] = found[1].lower()
    return named


def extension_of(name: str) -> str | None:
    """The extension of a name that the caller gave whole, which may hold spaces."""
    found = re.search(r"[^./\\]\.([a-z][a-z0-9]{0,7})$", name, re.IGNORECASE)
    return found[1].lower() if found else None


def is_url(name: str) -> bool:
    return bool(_URL.match(name))


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def roots_of(text: str) -> set[str]:
    """Each word cut shorter than a stem, so that "summarize" meets "summary" and "translator" meets "translated"."""
    return {_ENDING.sub("", word)[:_ROOT_LETTERS] for word in words_of(text)}


def base_forms(word: str) -> set[str]:
    """The word, and what it may be without "-ing". A past form is left as it is: "the deleted files" deletes none."""
    stem = word.removesuffix("ing")
    return {word} if stem == word else {word, stem, f"{stem}e", stem[:-1]}


def verb_of(text: str) -> str:
    """The first word after any "I would like to", which in an order is the verb."""
    preamble = _PREAMBLE.match(text)
    return next(iter(words_of(text[preamble.end() if preamble else 0 :])), "")


def after_verb(text: str) -> str:
    preamble = _PREAMBLE.match(text)
    verb = _WORD.search(text, preamble.end() if preamble else 0)
    return text[verb.end() :].strip() if verb else ""


def owned_nouns(text: str) -> list[str]:
    """The words of phrases such as "my photo" and "from a table", which speak of something that exists already."""
    plain = QUOTED.sub(" , ", _FILE.sub(" , ", _URL.sub(" , ", text)))
    words = [word for phrase in _OWNED.findall(plain) for word in phrase.lower().split()]
    return [*words, *(word[:-1] for word in words if word.endswith("s"))]


def without_refusals(text: str) -> str:
    kept = (_REFUSAL.sub("", piece) for piece in re.split(r"([,;:.!?]\s|\n|\b(?:and|then|but)\b)", text))
    return "".join(kept)


def mentions(text: str, value: str) -> bool:
    return set(words_of(text)).issuperset(words_of(value))


def with_it_as(text: str, thing: str) -> str:
    return re.sub(r"\bit\b", lambda _: f"the {thing}", text, flags=re.IGNORECASE)


def things_in(text: str) -> list[str]:
    """The phrases that follow "the", "a" and the like, in order."""
    return [phrase.strip() for phrase in _DETERMINED.findall(text)]


def object_of(text: str) -> str | None:
    """The thing that follows the verb at once, as in "wash the cup" and unlike "go to the sink"."""
    found = _DETERMINED.search(text)
    is_direct = found and words_of(text[: found.start()])[-1:] == [verb_of(text)]
    return found[1].strip() if found and is_direct else None


def _in_order_of_time(sentence: str) -> list[str]:
    """Splits a sentence into clauses, earliest first: "B after A" and "before B, A" both give A first."""
    pieces = _CLAUSE_END.split(sentence)
    ordered, held = pieces[:1], list[str]()
    for previous, joint, clause in zip(pieces[::2], pieces[1::2], pieces[2::2], strict=False):
        joint = "" if _POINTS_BACK.match(clause) else joint.lower()
        if joint == "after" and verb_of(previous) and ordered:
            ordered.insert(-1, clause)
        elif joint == "before" and not verb_of(previous):
            held.append(clause)
        elif verb_of(clause):
            ordered += [clause, *held]
            held = []
        else:
            ordered.append(clause)
    return ordered + held


class RequestSplitter:
    """Splits a request's text into clauses. `types` gives a type for each file or URL at hand."""

    def __init__(self, types: Mapping[str, str]) -> None:
        self._types = types

    def step(self, number: int, text: str) -> Clause:
        masked, hidden = self._masked(text)
        part = self._part(masked, hidden)
        text = _STEP_LABEL.sub("", part.text)
        steps = tuple(map(int, _STEP_NUMBER.findall(text)))
        return part._replace(text=_STEP_NUMBER.sub("", text), number=number, steps=steps, is_listed=True)

    def clauses(self, text: str, names: Sequence[str] = ()) -> list[Clause]:
        """The clauses that may ask for something. "I have a table and a chart" does not, nor "do not send it".

        No clause ends inside one of `names`.
        """
        masked, hidden = self._masked(text, names)
        masked = _REFUSED_VERBS.sub(lambda verbs: _CLAUSE_END.sub(" or ", verbs[0]), masked)
        found, antecedent, was_refused = [], "", False
        for sentence in _SENTENCE_END.split(masked):
            sentence = _ASIDE.sub(lambda aside: _CLAUSE_END.sub(" ", aside[0]), sentence)
            stating = False
            for clause in _in_order_of_time(sentence):
                if _STATEMENT.match(clause):
                    stating = True
                elif not _ITEM_OF_A_LIST.match(clause):
                    stating = False
                if stating and (wish := _WISH.search(clause)):
                    stating, clause = False, clause[wish.start() :]
                refusal, clause = _REFUSAL.search(clause), _REFUSAL.sub("", clause)
                if verb_of(clause):
                    part = self._part(clause, hidden)._replace(antecedent=antecedent, follows_a_refusal=was_refused)
                    found += [] if stating else [part]
                    antecedent, was_refused = after_verb(part.written), False
                elif refusal:
                    antecedent, was_refused = after_verb(self._part(refusal[1], hidden).written), True
        return found

    def _masked(self, text: str, names: Sequence[str] = ()) -> tuple[str, list[str]]:
        """Replaces each name and quotation by one character, so that its punctuation ends no clause."""
        hidden: list[str] = []

        def hide(found: re.Match[str]) -> str:
            if len(hidden) == _MAX_HIDDEN:
                return " "
            hidden.append(_MARK.sub(lambda mark: hidden[ord(mark[0]) - _FIRST_MARK], found[0]))
            ends_sentence = found.re is QUOTED and found[0][-2:-1] in (".", "!", "?")
            return chr(_FIRST_MARK + len(hidden) - 1) + ("." if ends_sentence else "")

        text = _MARK.sub(" ", text)
        for pattern in (_URL, _FILE, QUOTED, *(re.compile(rf"\b{re.escape(name)}\b") for name in names)):
            text = pattern.sub(hide, text)
        return text, hidden

    def _part(self, masked: str, hidden: list[str]) -> Clause:
        names = []

        def as_type(mark: re.Match[str]) -> str:
            original = hidden[ord(mark[0]) - _FIRST_MARK]
            name = original.strip("'\"“”")
            if name in self._types:
                names.append(name)
                return self._types[name]
            # A short quotation may be the name of a skill. A long one is data.
            return name if len(name.split()) <= _MAX_QUOTED_NAME_WORDS else ""

        written = _MARK.sub(lambda mark: hidden[ord(mark[0]) - _FIRST_MARK], masked)
        text = _MARK.sub(as_type, masked)
        references = tuple(word for found in _BACK_REFERENCE.finditer(text) for word in words_of(found[2]))
        text = _BACK_REFERENCE.sub(r"\1", text)
        return Clause(" ".join(written.split()), " ".join(text.split()), tuple(names), references)
