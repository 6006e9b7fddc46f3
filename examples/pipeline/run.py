"""Plans a sales report and runs it. The download is cut short, a validator notices, and the mirror takes over."""

import csv
import io
import tempfile
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from skilllog import Library, PlanStep

EXPORT = "region,amount\nnorth,12\nsouth"
MIRROR = "region\tamount\nnorth\t12\nsouth\t7\nnorth\t5\n"


def tsv_to_csv(rows: str) -> dict[str, str]:
    written = io.StringIO()
    csv.writer(written).writerows(csv.reader(rows.splitlines(), delimiter="\t"))
    return {"rows": written.getvalue()}


def total_sales(rows: list[dict[str, str]]) -> dict[str, str]:
    totals: Counter[str] = Counter()
    for row in rows:
        totals[row["region"]] += int(row["amount"])
    return {"report": "\n".join(f"- {region}: {total}" for region, total in totals.items())}


# skilllog executes nothing: what a skill does is up to the caller.
ACTIONS: dict[str, Callable[..., Any]] = {
    "download-export": lambda address: {"rows": EXPORT},
    "read-mirror": lambda address: {"rows": MIRROR},
    "check-rows": lambda rows: len({len(row) for row in csv.reader(rows.splitlines())}) == 1,
    "tsv-to-csv": tsv_to_csv,
    "rows-to-json": lambda rows: {"rows": list(csv.DictReader(rows.splitlines()))},
    "total-sales": total_sales,
}


def perform(step: PlanStep, inputs: Mapping[str, Any]) -> Any:
    print(f"{step.name}: {step.reason}")
    return ACTIONS[step.name](**inputs)


def main() -> None:
    # The log goes to a temporary folder, so that the example starts afresh each time.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        library = Library.open(Path(__file__).parent / "skills", store=Path(folder, "log.sqlite"))
        plan = library.plan(have="https://example.com/sales", goal="document")
        execution = library.execute(plan, perform)
        for repair in execution.repairs:
            print(f"\n{repair.failed} failed, and {repair.replacement} took its place")
        print(execution.outputs[len(execution.plan.steps) - 1]["report"])


if __name__ == "__main__":
    main()
