"""Three first queries, chosen so that each has answers in this library."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from rich.text import Text

from skilllog import Library
from skilllog.dsl import as_literal
from skilllog.engine.printing import printable
from skilllog.engine.repository import Skill
from skilllog.render import line

from .statements import highlighted

_OFFERED = 3
# How much text is read for the first screen: all of a small library's, or else that of a few skills.
_MAX_CHARACTERS = 300_000
_MAX_PROBED = 12


def starter_queries(library: Library) -> list[tuple[str, str]]:
    """Each query with what it asks. Only what is at hand or quick is tried, since the first screen waits."""
    offers = (each for each in _offers(library) if each[0] == printable(each[0]))
    return list(islice(offers, _OFFERED))


def starter_lines(starters: Sequence[tuple[str, str]], width: int) -> Iterator[Text]:
    yield line("Try one of these; the up arrow brings them to the prompt.")
    for query, about in starters:
        typed, remark = line("  ") + highlighted(query), line((f"  # {about}", "dim"))
        yield from [typed + remark] if typed.cell_len + remark.cell_len <= width else [typed, line("  ") + remark]
    yield line()
    yield line(("`enforce NAME` saves the last query as a rule that `skilllog check` enforces.", "dim"))
    yield line(("Tab completes, `list` shows the relations, and `help` the rest.", "dim"))


def _offers(library: Library) -> Iterator[tuple[str, str]]:
    skills = list(library.skills.values())
    if not skills and library.parts:
        yield "part(Id, Kind)", "every agent, command and other part"
        yield "refers(A, B, File, Line)", "where one part names another"
        yield "document(File, Kind)", "every file that is read"
    if not skills:
        yield from (("X = 6 * 7", "a sum"), ('N = length("skill")', "a function"), ("skill(S)", "skills: none here"))
        return
    declaring = sorted((skill for skill in skills if skill.edges), key=lambda skill: -len(skill.edges))
    for skill in declaring[:20]:
        if any(edge.type == "depends_on" and edge.source == skill.id for edge in library.edges(skill.id)):
            yield f"needs({as_literal(skill.id)}, X)", "all that one skill needs"
            yield "edge(A, Type, B)", "every typed edge"
            break
    if any(skill.contract and skill.contract.outputs for skill in skills):
        yield "produces(S, Type, Format)", "what each skill gives"
    yield from _on_mentions(library, skills)
    if kind := next((part.kind for part in library.parts.values() if part.kind in ("agent", "command")), None):
        yield f"part(Id, {as_literal(kind)})", f"every {kind}"
    lengths = sorted(len(skill.description) for skill in skills if skill.description)
    if lengths:
        yield f"description(S, D) and length(D) <= {lengths[:10][-1]}", "the shortest descriptions"
    keys = Counter(field.key for skill in skills for field in skill.fields if field.key not in ("name", "description"))
    for key, _ in keys.most_common(1):
        yield f"field(S, {as_literal(key)}, Value)", "one key of the front matter"
    yield "path(S, Folder)", "where each skill is"
    yield "N = count(S for skill(S))", "how many skills there are"
    yield "skill(S)", "every skill"


def _on_mentions(library: Library, skills: list[Skill]) -> Iterator[tuple[str, str]]:
    """Most libraries declare no edge, so their links are the names in their text."""
    is_small = sum(len(skill.body) for skill in skills) <= _MAX_CHARACTERS
    spread = skills if is_small else skills[:: len(skills) // _MAX_PROBED + 1]
    probed = (skill for skill in spread if len(skill.body) <= _MAX_CHARACTERS // (1 if is_small else _MAX_PROBED))
    with library.session.current():
        rows = [row for skill in probed for row in sorted(library.session.rows("mentions", skill.id, None))]
    named = Counter(str(target) for _, target in rows)
    for target, _ in named.most_common(1):
        yield f"mention_line(S, {as_literal(target)}, Line)", "who names one skill, and where"
        if is_small and len(named) < len(skills):
            yield "skill(S) and not mentions(_, S)", "the skills that no other names"
        else:
            yield "mentions(_, S) and N = count(A for mentions(A, S))", "how many name each"
