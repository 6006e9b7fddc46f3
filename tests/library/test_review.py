import json
import subprocess

import pytest

from skilllog import BadInput, Library
from skilllog.engine.references import reader

SURVEY = "Walk each slope and note the cracked tiles.\n\nSave the findings to `site/roof-survey.md`."
PRICE = "Read `site/roof-survey.md`. Stop if it is missing.\n\nSave the total to `office/estimate.json`."
QUOTE = "Read `office/estimate.json` first.\n\nWrite the letter to `office/[customer]/letter.md`."


@pytest.fixture
def write(tmp_path):
    def write(**bodies):
        for name, body in bodies.items():
            folder = tmp_path / "library" / name.replace("_", "-")
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "SKILL.md").write_text(f"---\nname: {folder.name}\ndescription: Does {name}.\n---\n{body}\n")
        return tmp_path / "library"

    return write


@pytest.fixture
def roofs(write):
    return write(survey_roof=SURVEY, make_estimate=PRICE, send_letter=QUOTE)


def rows(root, query, **options):
    return {tuple(row.values()) for row in Library.open(root, **options).query(query)}


def question(root, source, target):
    (found,) = (each for each in Library.open(root).review(all=True) if (each.source, each.target) == (source, target))
    return found


def answer(root, source, target, choice):
    assert Library.open(root).save_answers({question(root, source, target).id: choice}) == 1


def test_a_skill_with_no_contract_takes_and_gives_the_files_of_its_text(roofs):
    assert rows(roofs, 'file_use("make-estimate", Use, Path, _, Line)') == {
        ("reads", "site/roof-survey.md", 5),
        ("writes", "office/estimate.json", 7),
    }
    assert ("send-letter", "office/*/letter", "md") in rows(roofs, "produces(S, Type, Format)")
    chain = {("survey-roof", "make-estimate"), ("make-estimate", "send-letter")}
    assert rows(roofs, "dep(A, B)") == rows(roofs, "comp(A, B)") == chain
    assert rows(roofs, "dep(A, B)", engine="duckdb") == chain
    assert rows(roofs, "dep(A, B)", params={"read_contracts": 0}) == set()


def test_another_extension_is_dep_without_comp(write):
    root = write(survey_roof=SURVEY, make_estimate=PRICE.replace("survey.md", "survey.json"))
    assert (rows(root, "dep(A, B)"), rows(root, "comp(A, B)")) == ({("survey-roof", "make-estimate")}, set())


def test_a_name_that_many_write_ties_nothing(write):
    writers = {f"audit_{n}": "Save the findings to `report.md`. Write the summary to `README.md`." for n in range(3)}
    root = write(reader="Read `report.md` first.\n\nRead `README.md` first.", **writers)
    assert len(rows(root, "file_use(S, Use, Path, _, _)")) == 8
    assert rows(root, "dep(A, B)") == set()


def test_a_bundled_file_is_no_input_and_a_bundled_step_is_read(write):
    root = write(survey_roof="Read `notes.md` first.")
    (root / "survey-roof/notes.md").write_text("Save the findings to `site/sample.md`.")
    (root / "survey-roof/steps").mkdir()
    (root / "survey-roof/steps/one.md").write_text("Save the findings to `site/roof-survey.md`.")
    assert rows(root, "file_use(_, Use, Path, File, _)") == {
        ("writes", "site/roof-survey.md", "survey-roof/steps/one.md")
    }


def test_a_contract_overrules_the_reading_key_by_key(roofs):
    (roofs / "make-estimate/contract.yaml").write_text("outputs:\n  bill: office/Bill-[month].csv\n")
    assert rows(roofs, 'produces("make-estimate", Type, Format)') == {("office/Bill-*", "csv")}
    assert rows(roofs, 'requires("make-estimate", Type, Format)') == {("site/roof-survey", "md")}


