"""What a file's path says that it is for, where that is not to be loaded by a client."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache

_LANGUAGES = "ar|bn|cs|da|de|el|es|fa|fi|fr|he|hi|hu|id|it|ja|jp|ko|kr|nl|pl|pt|ro|ru|sv|th|tr|uk|ur|vi|zh|cn"
_REGION = r"[-_](?:[A-Z]{2}|Han[st]|cn|tw|hk|br|jp|kr)"
# These codes are also words for teams and subjects, so alone they count only below a folder of translations.
_AMBIGUOUS = "ar|cs|hi|id|it|pl|el|da"
_LOCALE = re.compile(
    rf"(?:^|/)(?:(?:docs?|i18n|l10n|locales?|translations?|langs?)/(?:{_LANGUAGES})(?:{_REGION})?"
    rf"|(?:skills[-_.])?(?:(?:{_LANGUAGES}){_REGION}|(?!(?:{_AMBIGUOUS})/)(?:{_LANGUAGES})))(?=/)"
)
_LOCALE_ENDING = re.compile(rf"(?:[._](?:{_LANGUAGES})(?:{_REGION})?|[-_](?:CN|ZH|JA|KO)|-zh)(?=\.md$)")
_CLIENT = re.compile(r"(?:^|/)(\.[^/.][^/]*+)(?=/)")
_FIXTURES = re.compile(r"_*+(?:(?:test[-_])?fixtures?|test[-_]?data|mocks|snapshots)_*+")
_TESTS = re.compile(r"_*+(?:tests?|evals?)_*+")
_TEMPLATES = re.compile(r"[._]*+(?:(?:skill[-_])?templates?|scaffolds?|boilerplates?|skeletons?)|.*\{\{.*")
_SAMPLES = re.compile(r"assets|examples?|samples?|expected[-_]outputs?|.*[-_]templates?")
_TEMPLATE_FILE = re.compile(
    r"(?:^|[-_.])(?:(?:template|tmpl|tpl|sample|example)s?\.md$|(?:template|sample|example)[-_.])"
)
_ARCHIVE = re.compile(r"[._]*+(?:archive[ds]?|deprecated)")
_HISTORY = re.compile(r"change[-_]?log|history|release[-_]notes|versions|todo|plans?|\.changeset")
_FOR_PEOPLE = re.compile(r"(?:readme|contributing|install(?:ation)?|license|notice|code_of_conduct)\b")
_GENERATED = re.compile(
    r"^\W*+(?:this (?:file|document) (?:is|was) )?(?:@generated"
    # Before most other words it is a text's subject, as in "Auto-generated clients".
    r"|auto(?:matically)?[- ]?generated(?! ++(?!(?:by|from|on|at|with|via|using|for|do|file|content)\b)[a-z])"
    r"|(?:code )?generated\b.{0,120}do not (?:edit|modify)|do not (?:edit|modify)\b.{0,120}generated)",
    re.IGNORECASE | re.MULTILINE,
)
_GENERATED_REACH = 600
_CLIENT_ORDER = {".agents": 1, ".claude": 2}
SET_ASIDE = 4


def translation_folder(path: str) -> str | None:
    """The folder for one language that a path lies in."""
    return path[: match.end()] if (match := _LOCALE.search(path)) else None


def untranslated_name(path: str) -> str:
    """A file's path without a language's ending, as in `guide.zh-CN.md`."""
    return _LOCALE_ENDING.sub("", path)


def client_folder(path: str) -> tuple[str, str] | None:
    """The project and the client's hidden folder in it, such as `.claude`, that a path lies in."""
    return (path[: match.start()] or ".", match[1]) if (match := _CLIENT.search(path)) else None


@lru_cache(maxsize=2**14)
def precedence(path: str) -> int:
    """Ranks files of one name: the lowest is the original. From `SET_ASIDE` on, no client loads it."""
    if translation_folder(path) or "fixture" in folder_roles(posixpath.dirname(path)):
        return SET_ASIDE
    client = client_folder(path)
    return _CLIENT_ORDER.get(client[1], 3) if client else 0


@lru_cache(maxsize=2**14)
def folder_roles(folder: str, *, in_skill: bool = False) -> tuple[str, ...]:
    """The roles that a folder gives to all below it. Below `skills`, `tests` or `templates` is a subject."""
    found, is_subject = [], False
    for step in folder.lower().split("/"):
        in_skill = in_skill or step == "_shared"  # it holds what skills would bundle
        if _FIXTURES.fullmatch(step) or (_TESTS.fullmatch(step) and not is_subject):
            found.append("fixture")
        elif (_TEMPLATES.fullmatch(step) and not is_subject) or (in_skill and _SAMPLES.fullmatch(step)):
            found.append("template")
        elif _ARCHIVE.fullmatch(step) or (in_skill and _HISTORY.fullmatch(step)):
            found.append("history")
        is_subject = not in_skill and (is_subject or step in ("skills", "agents", "commands", "plugins"))
    return tuple(found)


def skill_roles(folder: str) -> Iterator[str]:
    """The roles of a skill that its own folder's name shows."""
    name = posixpath.basename(folder).lower()
    if _TEMPLATES.fullmatch(name) and not name.endswith("s") and not name.startswith(("scaffold", "boiler", "skel")):
        yield "template"


def name_roles(path: str) -> Iterator[str]:
    """The roles of a bundled file that its name shows."""
    name = posixpath.basename(path).lower()
    if _TEMPLATE_FILE.search(name):
        yield "template"
    elif any(each.fullmatch(name.removesuffix(".md")) for each in (_HISTORY, _ARCHIVE)):
        yield "history"
    elif _FOR_PEOPLE.match(name):
        yield "readme"


def instruction_roles(path: str) -> Iterator[str]:
    """The roles of a file such as CLAUDE.md. Among samples, it is written for another project."""
    if any(map(_SAMPLES.fullmatch, path.lower().split("/")[:-1])):
        yield "template"


def is_generated(body: str) -> bool:
    return "generated" in body[:_GENERATED_REACH].lower() and bool(_GENERATED.search(body, 0, _GENERATED_REACH))
