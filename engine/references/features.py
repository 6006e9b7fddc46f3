"""What the trained reader sees of a mention: the words around it, its heading and its layout."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise

from Stemmer import Stemmer

from .scanning import Mention

# Code, links and compound names differ from one repository to the next, so each is read as one sign.
_TOKEN = re.compile(
    r"(?P<path>`[^`]*[\w*\]>}][/.][\w*\[<{][^`]*`|[\w*\[\]<>{}$~.-]*[\w*\]>}/]\.[a-z]{2,5}\b)"
    r"|(?P<name>`/?[\w:-]+`|\[[^\]]*\]\([^)]*\)|(?<![\w-])/?\w+(?::?-\w+)++)"
    r"|(?P<number>\d++)|(?P<arrow>--?>|→|=>)|(?P<dash>\s--?\s|[\u2013\u2014])"
    r"|--\w++|[\u2e80-\u9fff\uac00-\ud7af]|[^\W\d_]++(?:'[a-z]++)?|>>|[:(),;|>=?←├└]"
)
_PLACEHOLDER = re.compile(r"[<\[{$*]|YYYY|NNN")
_NAME_WORD = re.compile(r"[a-z]{2,}")
# How many words are read on each side, and how many of those count as near.
_REACH = 16
_NEAR = 4
_TITLE_WORDS = 8
_LINES_AT_THE_TOP = 8
_POSITIONS = 5
_MAX_REMEMBERED = 2**12
_GLUE = frozenset("the a an to of in at and or for as with from is are be it this that on by into file skill".split())  # noqa: SIM905
# Words that play one part in a sentence. What the labels teach of one carries over to the rarer ones, since training
# gives each class its weights.
_WORD_CLASSES = {
    "run": "run invoke call execute dispatch spawn launch delegate trigger activate chain orchestrate compose",
    "load": "load read follow apply consult",
    "use": "use via through per with",
    "need": "require prerequisite precondition must mandatory depend dependency always ensure need",
    "earlier": "first before prior already upstream",
    "later": "next then after afterward downstream later handoff hand",
    "condition": "if when unless whenever conditional needed applicable otherwise or fallback",
    "option": "optional may can could consider available installed desired want",
    "offer": "suggest recommend offer tell ask propose point",
    "see": "see refer related also reference detail companion complement pair",
    "negation": "not never don't no without doesn't isn't nor skip",
    "contrast": "instead rather prefer versus vs unlike own belong cover",
    "step": "step phase stage workflow process procedure pipeline instruction setup",
    "absence": "stop missing halt abort fail exist absent",
    "example": "example e g like such sample",
    "write": "write save create generate output produce emit append update store record persist export",
    "read": "read load parse check open scan review inspect search look find extract",
}
# These say something only in the form given.
_INFLECTED_CLASSES = {
    "caller": "by caller called invoked used spawned consumed",
    "origin": "from produced output input created generated written",
}
_SHOWN = {
    **dict.fromkeys(("preceded", "opens", "before", "close_before", "last_word", "first_word"), "before it"),
    **dict.fromkeys(("followed", "about", "close_after", "next_word"), "after it"),
    **dict.fromkeys(("heading", "title", "chapter"), "in the heading"),
    **dict.fromkeys(("lead", "lead_opens"), "in the lead-in"),
    "column": "over the column",
}


def mention_features(mention: Mention) -> set[str]:
    """Each feature is a place, a space, and the words or the value that stand there."""
    before, after, layout = words_of(mention.before), words_of(mention.after), mention.layout
    before, after = _unlisted(before[::-1])[::-1], _unlisted(after)
    before, markup = _without_negated(before), mention.markup
    if mention.form == "call":  # it is an order to the client, and no sample, even in a code block
        before, markup = (*(before or words_of(mention.lead)), "invoke"), ""
        layout = "step" if layout == "block" else layout
    found = {f"layout {layout}", f"form {mention.form} {markup}", f"tag {mention.tag.lower()}"}
    found.add(f"lengths {rounded(len(before))} {rounded(len(after))}")
    found.add(f"line {rounded(mention.line // _LINES_AT_THE_TOP)}")
    if layout != "description":
        found.add(f"position {_POSITIONS * mention.start // len(mention.scan.text)}")
    if mention.is_head:  # all of the item is about it
        found.update((f"head_of {layout}", *_grams("about", after[:_REACH])))
    found.update(
        _in_sentence(before, after, layout), _above(mention, layout, has_own_words=bool(_content_stems(before)))
    )
    return found


def _unlisted(words: tuple[str, ...]) -> tuple[str, ...]:
    """The words that lead away from a mention, less the names and paths that are listed with it."""
    end = 0
    for number, word in enumerate(words):
        if word in ("<name>", "<path>") and number > end:
            end = number + 1
        elif word not in (",", "and", "or"):
            break
    return words[end:]


def _without_negated(before: tuple[str, ...]) -> tuple[str, ...]:
    """Hides the verb that governs a mention where it is negated, since "never run" is no kind of "run"."""
    for at in range(max(len(before) - _NEAR + 1, 1), len(before)):
        if "negation" in _classes_of(before[at - 1]) and _classes_of(before[at]):
            return (*before[:at], "<negated>", *before[at + 1 :])
    return before


def _in_sentence(before: Sequence[str], after: Sequence[str], layout: str) -> Iterator[str]:
    opening, closing = ("^", *before), (*after, "$")
    yield from (f"preceded {' '.join(opening[-size:])}" for size in (1, 2, 3))
    yield from (f"followed {' '.join(closing[:size])}" for size in (1, 2, 3))
    yield from (f"opens {' '.join(before[:size])}" for size in (1, 2))
    yield from (f"between {opening[-1]} … {closing[0]}", f"layout {layout} after {opening[-1]}")
    yield from _grams("before", before[-_REACH:])
    yield from (*_classes("class_before", before[-_REACH:]), *_classes("class_close", before[-_NEAR + 1 :]))
    yield from _classes("class_after", after[: 2 * _NEAR])
    earlier, later = ["^", "^", *_first_classes(before)], [*_first_classes(after[: 2 * _NEAR]), "$"]
    yield from (f"classes_before {earlier[-2]} {earlier[-1]}", f"classes_around {earlier[-1]} {later[0]}")
    yield from (f"classes_after {' '.join(later[:2])}", f"class_in_{layout} {earlier[-1]}")
    yield from (f"close_before {word}" for word in before[-_NEAR:])
    yield from (f"close_after {word}" for word in after[:_NEAR])
    if layout == "description":
        yield from (f"description {word}" for word in before[-_NEAR:])
    # The verb is most often the first or the last word that tells anything.
    if content := _content_stems(before):
        yield from (f"first_word {content[0]}", f"first_word_in_{layout} {content[0]}", f"last_word {content[-1]}")
        yield from (f"last_words {word}" for word in content[-_NEAR + 1 :])
        yield from (f"anywhere {word}" for word in content[-_TITLE_WORDS:])
    yield from (f"next_word {word}" for word in _content_stems(after)[:1])


def _above(mention: Mention, layout: str, *, has_own_words: bool) -> Iterator[str]:
    """The heading, the lead-in and the column. They say more of a mention that has no words of its own before it."""
    headings = [words_of(each)[:_TITLE_WORDS] for each in mention.headings]
    heading = headings[-1] if headings else ()
    lead, column = words_of(mention.lead), words_of(mention.column_title)[:_NEAR]
    yield from (f"title {' '.join(heading)}", f"heading_depth {len(headings)}", *_grams("heading", heading))
    yield from (f"heading_of_{layout} {word}" for word in heading)
    yield from (f"chapter {_stem(word)}" for title in headings[:-1] for word in title)
    yield from (*_grams("lead", lead[-_TITLE_WORDS:]), *(f"lead_opens {word}" for word in lead[:1]))
    yield from (f"column {word}" for word in (" ".join(column), *column) if word)
    yield from _classes("class_above", (*heading, *lead[-_REACH:], *column))
    yield from _classes("class_of_chapter", [word for title in headings[:-1] for word in title])
    if not has_own_words:
        yield from ("bare", *_classes("class_over_bare", (*heading, *lead[-_REACH:], *column)))
    for word in _content_stems((*heading, *lead[-_REACH:], *column)):
        yield f"anywhere {word}"
        if not has_own_words:
            yield f"bare {word}"


def path_features(path: str) -> set[str]:
    """What a path's own shape says of its use."""
    *folders, name = path.lower().split("/")
    stem, _, extension = name.rpartition(".")
    found = {f"extension {extension}", f"file {name}", f"depth {min(len(folders), _NEAR)}"}
    found.update(f"file_word {word}" for word in _NAME_WORD.findall(stem))
    found.update(f"folder {word}" for folder in folders for word in _NAME_WORD.findall(folder))
    found.update(f"top_folder {folder}" for folder in folders[:1])
    found.update(f"placeholder {sign}" for sign in _PLACEHOLDER.findall(path))
    if _PLACEHOLDER.search(path.rpartition("/")[2]):
        found.add("placeholder in the name")
    return found


