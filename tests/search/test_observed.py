"""Edges that tasks show, and above all those that plain counting would get wrong."""

import json

import pytest

from skilllog import Library, render

NAMES = ("boot", "fetch", "login", "mail", "report", "tidy")


@pytest.fixture
def root(make_library):
    return make_library({}, {f"{n}/SKILL.md": f"---\nname: {n}\ndescription: Does the {n}\n---\n" for n in NAMES})


@pytest.fixture
def log(root, tmp_path):
    """Logs tasks such as "report! login report": "!" marks a failure, and "?" a run whose end nobody saw."""
    tasks = []

    def log(*more, **options):
        runs = []
        for task in more:
            tasks.append(task)
            for word in task.split():
                outcome = {} if word.endswith("?") else {"ok": not word.endswith("!")}
                runs.append({"skill": word.rstrip("!?"), "task": f"t{len(tasks)}", **outcome})
        (file := tmp_path / "runs.jsonl").write_text("\n".join(map(json.dumps, runs)))
        library = Library.open(root, **options)
        library.import_file(file)
        return library

    return log


def observed(library):
    return {f"{row['A']} {row['Type']} {row['B']}" for row in library.query("observed_edge(A, Type, B, _, _)")}


def bundle(library, text):
    return [each.id for each in library.search(text).bundle]


NEED = {"report depends_on login"}
CONFLICT = {"fetch conflicts_with mail", "mail conflicts_with fetch"}
CASES = {
    "one task shows nothing": (["login report"], set()),
    "what reliably runs first is needed": (["login report", "login tidy report", "login report", "report"], NEED),
    "what runs first half of the time is not": (["login report", "report"] * 3, set()),
    "loads count, though nobody saw their end": (["login? report?"] * 2, NEED),
    "a load that then failed does not": (["login? login! report"] * 2, set()),
    "outcomes give the order, whatever was loaded first": (["report? login? login report"] * 2, NEED),
    "a later repeat shows no need": (["login report login"] * 2, NEED),
    "it fails until the other has run": (["report! login report"] * 3, NEED),
    "failures without it outnumber the successes": (["report!"] * 9 + ["login report"] * 2, NEED),
    "failures prove nothing where it also works alone": (["report!"] * 9 + ["login report", "report"] * 2, set()),
    "a skill that opens every task": (["boot login report", "boot mail"] * 3, NEED),
    "a skill that closes every task": (["boot login report tidy"] * 3 + ["boot mail tidy"], NEED),
    "a skill in every task that is really needed": (["report! login report"] * 2 + ["login mail"] * 2, NEED),
    "they fail only together": (["fetch", "mail", "fetch mail!", "mail fetch!"], CONFLICT),
    "one fails alone too": (["fetch", "mail", "mail!", "fetch mail!", "fetch mail!"], set()),
    "one has never worked": (["fetch", "fetch mail!", "fetch mail!"], set()),
    "they mostly work together": (["fetch", "mail", "fetch mail", "mail fetch", "fetch mail!"] * 2, set()),
    "one is tried after the other has failed": (["fetch", "mail", "fetch! mail", "fetch! mail"], set()),
    "a second try works": (["fetch", "mail", "mail", "fetch mail! mail", "fetch mail! mail"], set()),
}


@pytest.mark.parametrize(("tasks", "edges"), CASES.values(), ids=CASES)
def test_tasks_show(log, tasks, edges):
    assert observed(log(*tasks)) == edges


@pytest.mark.parametrize("engine", ["duckdb", "pydatalog"])
def test_back_ends_agree(log, engine):
    library = log(*["report! login report", "fetch", "mail", "fetch mail!"] * 2, engine=engine)
    assert observed(library) == NEED | CONFLICT


def test_runs_with_no_task_show_nothing(root):
    library = Library.open(root)
    for name in ("login", "report") * 3:
        library.record(name, ok=True)
    assert observed(library) == set()


