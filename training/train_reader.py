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
ITERATIONS = 100


class Example(NamedTuple):
    repository: str
    answer: str
    is_sure: bool
    features: set[str]
    mentions: list[set[str]]


class Model(NamedTuple):
    kind: str
    columns: dict[str, int]
    weights: np.ndarray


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
        with tempfile.TemporaryDirectory() as scratch:
            check_out(clones / row["repository"].replace("/", "+"), row["commit"], Path(scratch, "tree"))
            for kind, example in examples_in(Path(scratch, "tree"), labels[row["repository"]]):
                found[kind].append(example)
    print(f"{sum(map(len, found.values())):,} of {sum(map(len, labels.values())):,} labels point at a mention")
    return found


class Matrices:
    """A row for each mention, which also has the features of its subject. `starts` are each subject's first."""

    def __init__(self, examples: Sequence[Example], columns: dict[str, int]) -> None:
        rows = [
            [columns[name] for name in each.features | mention if name in columns]
            for each in examples
            for mention in each.mentions
        ]
        ends = np.cumsum([0, *map(len, rows)])
        self.mentions = sparse.csr_array((np.ones(ends[-1]), np.concatenate(rows), ends), (len(rows), len(columns)))
        self.sizes = np.array([len(each.mentions) for each in examples])
        self.starts = np.cumsum(self.sizes) - self.sizes

    def odds(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Those of each score, for each mention and for each subject."""
        of_mentions = np.exp(np.clip(self.mentions @ weights, -50, 50))
        return of_mentions, np.add.reduceat(of_mentions, self.starts)


def joining(kind: str) -> np.ndarray:
    """A row for each answer, with a 1 for each score that it joins."""
    joined = [reader.JOINED.get(answer, (answer,)) for answer in reader.ANSWERS[kind]]
    return np.array([[float(name in names) for name in reader.SCORES[kind]] for names in joined])


def likelihoods(odds: np.ndarray, kind: str) -> np.ndarray:
    return special.softmax(np.log(odds) @ joining(kind).T, axis=1)


def fit(examples: Sequence[Example], kind: str) -> Model:
    answers, shape = reader.ANSWERS[kind], (-1, len(reader.SCORES[kind]))
    seen = {(name, each.repository) for each in examples for name in each.features.union(*each.mentions)}
    shared = sorted(name for name, count in Counter(name for name, _ in seen).items() if count >= LEAST_REPOSITORIES)
    columns = {name: number for number, name in enumerate(shared)}
    data = Matrices(examples, columns)
    truth = np.eye(len(answers))[[answers.index(each.answer) for each in examples]]
    trust = np.array([[1.0 if each.is_sure else DOUBTFUL_WEIGHT] for each in examples])

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        of_mentions, odds = data.odds(flat.reshape(shape))
        likely = likelihoods(odds, kind)
        errors = np.repeat(trust * (likely - truth) @ joining(kind) / odds, data.sizes, axis=0) * of_mentions
        value = -(trust * truth * np.log(likely)).sum() + PENALTY / 2 * (flat**2).sum()
        return value, (data.mentions.T @ errors).ravel() + PENALTY * flat

    start = np.zeros(len(columns) * shape[1])
    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS})
    return Model(kind, columns, best.x.reshape(shape))


def confidences(model: Model, examples: Sequence[Example]) -> np.ndarray:
    _, odds = Matrices(examples, model.columns).odds(model.weights)
    return likelihoods(odds, model.kind)


def cross_validated(examples: Sequence[Example], kind: str, every: int = 1) -> np.ndarray:
    """Each example's confidences from a model that saw none of its repository, and one in `every` of the rest."""
    fold_of = {name: number % FOLDS for number, name in enumerate(sorted({each.repository for each in examples}))}
    folds = np.array([fold_of[each.repository] for each in examples])
    found = np.zeros((len(examples), len(reader.ANSWERS[kind])))
    for fold in range(FOLDS):
        model = fit([examples[number] for number in np.flatnonzero(folds != fold)[::every]], kind)
        found[folds == fold] = confidences(model, [examples[number] for number in np.flatnonzero(folds == fold)])
    return found


def report(examples: Sequence[Example], answers: Sequence[str], likely: np.ndarray) -> None:
    """Prints the figures for the sure labels, and how often each band of confidence is right for all labels."""
    truth, read = np.array([answers.index(each.answer) for each in examples]), likely.argmax(axis=1)
    sure = np.array([each.is_sure for each in examples])
    print(f"  right: {(truth == read)[sure].mean():.1%} of {sure.sum():,} sure labels")
    for number, answer in enumerate(answers):
        precision, recall = (truth[sure & (read == number)] == number), (read[sure & (truth == number)] == number)
        print(f"  {answer}: precision {precision.mean():.1%}, recall {recall.mean():.1%}")
    bands = np.minimum(likely.max(axis=1) * 5, 4).astype(int)
    for band in sorted(set(bands)):
        said, right = likely.max(axis=1)[bands == band].mean(), (truth == read)[bands == band].mean()
        print(f"  at a confidence of {said:.0%}: {right:.0%} right, of {(bands == band).sum():,}")


def write_weights(model: Model) -> None:
    whole = np.rint(model.weights / reader.WEIGHT_UNIT).astype(int)
    kept = [name for name, row in model.columns.items() if np.abs(model.weights[row]).max() >= LEAST_WEIGHT]
    lines = (f"{json.dumps(name)}:{json.dumps(whole[model.columns[name]].tolist(), separators=',:')}" for name in kept)
    reader.weights_file(model.kind).write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="ascii")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--curve", action="store_true", help="also train on a half, a quarter and an eighth")
    given = parser.parse_args()
    for kind, examples in collect(given.clones).items():
        answers = reader.ANSWERS[kind]
        for every in (8, 4, 2, 1) if given.curve else (1,):
            print(f"{kind}: trained on {len(examples) * (FOLDS - 1) // FOLDS // every:,} labels")
            report(examples, answers, cross_validated(examples, kind, every))
        write_weights(fit(examples, kind))


if __name__ == "__main__":
    main()