def as_evidence(features: Iterable[str], mention: Mention) -> Iterator[str]:
    """The features that have words, as a person would point to them."""
    around = (mention.before, mention.after, *mention.headings, mention.lead)
    spellings = {_stem(word): word for text in around for word in words_of(text)}
    for place, *words in map(str.split, features):
        if place in _SHOWN and (plain := " ".join(spellings.get(word, word) for word in words if word.isalpha())):
            yield f"'{plain}' {_SHOWN[place]}"


def letter_runs(name: str) -> list[str]:
    return _NAME_WORD.findall(name.lower())


def rounded(count: int) -> int:
    """A count as the power of two below it, since 11 and 12 say the same."""
    return 1 << count.bit_length() >> 1


@lru_cache(maxsize=_MAX_REMEMBERED)
def words_of(markdown: str) -> tuple[str, ...]:
    return tuple(f"<{token.lastgroup}>" if token.lastgroup else token[0] for token in _TOKEN.finditer(markdown.lower()))


def _grams(place: str, words: Sequence[str]) -> Iterator[str]:
    stems = list(map(_stem, words))
    yield from (f"{place} {stem}" for stem in stems)
    yield from (f"{place} {first} {second}" for first, second in pairwise(stems))


def _classes(place: str, words: Sequence[str]) -> set[str]:
    return {f"{place} {name}" for word in words for name in _classes_of(word)}


def _first_classes(words: Sequence[str]) -> list[str]:
    return [names[0] for names in map(_classes_of, words) if names]


@lru_cache(maxsize=_MAX_REMEMBERED * 4)
def _classes_of(word: str) -> list[str]:
    return [*_class_index().get(_stem(word), ()), *_class_index().get(f"={word}", ())]


@cache
def _class_index() -> dict[str, list[str]]:
    """The classes of each stem, and of each exact word, which has `=` before it."""
    index = defaultdict(list)
    for classes, key in (_WORD_CLASSES, _stem), (_INFLECTED_CLASSES, "={}".format):
        for name, words in classes.items():
            for word in words.split():
                index[key(word)].append(name)
    return index


def _content_stems(words: Sequence[str]) -> list[str]:
    return [_stem(word) for word in words if word.isalpha() and word not in _GLUE]


@lru_cache(maxsize=_MAX_REMEMBERED * 4)
def _stem(word: str) -> str:
    # A stemmer must not be shared between threads.
    return str(Stemmer("english", 0).stemWord(word))
