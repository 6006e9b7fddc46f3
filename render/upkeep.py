"""Health in bars, what to mend first, and what maintenance proposes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from skilllog.dsl import plural
from skilllog.engine.printing import printable
from skilllog.engine.upkeep import Action, Concern, Health, Maintenance, OpenWork, Priority, SkillHealth

from .text import heading, line

# Each score's field, its letter in the paper, and whether more is better.
_SCORES = (
    ("utility", "U", True),
    ("redundancy", "R", False),
    ("compatibility", "C", True),
    ("failure_rate", "F", False),
    ("validation_gap", "G", False),
)
_SPARKS = "▁▂▃▄▅▆▇█"
_MAX_READINGS = 30
_MAX_OPEN_OF_A_KIND = 5
_MAX_LOST_LINES = 10
_MAX_NAME_WIDTH = 36


def score_bar(value: float | None, *, is_good: bool, width: int = 20) -> Text:
    if value is None:
        return line(("·" * width + " unknown", "dim"))
    goodness, filled = value if is_good else 1 - value, round(min(max(value, 0), 1) * width)
    style = "green" if goodness >= 0.7 else "yellow" if goodness >= 0.4 else "red"
    return line(("█" * filled, style), ("░" * (width - filled), "dim"), f" {_figure(value)}")


def health_summary_lines(health: Health) -> Iterator[Text]:
    total, unscored = len(health.skills), sum(not skill.scored for skill in health.skills)
    if unscored == total:
        yield line(("Health is unknown", "bold"), f": {plural(total, 'skill')}, with no contract and no run to score.")
    else:
        overall = score_bar(health.health if health.scored else None, is_good=True)
        yield line(("Health".ljust(18), "bold")) + overall + line(f"  {plural(total, 'skill')}")
        for name, letter, is_good in _SCORES:
            known = [value for skill in health.skills if (value := _known(skill, name)) is not None]
            share = f"  known for {len(known):,}" if 0 < len(known) < total else ""
            yield _score_line(name, letter, fmean(known) if known else None, is_good) + line((share, "dim"))
        if unscored:
            yield line((f"Health and risk are unknown for {plural(unscored, 'skill')} with no contract or run.", "dim"))
    if readings := health.trend[-_MAX_READINGS:]:
        values = [each.health for each in readings]
        low, span = min(values), max(max(values) - min(values), 0.05)
        sparks = "".join(_SPARKS[round((value - low) / span * (len(_SPARKS) - 1))] for value in values)
        story = f" {values[0]:.2f} on {readings[0].time[:10]} to {values[-1]:.2f} on {readings[-1].time[:10]}"
        yield line("Trend".ljust(18), (sparks, "cyan"), story)
    if health.dropped:
        yield line((f"Health has dropped from {health.baseline:.2f}, which calls for maintenance.", "bold red"))


def health_lines(health: Health, limit: int = 10) -> Iterator[Text]:
    yield from health_summary_lines(health)
    yield from priority_lines(health.priorities, limit)
    if not (worst := health.riskiest[:limit]):
        return
    width = min(max(cell_len(printable(each.id)) for each in worst), _MAX_NAME_WIDTH)
    yield from heading(f"{'Riskiest':{max(width, 8)}}  {'risk':15}" + "".join(f"{each[1]:>6}" for each in _SCORES))
    for skill in worst:
        name = printable(skill.id)
        name = set_cell_size(name, width - 1) + "…" if cell_len(name) > width else set_cell_size(name, max(width, 8))
        scores = "".join(f"{_figure(getattr(skill, score)):>6}" for score, _, _ in _SCORES)
        yield line(f"{name}  ") + score_bar(skill.risk, is_good=False, width=10) + line(scores)
    if more := len(health.riskiest) - len(worst):
        yield line((f"and {more:,} more", "dim"))


def skill_health_lines(health: Health, skill_id: str) -> Iterator[Text]:
    """A skill's scores and concerns. Any other part has only concerns."""
    found = health.about(skill_id)
    if found.skills:
        yield from _scores_lines(health, skill_id)
        yield line()
    for item in found.priorities:
        yield priority_line(item)
        yield from concern_lines(item.concerns, "  ")
        yield line((f"Its priority is {item.priority:.1f}; ask `why` of {item.fact}", "dim"))
    if not found.priorities:
        yield line(("Nothing in it is known to need mending.", "green"))


def _scores_lines(health: Health, skill_id: str) -> Iterator[Text]:
    skill = health.of(skill_id)
    yield line((skill.id, "bold"), (f"  {skill.worked} worked, {skill.failed} failed, {skill.invoked} invoked", "dim"))
    yield line("Health".ljust(18)) + score_bar(_known(skill, "health"), is_good=True)
    yield from (_score_line(name, letter, _known(skill, name), is_good) for name, letter, is_good in _SCORES)
    yield line("Risk".ljust(18)) + score_bar(_known(skill, "risk"), is_good=False)
    if skill.risk_parent:
        yield line()
        yield from risk_path_lines(health, skill_id)
    if skill.failure_modes:
        yield from heading("Known failures")
        yield from (line("  ", each) for each in skill.failure_modes)


def skill_score_line(skill: SkillHealth) -> Text:
    scores = "".join(f"  {letter} {_figure(getattr(skill, name))}" for name, letter, _ in _SCORES)
    return line((skill.id, "bold"), scores)


