import socket

import pytest

from skilllog.engine.llm import BadReply, Client, Endpoint, EndpointError

GOOD = {"n": 7}


def number(reply):
    if not isinstance(reply.get("n"), int):
        raise ValueError('"n" must be a number')
    return reply["n"]


def ask(client, data="some text"):
    return client.ask("Count.", data, number, schema={"type": "object"})


@pytest.mark.parametrize(
    "reply", ['```json\n{"n": 7}\n```', 'Sure! {"n": 7} Enjoy.', '<think>{"n": 1}</think>{"n": 7}']
)
def test_json_is_found_among_other_text(stub, reply):
    stub.script = [reply]
    assert ask(stub.client()) == 7


@pytest.mark.parametrize("reply", ["", None, "seven", '{"n": 7', {"n": "7"}, '{"n":' * 100_000], ids=range(6))
def test_a_bad_reply_is_sent_back_for_correction(stub, reply):
    stub.script = [reply, GOOD]
    assert ask(stub.client()) == 7
    assert "cannot be used" in stub.requests[1]["messages"][-1]["content"]


def test_only_good_replies_are_cached(stub):
    stub.script = ["no", "no", {"n": "no"}, GOOD]
    with pytest.raises(BadReply, match='3 attempts: "n" must be a number'):
        ask(stub.client())
    assert [ask(stub.client()), ask(stub.client())] == [7, 7]
    assert len(stub.requests) == 4


def test_the_cache_tells_models_and_questions_apart(stub):
    stub.script = [{"n": 1}, {"n": 2}, {"n": 3}]
    assert [ask(stub.client()), ask(stub.client("other")), ask(stub.client(), "other \udc80")] == [1, 2, 3]


def test_a_cached_reply_is_validated_again(stub):
    stub.script = [{"n": "lax"}, GOOD]
    stub.client().ask("Count.", "some text", dict, schema={"type": "object"})
    assert ask(stub.client()) == 7


@pytest.mark.parametrize("trouble", [(429, "slow down"), (503, "loading"), ...])
def test_passing_trouble_is_waited_out(stub, trouble):
    stub.script, stub.answer = [trouble], lambda request: GOOD
    assert ask(stub.client(timeout=1)) == 7


@pytest.mark.parametrize(
    ("trouble", "message", "requests"),
    [
        ((429, "slow down"), "keeps limiting the rate", 2),
        ((500, "broken"), "status 500", 2),
        ((401, "wrong key"), "status 401", 1),
        ((400, "no such model"), "refused the request: no such model", 3),
        ((200, "<html>"), "usually ends in /v1", 1),
        ((200, '{"choices": []}'), "did not answer with a chat completion", 1),
    ],
)
def test_lasting_trouble_is_an_error(stub, trouble, message, requests):
    stub.answer = lambda request: trouble
    with pytest.raises(EndpointError, match=message):
        ask(stub.client(retries=1))
    assert len(stub.requests) == requests


def test_a_server_that_hangs_times_out(stub):
    stub.script = [...]
    with pytest.raises(EndpointError, match=r"did not answer within 0\.1 seconds"):
        ask(stub.client(timeout=0.1, retries=0))


def test_a_server_that_is_not_listening(stub):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        endpoint = Endpoint(f"http://127.0.0.1:{reserved.getsockname()[1]}/v1", "stub", timeout=5, retries=0)
        with pytest.raises(EndpointError, match=r"cannot be reached|did not answer"):
            ask(Client(endpoint))


def test_options_that_a_server_refuses_are_dropped_for_good(stub):
    stub.answer = lambda request: (400, "unknown field") if "response_format" in request else GOOD
    client = stub.client()
    assert [ask(client, "one"), ask(client, "two")] == [7, 7]
    assert ["response_format" in request for request in stub.requests] == [True, False, False]


def test_a_question_that_is_too_long_fails_alone(stub):
    stub.script = [(400, '{"error": {"type": "exceed_context_size_error"}}'), GOOD]
    client = stub.client()
    with pytest.raises(BadReply, match="context_size"):
        ask(client, "long")
    assert ask(client, "short") == 7


def test_the_key_is_sent_but_never_shown(stub):
    stub.script = [(401, "made-up-key is wrong")]
    with pytest.raises(EndpointError, match=r"\*\*\* is wrong"):
        ask(stub.client(key="made-up-key"))
    assert stub.headers["Authorization"] == "Bearer made-up-key"
    assert "made-up-key" not in repr(Endpoint(stub.url, "stub", "made-up-key"))


def test_settings_meant_for_another_service_are_not_sent(stub, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "elsewhere")
    stub.script = [GOOD]
    ask(stub.client())
    assert "elsewhere" not in str(stub.headers)


@pytest.mark.parametrize(
    "wrong",
    [
        {"url": "localhost:80"},
        {"url": "http://[x"},
        {"url": "http://x:y"},
        {"model": " "},
        {"key": "a\n"},
        {"timeout": 0},
    ],
)
def test_an_unusable_endpoint_is_refused_before_any_request(wrong):
    with pytest.raises(EndpointError):
        Endpoint(**{"url": "http://localhost/v1", "model": "stub"} | wrong)