def test_a_plan_for_a_path_starts_with_what_the_project_lacks(roofs, tmp_path):
    def planned(**more):
        return [step.skill for step in Library.open(roofs).plan(goal="office/acme/letter.md", **more).steps]

    assert planned() == ["survey-roof", "make-estimate", "send-letter"]
    (tmp_path / "job/site").mkdir(parents=True)
    (tmp_path / "job/site/roof-survey.md").touch()
    assert planned(project=tmp_path / "job") == ["make-estimate", "send-letter"]


@pytest.mark.parametrize(
    ("file", "is_at_hand"),
    [
        ("jobs/acme/site/roof-survey.md", True),
        (".work/site/roof-survey.md", True),
        ("roof-survey.md", False),
        ("campsite/roof-survey.md", False),
        ("templates/site/roof-survey.md", False),
        ("node_modules/a/site/roof-survey.md", False),
        ("skills/survey/site/roof-survey.md", False),
    ],
)
def test_a_projects_own_file_is_at_hand_at_any_depth(roofs, tmp_path, file, is_at_hand):
    for each in (file, "skills/survey/SKILL.md"):
        (tmp_path / "job" / each).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "job" / each).touch()
    plan = Library.open(roofs).plan(goal="office/estimate.json", project=tmp_path / "job")
    assert [step.skill for step in plan.steps] == ["survey-roof", "make-estimate"][is_at_hand:]


def test_skills_that_make_one_file_are_alt_and_with_the_same_inputs_red(write):
    root = write(survey_roof=SURVEY, make_estimate=PRICE, quick_estimate=f"{PRICE}\n\nRound up.", send_letter=QUOTE)
    both_ways = {("make-estimate", "quick-estimate"), ("quick-estimate", "make-estimate")}
    assert rows(root, "alt(A, B)") == rows(root, "red(A, B)") == both_ways
    assert rows(root, "alt(A, B) or red(A, B)", params={"read_contracts": 0}) == set()


def test_show_impact_and_export_mark_what_is_read(roofs, cli):
    assert "Read from prose\n  reads site/roof-survey.md" in cli("show", "make-estimate", "-L", roofs).out
    assert "takes site/roof-survey (read from prose)" in cli("impact", "survey-roof", "-L", roofs).out
    assert "takes_from, read from prose" in Library.open(roofs).export("mermaid")


def test_why_ends_at_the_sentence_with_the_words_that_weighed(roofs, cli):
    proof = cli("why", 'file_use("survey-roof", "writes", _, _, _)', "-L", roofs).out
    assert "Save the findings to `site/roof-survey.md`." in proof
    assert "'save' before it" in proof


def test_no_bundled_error_rests_on_a_reading(roofs):
    program = Library.open(roofs).session.program
    read = program.downstream(program.bundled(name).id for name in ("edge_reading", "file_reading"))
    resting = [each for each in program.invariants if each.relation.id in read]
    assert resting
    assert all(each.severity != "error" for each in resting)


def test_maintenance_does_not_act_on_a_reading(write):
    root = write(survey_roof=SURVEY, make_estimate=PRICE.replace("survey.md", "survey.json"), md_to_json="Converts.")
    assert rows(root, "dep(A, B)")
    assert rows(root, "add_adapter(Type, Have, Want, S)") == set()
    assert not Library.open(root).session.rows("wants_adapter", None, None, None, None)


@pytest.mark.parametrize(
    "read", ["site/roof-faults.md", "site/roof-survey.json", "visits/roof-survey.md", "site/roof-survey.md"]
)
def test_a_path_that_its_named_producer_spells_otherwise_is_found(write, read):
    root = write(survey_roof=SURVEY, make_estimate=f"Read `{read}`, which the `survey-roof` skill writes.")
    found = [each.message for each in Library.open(root).check().findings if each.rule == "mismatched_handoff"]
    expected = f"make-estimate reads `{read}`, but survey-roof writes `site/roof-survey.md`"
    assert found == ([] if read == "site/roof-survey.md" else [expected])


