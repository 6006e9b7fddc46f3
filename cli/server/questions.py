"""The tools that only read. Every list is capped, since an answer fills the agent's context."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Annotated

from pydantic import Field

from skilllog import Library, operations, to_data
from skilllog.engine.datalog import Step
from skilllog.engine.repository import Part
from skilllog.engine.views import PartDetails, Reference
from skilllog.render import contract_parts, proof_lines

from .skill_files import SkillUris, served_files
from .tools import Answer, Tool, clipped

_MAX_DESCRIPTION_LENGTH = 300
_MAX_CELL_LENGTH = 300
_BODY_PAGE = 12_000
_MAX_BUNDLED = 40
_MAX_EDGES = 40
_MAX_HISTORY = 5
_MAX_PROOF_LINES = 60

PartName = Annotated[str, Field(description="A skill's id, or the name or id of an agent, command or other part.")]


def search(
    library: Library,
    query: Annotated[str, Field(description="The task, in words.")],
    k: Annotated[int, Field(ge=1, le=25, description="How many matches.")] = 5,
    depth: Annotated[int, Field(ge=0, le=4, description="Also list neighbours, up to this many edges away.")] = 0,
    budget: Annotated[int | None, Field(ge=1, description="The most tokens in the bundle.")] = None,
) -> Answer:
    """Find the skills for a task. Load `bundle`, needs first, and no `conflicts`. If not `fits`, none serves it."""
    result = library.search(query, k, depth, budget=budget, wait=False)
    if not result.fits:
        nearest = {"nearest": [each.id for each in result.matches], "notice": result.notice}
        return {"fits": False, "bundle": [], "matches": [], "conflicts": []} | _filled(nearest)

    def about(skill_id: str, most: int = _MAX_DESCRIPTION_LENGTH) -> str:
        return clipped(library.skills[skill_id].description or "", most)

    bundle, left_out = result.bundle[:_MAX_BUNDLED], result.left_out[:_MAX_BUNDLED]
    omitted = {"bundle": len(result.bundle) - len(bundle), "left_out": len(result.left_out) - len(left_out)}
    answer: Answer = {
        "fits": True,
        "bundle": [{"id": each.id, "reason": each.reason, "tokens": each.tokens} for each in bundle],
        "matches": [{**to_data(each), "description": about(each.id)} for each in result.matches],
        "conflicts": [{"id": each.id, "match": each.match} for each in result.conflicts],
    }
    if depth:
        answer["neighbors"] = [
            {
                "id": each.id,
                "via": list(map(str, each.via)),
                "description": about(each.id, _MAX_DESCRIPTION_LENGTH // 2),
            }
            | _filled({"from_prose": each.from_prose})
            for each in result.neighbors
        ]
        mentions = [{"id": each.id, "match": each.match} for each in result.mentions]
        edges = {"edges": list(map(str, result.edges)), "prose_edges": list(map(str, result.prose_edges))}
        answer |= _filled({**edges, "mentions": mentions})
    omitted |= result.omitted if depth else {"conflicts": result.omitted["conflicts"]}
    reasons = [{"id": each.id, "reason": each.reason} for each in left_out]
    return answer | _filled({"left_out": reasons, "omitted": _filled(omitted), "notice": result.notice})


def _filled(values: Mapping[str, object]) -> Answer:
    return {key: value for key, value in values.items() if value}


def show(
    library: Library,
    skill: PartName,
    offset: Annotated[int, Field(ge=0, description="Where in a long text to go on from.")] = 0,
    named_by: Annotated[bool, Field(description="List the agents and other files that name a skill, too.")] = False,
) -> Answer:
    """Read one skill or other part: its instructions, the folder of its files, its contract and its edges."""
    meant = library.part(skill)
    found = library.show(meant.id) if isinstance(meant, Part) else meant
    answer: Answer = {"id": found.id, "body": found.body[offset : offset + _BODY_PAGE]}
    if len(found.body) > offset + _BODY_PAGE:
        answer["next_offset"] = offset + _BODY_PAGE
    if offset:
        return answer
    if isinstance(found, PartDetails):
        return answer | _about_part(found)
    if named_by:
        answer |= _capped({"named_by": _places(library.show(found.id).named_by)})
    edges = [f"{edge.source} {edge.type} {edge.target}" for edge in library.edges(found.id)]
    history = library.log(found.id, limit=_MAX_HISTORY)
    if read := library.prose_edges(found.id)[:_MAX_EDGES]:
        answer["prose_edges"] = [f"{edge.source} {edge.type} {edge.target}" for edge in read]
    if files := served_files(library.session, library.skill(found.id)):
        answer["uri"] = SkillUris(library.skills).of(found.id, "SKILL.md")
        others = [path for path in files if path != "SKILL.md"]
        answer |= {"files": others[:_MAX_EDGES], "file_count": len(others)} if others else {}
    return answer | {
        "path": found.path,
        "folder": (found.root / found.path).absolute(),
        "description": clipped(found.description or "", _BODY_PAGE),
        "contract": found.contract
        and {key: clipped(text, _MAX_CELL_LENGTH) for key, text in contract_parts(found.contract)},
        "edges": edges[:_MAX_EDGES],
        "edge_count": len(edges),
        "history": [
            f"{entry.summary}: {clipped(entry.reason, _MAX_CELL_LENGTH)}".removesuffix(": ") for entry in history
        ],
    }


def impact(library: Library, skill: PartName) -> Answer:
    """List what would break or be left naming a skill, agent, command or plugin if it were removed."""
    found = library.impact(skill)
    lists = {name: getattr(found, name) for name in ("broken", "dangling", "starved", "takes_along")}
    return {"id": found.skill, "kind": found.kind} | _capped({**lists, "named_by": _places(found.named_by)})


def select(
    library: Library,
    skills: Annotated[list[str], Field(min_length=1, description="Their ids. Of two that clash, the first wins.")],
    budget: Annotated[int | None, Field(ge=0, description="The most characters of names and descriptions.")] = None,
) -> Answer:
    """Complete a set of skills with all that they need, prerequisites first and free of conflicts."""
    found = library.select(skills, budget=budget)
    chosen = [
        {"id": each.id}
        | ({} if each.picked else {"needed_by": each.needed_by[:_MAX_EDGES]})
        | ({"from_prose": True} if each.from_prose else {})
        for each in found.skills
    ]
    lists = {name: each for name in ("dropped", "missing", "given_up", "unmatched") if (each := getattr(found, name))}
    return {"usable": found.is_usable, "size": found.size} | _capped({"skills": chosen, **lists})


def query(
    library: Library,
    query: Annotated[str, Field(description='Conditions joined by `and`, `or` and `not`, as in needs("report", X).')],
    limit: Annotated[int, Field(ge=1, le=500)] = 50,
) -> Answer:
    """Ask the graph a question. Capitalised words are variables, and text is quoted.

    Relations include skill(S), description(S, Text), field(S, Key, Value), edge(A, Type, B), depends_on(A, B),
    needs(A, B), conflicts_with(A, B), mentions(A, B), requires(S, Type, Format) and produces(S, Type, Format).
    For agents, commands and the rest there are part(Id, Kind) and refers(A, B, File, Line).
    """
    rows = library.query(query, limit=limit + 1)
    shown = [
        {name: clipped(value, _MAX_CELL_LENGTH) if isinstance(value, str) else value for name, value in row.items()}
        for row in rows[:limit]
    ]
    answer = {"rows": shown, "count": library.count(query) if len(rows) > limit else len(rows)}
    return answer | ({"hints": hints} if not rows and (hints := operations.hints(library.session, query)) else {})


def why(library: Library, fact: Annotated[str, Field(description='As in needs("report", "chart").')]) -> Answer:
    """Prove a fact down to files and log entries, or show which conditions fail."""
    proof = library.why(fact)
    if not proof.holds and (hints := operations.hints(library.session, fact)):
        return {"holds": False, "proof": proof_text(proof, 1), "hints": hints}
    return {"holds": proof.holds, "proof": proof_text(proof)}


def suggest(
    library: Library,
    skill: Annotated[str | None, Field(description="Keep only the pairs that touch this skill.")] = None,
    limit: Annotated[int, Field(ge=1, le=100)] = 20,
) -> Answer:
    """List pairs that look related and have no edge. Read both skills before you give one a type with edit_edge."""
    found = library.suggest(skill)
    pairs = [
        {"source": each.source, "target": each.target, "score": each.score}
        | ({"type": each.type, "from_prose": True} if each.from_prose else {})
        | ({"type": each.type, "observed": each.reason} if each.observed else {})
        for each in found[:limit]
    ]
    return {"suggestions": pairs, "count": len(found)}


def _about_part(part: PartDetails) -> Answer:
    findings = [
        f"{each.path}:{each.line}: {each.severity}: {clipped(each.message, _MAX_CELL_LENGTH)}" for each in part.findings
    ]
    about = {name: getattr(part, name) for name in ("kind", "name", "file", "plugin")}
    lists = {name: getattr(part, name) for name in ("ships", "copies", "namesakes")}
    return {
        **about,
        "folder": (part.root / part.file).absolute().parent,
        "description": clipped(part.description or "", _BODY_PAGE),
        **_capped(
            {"refers_to": _places(part.refers_to), "named_by": _places(part.named_by), **lists, "findings": findings}
        ),
    }


def _places(references: Sequence[Reference]) -> list[str]:
    return [f"{each.source} names {each.target} at {each.file}:{each.line}" for each in references]


def _capped(lists: Mapping[str, Sequence[object]]) -> Answer:
    omitted = {name: len(each) - _MAX_EDGES for name, each in lists.items() if len(each) > _MAX_EDGES}
    return {name: each[:_MAX_EDGES] for name, each in lists.items()} | ({"omitted": omitted} if omitted else {})


def proof_text(proof: Step, most: int = _MAX_PROOF_LINES) -> str:
    lines = [clipped(line.plain, _MAX_CELL_LENGTH) for line in islice(proof_lines(proof), most + 1)]
    return "\n".join([*lines[:most], "…"] if len(lines) > most else lines)


TOOLS = (
    Tool(search, routes=True),
    Tool(show, routes=True),
    Tool(impact),
    Tool(select),
    Tool(query),
    Tool(why),
    Tool(suggest),
)