def risk_path_lines(health: Health, skill_id: str) -> Iterator[Text]:
    if len(way := health.risk_path(skill_id)) == 1:
        yield line(("No skill feeds it, so its risk is its own.", "dim"))
    else:
        steps = (line(step.id, (f" {_figure(step.risk)}", "dim")) for step in way)
        yield line("Risk came by ") + line((" → ", "cyan")).join(steps)


def action_line(action: Action | OpenWork) -> Text:
    joint = " into " if action.action == "merge" else " from "
    return line((f"{action.action} ", "cyan"), (joint.join(action.skills), "bold"), ": ", action.reason)


def action_lines(action: Action | OpenWork, most: int | None = None) -> Iterator[Text]:
    """An action with the lines that it would lose, up to `most` of them."""
    yield action_line(action)
    lost = action.lost if isinstance(action, Action) else ()
    for each in lost[:most]:
        yield line((f"  loses line {each.line}: ", "red"), each.text)
    if most and len(lost) > most:
        yield line((f"  and {plural(len(lost) - most, 'more line')}, which --all lists", "dim"))


def maintenance_lines(result: Maintenance, limit: int | None = 50) -> Iterator[Text]:
    """A round of maintenance as text. `limit` is for each kind of action."""
    yield from _some(result.actions, limit)
    for title, work, most in (("Refused", result.refused, limit), ("Open work", result.open, _MAX_OPEN_OF_A_KIND)):
        if work:
            yield from heading(title)
            yield from _some(work, limit and most)
    if result.actions or result.refused or result.open:
        yield line()
    if not result.actions:
        health = (
            _figure(result.health_before, 3) if result.scored else "unknown, and `health` lists what to mend by hand"
        )
        yield line(("nothing to do", "green"), f"; health is {health}")
    else:
        counts = ", ".join(f"{count:,} {name}" for name, count in Counter(a.action for a in result.actions).items())
        yield line(("applied" if result.task else "proposed", "bold green"), f": {counts}")
        health = (
            f"{_figure(result.health_before, 3)} -> {_figure(result.health_after, 3)}" if result.scored else "unknown"
        )
        yield line(f"health {health}, skills {result.skills_before:,} -> {result.skills_after:,}")
    if result.task:
        yield line(("undo: ", "dim"), f"skilllog rollback --task {result.task} --reason ...")
    if result.out:
        yield line(f"wrote {plural(result.skills_after, 'skill')} to {result.out}")
    yield from (line((note, "yellow")) for note in result.notes)


def _some(actions: Sequence[Action | OpenWork], most: int | None) -> Iterator[Text]:
    seen: Counter[str] = Counter()
    for action in actions:
        seen[action.action] += 1
        if most is None or seen[action.action] <= most:
            yield from action_lines(action, most and _MAX_LOST_LINES)
    for name, count in seen.items():
        if most is not None and count > most:
            yield line((f"and {count - most:,} more of {name}, which --all lists", "dim"))


def _known(skill: SkillHealth, name: str) -> float | None:
    """A score, or None where its number only reflects that the skill has no contract."""
    value: float | None = getattr(skill, name)
    is_assumed = name in ("health", "risk") or (name == "validation_gap" and value == 1)
    return None if is_assumed and not skill.scored else value


def _score_line(name: str, letter: str, value: float | None, is_good: bool) -> Text:
    return line((f"{letter} ", "dim"), name.replace("_", " ").ljust(16)) + score_bar(value, is_good=is_good)


def _figure(value: float | None, digits: int = 2) -> str:
    return "?" if value is None else f"{value:.{digits}f}"


def priority_line(item: Priority) -> Text:
    """A part, its concerns counted by kind, and what relies on it."""
    kinds = Counter(each.kind for each in item.concerns)
    counts = ", ".join(kind if count == 1 else f"{count:,} {kind}" for kind, count in kinds.items())
    reach = [plural(count, noun) for count, noun in ((item.dependents, "dependent"), (item.uses, "use")) if count]
    aside = f"  {', '.join(reach)}" if reach else ""
    return line((item.id or "the library", "bold"), (f"  {counts}", "yellow"), (aside, "dim"))


def concern_lines(concerns: Sequence[Concern], indent: str = "") -> Iterator[Text]:
    for each in concerns:
        place = ":".join(str(part) for part in (each.path, each.line) if part)
        yield line(indent, (place and f"{place}: ", "dim"), each.message)


def _main_concern(item: Priority) -> list[Concern]:
    """The heaviest concern of the kind that weighs most in all, so that one error does not hide twenty broken links."""
    totals: dict[str, float] = defaultdict(float)
    for each in item.concerns:
        totals[each.kind] += each.weight
    return sorted(item.concerns, key=lambda each: -totals[each.kind])[:1]


def priority_lines(items: Sequence[Priority], limit: int) -> Iterator[Text]:
    """The first items, each with its main concern."""
    if not items:
        yield from (line(), line(("Nothing is known to need mending.", "green")))
    if not (first := items[:limit]):
        return
    yield from heading("Mend first")
    width = len(str(len(first)))
    for rank, item in enumerate(first, 1):
        yield line((f"{rank:>{width}} ", "dim")) + priority_line(item)
        yield from concern_lines(_main_concern(item), " " * (width + 1))
    more = f"and {len(items) - len(first):,} more; " if len(items) > len(first) else ""
    yield line((f"{more}`health NAME` lists all of one's concerns", "dim"))
