import pytest

SKILL = {"s/SKILL.md": "---\nname: s\n---\n"}


@pytest.fixture
def load(read):
    def load(text, name="contract.yaml"):
        reading = read(SKILL | {f"s/{name}": text})
        return reading.skills[0].contract, reading.problems

    return load


def test_every_key(load):
    contract, problems = load(
        "goal: wash up\n"
        "inputs: {Page: HTML/Bytes, hint: text}\n"
        "outputs: {}\n"
        "params: [object]\n"
        "requires: ['holding({object})']\n"
        "adds: clean({object})\n"
        "removes: []\n"
        "operation: [[Clean, '{object}']]\n"
        "validators:\n"
        "failure-modes:\n  - no water\n"
    )
    assert not problems
    assert (contract.file, contract.goal, contract.key_lines["outputs"]) == ("s/contract.yaml", "wash up", 3)
    assert contract.inputs == (("Page", "html", "bytes", 2), ("hint", "text", "*", 2))
    assert (contract.outputs, contract.removes, contract.validators) == ((), (), None)
    assert contract.params == (("object", 4),)
    assert (contract.requires, contract.adds) == ((("holding({object})", 5),), (("clean({object})", 6),))
    assert contract.operation == ((("Clean", "{object}"), 8),)
    assert contract.failure_modes == (("no water", 11),)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("input: {a: text}", "did you mean `inputs`"),
        ("inputs: [text]", "must map each slot"),
        ("inputs: {a: text, b}", "empty"),
        ("inputs: {a: /csv}", "`/csv`"),
        ("inputs: {a: text", "not valid YAML"),
        ("requires: [on(a, b)]", "unbalanced"),
        ("operation: [Open, door]", "list of steps"),
        ("validators: [{a: b}]", "needs quotes"),
        ("inputs: " + "[" * 1000, "nesting limit"),
        ("outputs: {rows: older}", "twice"),
    ],
)
def test_an_unsound_key_costs_no_other(load, line, cause):
    contract, [problem] = load(f"goal: wash\n{line}\noutputs: {{rows: table}}\n")
    assert (contract.goal, contract.outputs) == ("wash", (("rows", "table", "*", 3),))
    assert (contract.inputs, contract.requires, contract.operation, contract.validators) == (None,) * 4
    assert (problem.kind, problem.file, problem.skill) == ("invalid_contract", "s/contract.yaml", "s")
    assert cause in problem.message


def test_an_empty_file_says_nothing(load):
    contract, problems = load("# later\n")
    assert (contract.inputs, problems) == (None, ())


def test_a_list_is_no_contract(load):
    contract, [problem] = load("- goal\n")
    assert (contract, problem.kind) == (None, "invalid_contract")


@pytest.mark.parametrize("name", ["contract.yml", "Contract.YAML"])
def test_another_spelling_is_read_and_reported(load, name):
    contract, [problem] = load("goal: wash\n", name)
    assert (contract.goal, problem.kind, problem.file) == ("wash", "invalid_contract", f"s/{name}")


def test_a_second_contract_is_reported(read):
    reading = read(SKILL | {"s/contract.yaml": "goal: a", "s/contract.yml": "goal: b"})
    assert reading.skills[0].contract.goal == "a"
    assert [problem.file for problem in reading.problems] == ["s/contract.yml"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("```yaml\n", "\n```\n"),
        ("```\n", "\n```"),
        ("~~~yml\r\n", "\r\n~~~\r\n"),
        ("Here it is:\n\n````yaml\n", "\n````\n\nThat is all.\n"),
        ("---\n", "\n---\nSome notes.\n"),
    ],
)
@pytest.mark.parametrize("last", ["validators: [it has rows]", "validators:\n  - it has rows", "adds: clean"])
def test_a_fenced_contract_keeps_its_last_key(load, before, after, last):
    def said(contract):
        return contract.goal, [each.text for each in (*(contract.validators or ()), *(contract.adds or ()))]

    plain, _ = load(f"goal: wash up\n{last}\n")
    fenced, problems = load(f"{before}goal: wash up\n{last}{after}")
    assert said(fenced) == said(plain) and said(plain)[1] and problems