def test_a_need_enters_the_bundle_at_once_and_fades(log):
    library = log("login report")
    assert bundle(library, "report") == ["report"]
    log("login report")
    assert bundle(library, "report") == ["report", "login"] and not library.search("report").bundle[1].certain
    log("report", "report")
    assert bundle(library, "report") == ["report"]


def test_needs_of_a_need_are_not_loaded_where_tasks_did_without(log):
    library = log(*["login report", "boot login", "boot login", "mail"] * 2)
    assert (bundle(library, "login"), bundle(library, "report")) == (["login", "boot"], ["report", "login"])


def test_a_conflict_keeps_a_match_out_of_the_bundle_but_no_stated_need(log):
    library = log("fetch", "mail", "fetch mail!", "fetch mail!")
    result = library.search("fetch mail")
    assert [(each.id, each.kind) for each in result.left_out] == [("mail", "conflict")] and result.conflicts
    for need in ("fetch", "mail"):
        library.edit_edge("add", "report", "depends_on", need, reason="it does")
    assert bundle(library, "report") == ["report", "fetch", "mail"]


def test_a_long_history_fades_as_fast_as_a_short_one(log):
    assert observed(log(*["login report"] * 100, *["report", "mail"] * 7)) == NEED
    assert observed(log("report")) == set()


def test_a_rolled_back_run_is_no_evidence(log):
    library = log("login report", "login report")
    assert observed(library) == NEED
    library.rollback(entry=4, reason="by mistake")
    assert observed(library) == set()


def test_why_gives_the_counts_and_the_entries(log):
    proof = log(*["report! login report"] * 3).why('observed_edge("report", "depends_on", "login", _, _)')
    text = "\n".join(line.plain for line in render.proof_lines(proof))
    assert "worked after login in 3 of 3 tasks, and failed without it in 3" in text and "log entry" in text


def test_it_gates_no_edit_and_a_stated_edge_settles_it(log):
    library = log("login report", "login report", "fetch", "mail", "fetch mail!", "fetch mail!")
    assert observed(library) == NEED | CONFLICT and not library.query("depends_on(A, B) or conflicts_with(A, B)")
    library.edit_edge("add", "login", "depends_on", "report", reason="the other way round")
    library.edit_edge("add", "fetch", "composes_with", "mail", reason="they are fine")
    assert observed(library) == set()


def test_a_plan_runs_a_need_first_and_says_why(log):
    plan = log("login report", "login report").plan(steps=["report"])
    assert plan.ok and [step.skill for step in plan.steps] == ["login", "report"]
    assert "report worked after login in 2 of 2 tasks" in plan.notes


def test_a_plan_adds_no_write_on_that_ground(log, root):
    (root / "login/contract.yaml").write_text("effect: destructive\n")
    assert [step.skill for step in log("login report", "login report").plan(steps=["report"]).steps] == ["report"]


def test_a_search_after_a_run_reads_no_more_of_a_longer_log(log):
    def work(tasks):
        library = log(*["boot report! login report", "boot fetch mail!", "fetch", "mail"] * tasks)
        library.search("report mail")
        library.record("report", ok=False, task="last", request="a report")
        library.search("report mail")
        return library.session.lookup.solver.watch.work

    short = work(30)
    assert 0 < work(90) < 1.02 * short


def test_suggest_lists_it_before_a_reading_and_apply_logs_it_alone(log, root, cli):
    with (root / "login/SKILL.md").open("a") as file:
        file.write("Requires the `report` skill.\n\nRequires the `boot` skill.\n")
    library = log(*["report! login report"] * 3, "fetch", "mail", "fetch mail!", "fetch mail!")
    found = [f"{each.source} {each.type} {each.target}" for each in library.suggest()]
    assert found[:3] == [*NEED, "fetch conflicts_with mail", "login depends_on boot"]
    assert "added 2 edges" in cli("suggest", "--apply", "-L", root).err
    assert [each.summary for each in library.log(limit=2)] == [f"add {each}" for each in found[:2]]
    assert observed(library) == set()
