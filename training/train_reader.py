"""Trains the reader again from the labels beside this file, and writes its weights into the package.

    python training/train_reader.py CLONES [--curve]

CLONES holds a git repository for each line of repositories.tsv, as OWNER+NAME or OWNER+NAME/repo. Nothing in them is
run. The figures that it prints come from repositories that were left out of the fit.
"""

import argparse
import csv
import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from skilllog import Library
from skilllog.engine.references import features, reader, subjects

HERE = Path(__file__).parent
FOLDS = 5
# A feature that fewer repositories have is one author's habit.
LEAST_REPOSITORIES = 4
PENALTY = 8.0
DOUBTFUL_WEIGHT = 0.5
LEAST_WEIGHT = 0.025
THRESHOLDS = (0.4, 0.5, 0.55, 0.6)
ITERATIONS = 50
# About how much one mention bends the loss. It only helps the search for the weights along.
CURVATURE = 0.1


class Example(NamedTuple):
    repository: str
    answer: str
    is_sure: bool
    features: set[str]
    mentions: list[set[str]]


def table(name: str) -> list[dict[str, str]]:
    with (HERE / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def check_out(clone: Path, commit: str, folder: Path) -> None:
    """Writes a commit's files without touching the clone. A very large file may be absent from it."""
    git_folder = next(each for each in (clone / ".git", clone / "repo", clone) if (each / "HEAD").exists())
    folder.mkdir()
    settings = {"GIT_DIR": str(git_folder.resolve()), "GIT_INDEX_FILE": f"{folder}.index", "GIT_WORK_TREE": str(folder)}
    subprocess.run(["git", "read-tree", commit], env=os.environ | settings, cwd=folder, check=True)
    subprocess.run(
        ["git", "checkout-index", "-a"], env=os.environ | settings, cwd=folder, capture_output=True, check=False
    )


def examples_in(folder: Path, labels: Sequence[dict[str, str]]) -> Iterator[tuple[str, Example]]:
    graph = Library.open(folder).session.graph
    documents = {each.file: each for each in graph.layout.documents.values()}
    wanted = {(label["kind"], label["file"], label["target"]): label for label in labels}
    for kind, file in sorted({key[:2] for key in wanted if key[1] in documents}):
        named = subjects.named_skills if kind == "edge" else subjects.named_files
        for subject in named(graph.scanner, [documents[file]]):
            target = graph.skills[subject.target].file if kind == "edge" else subject.target
            if label := wanted.get((kind, file, pointer(target))):
                mentions = [features.mention_features(each.mention) for each in subject.places]
                is_sure = label["sure"] == "yes"
                yield kind, Example(label["repository"], label["answer"], is_sure, subject.features, mentions)


def pointer(target: str) -> str:
    """A label holds none of its repository's text, so it has a hash of the path, or of the named skill's file."""
    return hashlib.sha256(target.encode()).hexdigest()[:6]


def collect(clones: Path) -> dict[str, list[Example]]:
    labels, found = defaultdict(list), defaultdict(list)
    for label in table("labels.tsv"):
        labels[label["repository"]].append(label)
    for row in table("repositories.tsv"):
        print(row["repository"], file=sys.stderr)
        with tempfile.TemporaryDirectory() as scratch:
            check_out(clones / row["repository"].replace("/", "+"), row["commit"], Path(scratch, "tree"))
            for kind, example in examples_in(Path(scratch, "tree"), labels[row["repository"]]):
                found[kind].append(example)
    print(f"{sum(map(len, found.values())):,} of {sum(map(len, labels.values())):,} labels point at a mention")
    return found


class Matrices(NamedTuple):
    """A row of `mentions` for each mention, which also has the features of its subject. The rest is by subject."""

    mentions: sparse.csr_array
    sizes: np.ndarray
    answers: np.ndarray
    is_sure: np.ndarray

    def of(self, chosen: np.ndarray) -> "Matrices":
        return Matrices(self.mentions[np.repeat(chosen, self.sizes)], *(each[chosen] for each in self[1:]))

    def odds(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Those of each score, for each mention and for each subject."""
        of_mentions = np.exp(np.clip(self.mentions @ weights, -50, 50))
        return of_mentions, np.add.reduceat(of_mentions, np.cumsum(self.sizes) - self.sizes)


def shared_features(examples: Sequence[Example]) -> list[str]:
    seen = defaultdict(set)
    for each in examples:
        seen[each.repository].update(each.features, *each.mentions)
    counts = Counter(name for names in seen.values() for name in names)
    return sorted(name for name, count in counts.items() if count >= LEAST_REPOSITORIES)


def matrices(examples: Sequence[Example], names: Sequence[str], kind: str) -> Matrices:
    columns = {name: number for number, name in enumerate(names)}
    mentions = (each.features | mention for each in examples for mention in each.mentions)
    rows = [sorted(columns[name] for name in each if name in columns) for each in mentions]
    ends = np.cumsum([0, *map(len, rows)])
    return Matrices(
        sparse.csr_array((np.ones(ends[-1]), np.concatenate(rows), ends), (len(rows), len(names))),
        np.array([len(each.mentions) for each in examples]),
        np.array([reader.ANSWERS[kind].index(each.answer) for each in examples]),
        np.array([each.is_sure for each in examples]),
    )


def joining(kind: str) -> np.ndarray:
    """A row for each answer, with a 1 for each score that it joins."""
    joined = [reader.JOINED.get(answer, (answer,)) for answer in reader.ANSWERS[kind]]
    return np.array([[float(name in names) for name in reader.SCORES[kind]] for names in joined])


def likelihoods(odds: np.ndarray, kind: str) -> np.ndarray:
    return special.softmax(np.log(odds) @ joining(kind).T, axis=1)


def fit(data: Matrices, kind: str) -> np.ndarray:
    """A weight for each feature and score."""
    truth = np.eye(len(reader.ANSWERS[kind]))[data.answers]
    trust = np.where(data.is_sure, 1.0, DOUBTFUL_WEIGHT)[:, None]
    scale = (PENALTY + CURVATURE * data.mentions.sum(axis=0) / data.sizes.mean())[:, None] ** -0.5

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(len(scale), -1) * scale
        of_mentions, odds = data.odds(weights)
        likely = likelihoods(odds, kind)
        errors = np.repeat(trust * (likely - truth) @ joining(kind) / odds, data.sizes, axis=0) * of_mentions
        value = -(trust * truth * np.log(likely)).sum() + PENALTY / 2 * (weights**2).sum()
        return value, ((data.mentions.T @ errors + PENALTY * weights) * scale).ravel()

    start = np.zeros(len(scale) * len(reader.SCORES[kind]))
    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS})
    return best.x.reshape(len(scale), -1) * scale


def cross_validated(data: Matrices, repositories: Sequence[str], kind: str, every: int) -> np.ndarray:
    """Each subject's confidences from a model that saw none of its repository, and one in `every` of the rest."""
    folds = np.unique(repositories, return_inverse=True)[1] % FOLDS
    found = np.zeros((len(folds), len(reader.ANSWERS[kind])))
    for fold in range(FOLDS):
        weights = fit(data.of((folds != fold) & (np.arange(len(folds)) % every == 0)), kind)
        found[folds == fold] = likelihoods(data.of(folds == fold).odds(weights)[1], kind)
    return found


def report(data: Matrices, kind: str, likely: np.ndarray) -> None:
    """Prints the figures for the sure labels, and how often each band of confidence is right for all labels."""
    is_right, sure = data.answers == likely.argmax(axis=1), data.is_sure
    print(f"  right: {is_right[sure].mean():.1%} of {sure.sum():,} sure labels")
    for name, joined in zip(reader.SCORES[kind], joining(kind).T, strict=True):
        truth, said = joined[data.answers[sure]] > 0, likely[sure] @ joined
        pairs = (
            f"{each}: {truth[said >= each].mean():.1%} / {(said >= each)[truth].mean():.1%}" for each in THRESHOLDS
        )
        print(f"  {name}, as precision / recall at a confidence of", ", ".join(pairs))
    bands = np.minimum(likely.max(axis=1) * 5, 4).astype(int)
    for band in sorted(set(bands)):
        said, right = likely.max(axis=1)[bands == band].mean(), is_right[bands == band].mean()
        print(f"  at a confidence of {said:.0%}: {right:.0%} right, of {(bands == band).sum():,}")


def write_weights(names: Sequence[str], weights: np.ndarray, kind: str) -> None:
    kept = ((name, row) for name, row in zip(names, weights, strict=True) if np.abs(row).max() >= LEAST_WEIGHT)
    whole = ((name, np.rint(row / reader.WEIGHT_UNIT).astype(int).tolist()) for name, row in kept)
    lines = (f"{json.dumps(name)}:{json.dumps(row, separators=',:')}" for name, row in whole)
    reader.weights_file(kind).write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="ascii")


def train(examples: Sequence[Example], kind: str, shares: Sequence[int]) -> None:
    names = shared_features(examples)
    data = matrices(examples, names, kind)
    for every in shares:
        print(f"{kind}: trained on {len(examples) * (FOLDS - 1) // FOLDS // every:,} labels")
        report(data, kind, cross_validated(data, [each.repository for each in examples], kind, every))
    write_weights(names, fit(data, kind), kind)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--curve", action="store_true", help="also train on a half, a quarter and an eighth")
    given = parser.parse_args()
    for kind, examples in collect(given.clones).items():
        train(examples, kind, (8, 4, 2, 1) if given.curve else (1,))


if __name__ == "__main__":
    main()