@pytest.mark.parametrize(
    ("read", "is_noted"),
    [
        ("site/visits/roof-survey.md", True),
        ("site/roof_surveys.md", True),
        ("site/roof-survey.json", True),
        ("site/roof-faults.md", False),
        ("office/roof-survey.md", False),
        ("roof-survey.md", False),
    ],
)
def test_a_path_that_a_near_producer_spells_otherwise_is_a_note(write, read, is_noted):
    def found():
        return [(each.severity, each.message) for each in Library.open(root).check().findings if "handoff" in each.rule]

    root = write(survey_roof=SURVEY, make_estimate=f"Read `{read}` first.")
    assert (
        found() == [("note", f"make-estimate reads `{read}`, and survey-roof writes `site/roof-survey.md`")] * is_noted
    )
    write(walk_roof=f"Save the findings to `{read}`.")
    assert found() == []


def test_a_change_that_moves_an_output_is_found(roofs, write, cli):
    for words in ("init -q", "add -A", "-c user.name=a -c user.email=a@example.org commit -qm first"):
        subprocess.run(["git", *words.split()], cwd=roofs, check=True)
    write(survey_roof=SURVEY.replace("site/", "visits/"))
    told = cli("check", "--notes", "--since", "HEAD", "-L", roofs).out
    assert "make-estimate still reads `site/roof-survey.md`, but survey-roof now writes `visits/roof-survey.md`" in told
    write(make_estimate=PRICE.replace("site/", "visits/"))
    assert "still reads" not in cli("check", "--notes", "--since", "HEAD", "-L", roofs).out


def test_a_question_has_its_sentences_and_an_answer_overrules_the_reading(write):
    root = write(frame_print="Measure.\n\n## Related skills\n\n- `cut-mount`: cuts card", cut_mount="")
    asked = question(root, "frame-print", "cut-mount")
    assert (asked.kind, asked.reading) == ("edge", "composes_with")
    assert [(each.line, each.text, each.under) for each in asked.evidence] == [
        (9, "`cut-mount`: cuts card", "related skills")
    ]
    answer(root, "frame-print", "cut-mount", "depends_on")
    assert rows(root, "prose_edge(A, T, B)") == {("frame-print", "depends_on", "cut-mount")}
    answer(root, "frame-print", "cut-mount", "none")
    assert rows(root, "prose_edge(A, T, B)") == set()
    assert len((root / "skilllog-answers.tsv").read_text().splitlines()) == 2


def test_an_answer_survives_moved_lines_and_renames_and_lapses_with_its_sentence(write):
    root = write(frame_print="See the `cut-mount` skill for card.", cut_mount="")
    answer(root, "frame-print", "cut-mount", "depends_on")
    write(frame_print="# Frames\n\nMeasure first.\n\nSee the `cut-mount`\nskill for card.")
    Library.open(root).rename("cut-mount", "trim-card", write=True)
    Library.open(root).rename("frame-print", "hang-print", write=True)
    assert rows(root, "prose_edge(A, T, B)") == {("hang-print", "depends_on", "trim-card")}
    write(hang_print="See the `trim-card` skill for paper.")
    assert question(root, "hang-print", "trim-card").confidence < 1


def test_an_answer_settles_a_reference(write):
    def severities():
        return [each.severity for each in Library.open(root).check().findings if "`references/card.md`" in each.message]

    root = write(frame_print="Keep `references/card.md` in mind.")
    assert severities() == ["note"]
    (asked,) = (each for each in Library.open(root).review() if each.kind == "reference")
    Library.open(root).save_answers({asked.id: "missing"})
    assert severities() == ["warning"]
    Library.open(root).save_answers({asked.id: "external"})
    assert severities() == []


@pytest.mark.parametrize("form", ["{}\n{}\n", "\ufeff{}\r\n\r\n{}", "[{},\n {}]"])
def test_a_file_of_answers_is_saved_as_people_write_it(roofs, cli, tmp_path, form):
    ids = [question(roofs, skill, "site/roof-survey.md").id for skill in ("make-estimate", "survey-roof")]
    given = tmp_path / "answers.jsonl"
    given.write_bytes(form.format(*(json.dumps({"id": each, "answer": "Neither"}) for each in ids)).encode())
    assert json.loads(cli("review", "--answers", given, "-L", roofs, "--format", "json").out) == {"saved": 2}
    assert rows(roofs, 'file_use(S, _, "site/roof-survey.md", _, _)') == set()


