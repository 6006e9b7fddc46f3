"""How much debt maintenance removes, and whether a second run finds more.

    python benchmarks/upkeep.py FOLDER...

Each FOLDER has skills/, runs.jsonl, and truth.json: {"skill": {"family": 0, "kind": "sound"}, ...}.
"""

import argparse
import json
import tempfile
from pathlib import Path

from measuring import heading, row
from upkeep_debts import SOUND, wilson

from skilllog import Library


def measure(folder: Path, scratch: Path) -> None:
    truth = json.loads((folder / "truth.json").read_text())
    with Library.open(folder / "skills", store=scratch / "log.sqlite") as library:
        library.import_file(folder / "runs.jsonl")
        result = library.maintain(apply=True, out=scratch / "out")
        with Library.open(scratch / "out") as written:
            left = [truth[name] for name in written.skills if name in truth]
            again = len(library.maintain().actions), len(written.maintain().actions)
    families = len({each["family"] for each in truth.values()})
    sound, debt = len({each["family"] for each in left if each["kind"] in SOUND}), len(truth) - families
    figures = wilson(sound / families, families), wilson(1 - (len(left) - sound) / debt, debt)
    row(folder.name, *figures, f"{result.health_before:.2f} to {result.health_after:.2f}", " / ".join(map(str, again)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    heading("Library", "Families with a sound member", "Debt removed", "Health", "Second run: log / folders")
    for folder in parser.parse_args().folders:
        with tempfile.TemporaryDirectory() as scratch:
            measure(folder, Path(scratch))


if __name__ == "__main__":
    main()
