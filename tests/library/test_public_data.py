"""Against answers that were worked out without skilllog."""

import json
import subprocess
import sys

import pytest

from skilllog import Library


@pytest.fixture
def workload(shared, tmp_path):
    def workload(kind, *arguments):
        subprocess.run([sys.executable, shared / "tools" / "workloads", kind, tmp_path / kind, *arguments], check=True)
        return tmp_path / kind

    return workload


def test_synthetic_row_counts(workload):
    root = workload("synthetic", "2000")
    library, expected = Library.open(root), json.loads((root / "expected.json").read_text())
    assert {name: library.count(f"{name}(A, B)") for name in expected} == expected


@pytest.mark.parametrize(("domain", "hidden_edges", "red"), [("multimedia", 6, 122), ("huggingface", 0, 42)])
def test_dep_is_the_taskbench_graph(shared, workload, domain, hidden_edges, red):
    def letters(name):
        return "".join(filter(str.isalnum, name.lower()))

    library = Library.open(workload("tools", domain))
    lines = (shared / "data" / "taskbench" / f"{domain}.graph.jsonl").read_text().splitlines()
    gold = {(letters(edge["source"]), letters(edge["target"])) for edge in map(json.loads, lines)}
    found = {(letters(row["A"]), letters(row["B"])) for row in library.query("dep(A, B)")}
    assert found >= gold
    # The gold graph spells one tool's type `Image`, and so misses its edges.
    assert [source for source, _ in found - gold] == ["imagesearch"] * hidden_edges
    assert library.count("red(A, B)") == red