def test_a_bad_answer_names_its_line_and_loses_nothing(roofs, cli, tmp_path):
    answer(roofs, "survey-roof", "site/roof-survey.md", "writes")
    before, id_ = (
        (roofs / "skilllog-answers.tsv").read_text(),
        question(roofs, "send-letter", "office/estimate.json").id,
    )
    lines = [{"id": id_, "answer": "reads"}, {"id": id_, "answer": "eats"}, {"id": "0", "answer": "reads"}]
    (given := tmp_path / "answers.jsonl").write_text("\n".join([*map(json.dumps, lines), "{"]))
    told = cli("review", "--answers", given, "-L", roofs).err
    assert [f"answers.jsonl:{number}:" in told for number in (1, 2, 3, 4)] == [False, True, True, True]
    assert (roofs / "skilllog-answers.tsv").read_text() == before


def test_a_faulty_saved_line_is_reported_and_never_written_over(roofs):
    answer(roofs, "survey-roof", "site/roof-survey.md", "neither")
    with (roofs / "skilllog-answers.tsv").open("a") as file:
        file.write("<<<<<<< HEAD\n")
    assert [(each.rule, each.line) for each in Library.open(roofs).check().findings if "tsv" in each.path] == [
        ("invalid_answer", 3)
    ]
    assert rows(roofs, 'file_use("survey-roof", Use, _, _, _)') == set()
    with pytest.raises(BadInput, match=r"skilllog-answers\.tsv:3"):
        answer(roofs, "send-letter", "office/estimate.json", "reads")


def test_two_open_libraries_keep_each_others_answers(roofs):
    first, second = Library.open(roofs), Library.open(roofs)
    asked = [library.review(all=True) for library in (first, second)]
    first.save_answers({asked[0][0].id: "both"})
    second.save_answers({asked[1][1].id: "both"})
    assert [each.confidence for each in Library.open(roofs).review(all=True) if each.reading == "both"] == [1, 1]


def test_a_logged_answer_counts_at_once_and_is_written_on_request(roofs, cli):
    library = Library.open(roofs)
    library.log_answers({question(roofs, "survey-roof", "site/roof-survey.md").id: "neither"}, task="sweep")
    assert library.count('file_use("survey-roof", _, _, _, _)') == 0
    assert not (roofs / "skilllog-answers.tsv").exists()
    assert "saved 1 answer" in cli("review", "--write", "-L", roofs).out
    assert "\tsurvey-roof\tsite/roof-survey.md\t" in (roofs / "skilllog-answers.tsv").read_text()


def test_a_logged_answer_can_be_rolled_back(roofs):
    library = Library.open(roofs)
    library.log_answers({question(roofs, "survey-roof", "site/roof-survey.md").id: "neither"})
    library.rollback(entry=1, reason="misjudged")
    assert library.count('file_use("survey-roof", "writes", _, _, _)') == 1


def test_adopt_writes_what_is_confirmed_or_named(roofs):
    assert not Library.open(roofs).adopt(write=True).files
    answer(roofs, "make-estimate", "office/estimate.json", "writes")
    Library.open(roofs).adopt(write=True)
    assert (roofs / "make-estimate/contract.yaml").read_text() == "outputs:\n  estimate: office/estimate.json\n"
    Library.open(roofs).adopt(files=["make-estimate site/roof-survey.md"], write=True)
    assert rows(roofs, "requires_slot(S, _, Type, Format)") == {("make-estimate", "site/roof-survey", "md")}
    steps = Library.open(roofs).plan(goal="office/acme/letter.md").steps
    assert [step.skill for step in steps] == ["survey-roof", "make-estimate", "send-letter"]


def test_a_check_reads_no_file_that_no_finding_needs(roofs, monkeypatch):
    read, real = [], reader._read
    monkeypatch.setattr(reader, "_read", lambda subject: (read.append(subject), real(subject))[1])
    library = Library.open(roofs)
    library.check()
    assert not read
    assert library.count("file_use(S, Use, Path, _, _)") == len(read) == 5


