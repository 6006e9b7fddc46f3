"""The words around a mention, in the form that `wording` rules match."""

import re
from typing import NamedTuple

from ..repository.words import SENTENCE_END, excerpt
from .forms import COMPOUND
from .scanning import Mention

_MARK = "<skill>"
# How much of a sentence is kept on each side of a name.
_REACH = 200

_NAME = rf"(?:`[^`]{{1,80}}`|[/@]?(?:[\w-]++[:/])?{COMPOUND.pattern})"
_JOINT = r"(?:,? (?:and|or|&|\+|/) |, )(?:the )?"
_LISTED_BEFORE = re.compile(rf"(?<![\w-])(?:{_NAME}(?: skill)?{_JOINT})++$")
_LISTED_AFTER = re.compile(rf"(?:(?: skill)?{_JOINT}{_NAME})*+(?: (?:sub-?)?skills?\b)?", re.IGNORECASE)
_ARTICLE = re.compile(r"\b(?:the )?(?:(?:sub-?)?skill )?$|\bthe \"$")
# A star in code or in a path is a wildcard, and no emphasis.
_LINK = re.compile(r"!?\[([^\[\]]*+)\]\([^()]*+\)|(`[^`]*+`|[/-]\*++(?=[./]))|\*++")
_MARKUP = re.compile(r"`|^[^\w<(]++")
_NUMBERING = re.compile(r".*\d\.\s")


class Wording(NamedTuple):
    """What stands around a name.

    `words` is the sentence in lower case, with `<skill>` for the name and for any that are listed with it. `title` is
    the heading above, then the lead-in of the list or table, then the title of the column, with ` > ` between them.
    """

    sentence: str
    words: str
    layout: str
    title: str


def sentence_of(mention: Mention) -> str:
    """A mention's sentence as it is quoted."""
    before, marked, after = map(_shown, (mention.before, mention.marked, mention.after))
    return excerpt(before + marked + after, len(before) - _REACH, len(before) + len(marked) + _REACH)


def wording_of(mention: Mention) -> Wording:
    before, after = _shown(mention.before), _shown(mention.after)
    before = _ARTICLE.sub("", _LISTED_BEFORE.sub("", before[-_REACH:]).lower(), 1)
    after = _LISTED_AFTER.sub("", after[:_REACH], 1)
    words = _plain(before + (f"skill({_MARK})" if mention.form == "call" else _MARK) + after)
    lead = _shown(mention.lead)
    titles = mention.heading, lead if lead.endswith(":") or mention.layout == "block" else "", mention.column_title
    title = " > ".join(_title(each) for each in titles if each)
    return Wording(sentence_of(mention), words, mention.layout, title)


def _title(markdown: str) -> str:
    """The last sentence of a heading or a lead-in, less a number such as "Step 2."."""
    sentences = [each for each in SENTENCE_END.split(_shown(markdown)[-_REACH:]) if each]
    return _plain(_NUMBERING.sub("", sentences[-1], 1)) if sentences else ""


def _shown(markdown: str) -> str:
    return _LINK.sub(lambda found: found[1] or found[2] or "", markdown)


def _plain(text: str) -> str:
    return " ".join(_MARKUP.sub("", text).lower().split())
