"""What maintenance, and each part of it, gives plain retrievers on real skills with clones injected.

    python benchmarks/upkeep_retrieval.py LIBRARY TASKS [--originals 200] [--size 2000]

TASKS is as for search.py. A hit is a needed skill or an exact copy of it: a degraded copy takes a place and is no hit.
"""

import argparse
import json
import random
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import bm25s
import numpy as np
from measuring import heading, row
from upkeep_debts import SEEDS, Truth, ablations, variants, wilson, write_degraded

from skilllog import Library
from skilllog.engine.repository import Skill
from skilllog.engine.search import open_embedder

RETRIEVERS = ("BM25", "Dense", "Hybrid")
MEASURES = ("A needed skill in the top 5", "Every needed skill in the top 10")

embedder = cache(open_embedder)


@cache
def vector(text: str) -> Any:
    found = embedder().embed([text])[0]
    return found / np.linalg.norm(found)


def rankings(skills: Sequence[Skill], queries: Sequence[str]) -> Iterator[dict[str, list[Skill]]]:
    """BM25 over the whole text, cosine with the description, and the mean of the two scaled to 0..1."""
    words = bm25s.BM25()
    texts = [f"{skill.name} {skill.description} {skill.body}" for skill in skills]
    words.index(bm25s.tokenize(texts, show_progress=False), show_progress=False)
    vectors = np.stack([vector(skill.description or skill.name) for skill in skills])
    for query in queries:
        scores = [
            words.get_scores(bm25s.tokenize(query, return_ids=False, show_progress=False)[0]),
            vectors @ vector(query),
        ]
        scores.append(sum((each - each.min()) / np.ptp(each) for each in scores))
        best = (np.argsort(-each, kind="stable")[:10] for each in scores)
        yield {name: [skills[place] for place in places] for name, places in zip(RETRIEVERS, best, strict=True)}


def outcomes(
    skills: Sequence[Skill], truth: Mapping[str, Truth], tasks: Sequence[Any]
) -> Iterator[tuple[str, str, bool]]:
    for task, ranked in zip(tasks, rankings(skills, [task["query"] for task in tasks]), strict=True):
        for retriever, found in ranked.items():
            originals = [(truth[skill.id].original, skill) for skill in found]
            paths = [original.path if original.body == skill.body else None for original, skill in originals]
            yield MEASURES[0], retriever, any(path in copies for copies in task["gold"] for path in paths[:5])
            yield MEASURES[1], retriever, all(not set(copies).isdisjoint(paths) for copies in task["gold"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--originals", type=int, default=200)
    parser.add_argument("--size", type=int, default=2000)
    arguments = parser.parse_args()
    tasks = list(map(json.loads, arguments.tasks.read_text(encoding="utf-8").splitlines()))
    needed = {copies[0] for task in tasks for copies in task["gold"]}
    everyone = [skill for skill in Library.open(arguments.library).skills.values() if skill.description]
    found: dict[tuple[str, str, str], list[bool]] = defaultdict(list)
    sizes: dict[str, list[int]] = defaultdict(list)

    def take(name: str, skills: Sequence[Skill], truth: Mapping[str, Truth]) -> None:
        sizes[name].append(len(skills))
        for measure, retriever, is_hit in outcomes(skills, truth, tasks):
            found[measure, name, retriever].append(is_hit)

    for seed in SEEDS:
        shuffled = random.Random(seed).sample(everyone, len(everyone))
        originals = sorted(shuffled, key=lambda skill: skill.path not in needed)[: arguments.originals]
        take("no clones", originals, {skill.id: Truth(skill, "sound") for skill in originals})
        with tempfile.TemporaryDirectory() as scratch:
            truth = write_degraded(originals, arguments.size, seed, Path(scratch))
            for name, library in chain(variants(Path(scratch)), ablations(Path(scratch))):
                take(name, list(library.skills.values()), truth)
    for measure in MEASURES:
        heading(measure, "Skills", *RETRIEVERS)
        for name, counts in sizes.items():
            shares = (statistics.mean(found[measure, name, retriever]) for retriever in RETRIEVERS)
            row(name, round(statistics.mean(counts)), *(wilson(share, len(tasks)) for share in shares))


if __name__ == "__main__":
    main()