def test_a_file_that_the_producers_script_names_is_no_mismatch(write):
    root = write(survey_roof=SURVEY, make_estimate="Read `site/roof-faults.md`, which the `survey-roof` skill writes.")
    (root / "survey-roof/walk.py").write_text('open("site/roof-faults.md", "w")\n')
    assert "mismatched_handoff" not in [each.rule for each in Library.open(root).check().findings]


@pytest.mark.parametrize(("count", "severity"), [(1, "warning"), (3, "note")])
def test_many_links_beside_a_skill_are_the_users_files(write, count, severity):
    root = write(survey_roof=" ".join(f"[part {n}](./part-{n}.md)" for n in range(count)))
    assert {each.severity for each in Library.open(root).check().findings if "part-" in each.message} == {severity}


def test_another_word_in_a_placeholder_is_no_mismatch(write):
    reader_text = "Read `site/<roof>.md`, which the `survey-roof` skill writes."
    root = write(survey_roof="Save the findings to `site/<slug>.md`.", make_estimate=reader_text)
    assert "mismatched_handoff" not in [each.rule for each in Library.open(root).check().findings]


def test_words_that_go_from_one_file_to_another_find_their_goal(roofs):
    plan = Library.open(roofs).plan("turn my roof survey into letters")
    assert [step.skill for step in plan.steps] == ["make-estimate", "send-letter"]


def steps(root, goal):
    return [step.skill for step in Library.open(root).plan(goal=[goal]).steps]


@pytest.mark.parametrize(
    ("sentence", "is_needed"),
    [
        ("If `site/roof-survey.md` doesn't exist, suggest `/survey-roof` first.", True),
        ("If `site/roof-survey.md` exists, read what `/survey-roof` found.", False),
        ("If `site/roof-survey.md` does not exist, go on without it.", False),
    ],
)
def test_a_file_is_needed_where_its_absence_sends_the_user_to_its_maker(write, sentence, is_needed):
    root = write(survey_roof=SURVEY, make_estimate=f"{sentence}\n\nSave the total to `office/estimate.json`.")
    answer(root, "make-estimate", "site/roof-survey.md", "reads")
    assert steps(root, "office/estimate.json") == ["survey-roof"] * is_needed + ["make-estimate"]


def test_each_format_of_a_file_can_be_a_goal(write):
    root = write(
        survey_roof=f"{SURVEY}\n\nSave the numbers to `site/roof-survey.json`.",
        print_pages="Read `site/roof-survey.md` first.\n\nSave the pages to `site/roof-survey.pdf`.",
    )
    assert steps(root, "site/roof-survey.md") == steps(root, "site/roof-survey.json") == ["survey-roof"]
    assert steps(root, "site/roof-survey.pdf") == ["survey-roof", "print-pages"]


def test_a_bare_name_is_not_taken_for_a_path_of_another_format(write):
    root = write(build_page="Write the page to `out/index.html`.", list_jobs="Write the list to `index.json`.")
    assert rows(root, 'produces("list-jobs", Type, Format)') == {("index", "json")}


def test_a_files_namesake_is_its_maker(write):
    root = write(copy_jobs="Write the list to `office/JOBS.md`.", jobs="Write the list to `office/JOBS.md`.")
    assert steps(root, "office/JOBS.md") == ["jobs"]


def test_a_bare_name_that_many_write_is_a_goal_of_the_skill_named_for_it(write):
    root = write(**dict.fromkeys(("make_estimate", "survey_roof", "send_letter"), "Save it to `$JOB/estimate.md`."))
    assert steps(root, "estimate.md") == ["make-estimate"]
    assert rows(root, "guessed_step(S)") == {("make-estimate",)}


def test_a_pattern_covers_only_the_files_of_its_format(write):
    survey = "Save the findings to `site/roof-NNN.md`.\n\nSave the numbers to `site/raw-NNN.json`."
    root = write(survey_roof=survey, make_estimate=PRICE.replace("roof-survey", "*"))
    answer(root, "make-estimate", "site/*.md", "reads")
    assert steps(root, "office/estimate.json") == ["survey-roof", "make-estimate"]
