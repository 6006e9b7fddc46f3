"""Plans what a rename does to symbolic links: new targets, and new names for those that stand for the skill."""

import os
import posixpath
from collections.abc import Iterable
from pathlib import Path

from ..edits import Move
from .subject import Subject, free_move


def real_place(path: Path | str) -> str:
    """Where a file or a link lies, with the links above it followed."""
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name)  # noqa: PTH118


def plan_links(subject: Subject, links: Iterable[tuple[Path, str]]) -> tuple[list[Move], list[Move]]:
    """Gives the links' new targets, by the paths that the links will have, and all moves in the order to make them.

    Links are judged by what they spell, since those of a rename that was cut short lead nowhere.
    """
    if not subject.moves:
        return [], []
    old, new = subject.folders
    moves = {real_place(each.root / each.path): each for each in subject.moves}
    waiting = {real_place(root / path): (root, path) for root, path in links}
    targets: dict[str, Move] = {}
    while found := {place: target for place in waiting if (target := _new_target(place, old, new, moves))}:
        for place, target in found.items():
            root, path = waiting.pop(place)
            targets[place] = Move(root, path, target)
            # A link stands for the skill as its folder, or as the SKILL.md in a folder of its own.
            is_file = posixpath.basename(path) == "SKILL.md" and target.endswith(f"{new}/SKILL.md")
            own = posixpath.dirname(path) if is_file else path
            if posixpath.basename(own) == old and (is_file or posixpath.basename(target.rstrip("/")) == new):
                moves.setdefault(real_place(root / own), free_move(root, own, new))
    last = subject.moves[-1]
    ordered = [*sorted((each for each in moves.values() if each != last), key=lambda each: -len(each.path)), last]
    return [_after(each, ordered[:-1]) for each in targets.values()], ordered


def _new_target(link: str, old: str, new: str, moves: dict[str, Move]) -> str | None:
    steps = os.readlink(link).replace(os.sep, "/").split("/")  # noqa: PTH115 - a Path would tidy the text
    for number in (number for number, step in enumerate(steps) if step == old):
        place = real_place(Path(link).parent / "/".join(steps[: number + 1]))
        is_moved_already = not os.path.lexists(place) and os.path.lexists(Path(place).with_name(new))
        if place in moves or is_moved_already:
            return "/".join([*steps[:number], new, *steps[number + 1 :]])
    return None


def _after(link: Move, moves: Iterable[Move]) -> Move:
    path = link.path
    for move in moves:
        path = move.applied_to(link.root, path)
    return Move(link.root, path, link.target)
