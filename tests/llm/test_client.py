import json
import socket
import threading

import pytest

from skilllog.engine.llm import BadReply, Client, Endpoint, EndpointError
from skilllog.engine.llm.endpoint import is_openai

GOOD = {"n": 7}


def number(reply):
    if not isinstance(reply.get("n"), int):
        raise ValueError('"n" must be a number')
    return reply["n"]


def ask(client, data="some text"):
    return client.ask("Count.", data, number)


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
    stub.client().ask("Count.", "some text", dict)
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


def test_a_model_that_refuses_max_tokens_keeps_its_limit_and_its_format(stub):
    refusals = {
        "max_tokens": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
        "temperature": "Unsupported value: 'temperature' does not support 0 with this model.",
    }
    stub.answer = lambda request: next(((400, refusals[name]) for name in refusals if name in request), GOOD)
    client = stub.client(max_tokens=99)
    assert [ask(client, "one"), ask(client, "two")] == [7, 7] and len(stub.requests) == 4
    assert stub.requests[-1]["max_completion_tokens"] == 99 and "response_format" in stub.requests[-1]


def test_a_server_that_refuses_both_limits_is_sent_neither(stub):
    stub.answer = lambda request: (400, "max_tokens, max_completion_tokens") if "tokens" in str(set(request)) else GOOD
    assert ask(stub.client()) == 7 and len(stub.requests) == 3


def finished(reason, **message):
    return 200, json.dumps({"choices": [{"finish_reason": reason, "message": {"content": '{"n": 1}', **message}}]})


def test_a_reply_that_was_cut_off_is_neither_used_nor_cached(stub):
    stub.script = [*[finished("length")] * 4, finished("stop", content='{"n": 7}', refusal=None)]
    with pytest.raises(BadReply, match="cut off"):
        ask(stub.client())
    assert ask(stub.client()) == 7


@pytest.mark.parametrize("reply", [finished("content_filter"), finished("stop", refusal="I cannot help.")])
def test_a_reply_that_was_withheld_fails_at_once(stub, reply):
    stub.script = [reply]
    with pytest.raises(BadReply, match="withheld"):
        ask(stub.client())


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\nX-Wait: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_server_that_trickles_meets_the_deadline_and_is_hung_up_on(stub, start):
    ended = threading.Event()

    def trickle(handler):
        try:
            handler.wfile.write(start)
            while not stub.closing.wait(0.05):
                handler.wfile.write(b" ")
        finally:
            ended.set()

    stub.script = [GOOD, trickle]
    ask(stub.client(), "loads the client's modules")
    with pytest.raises(EndpointError, match="did not finish its answer within 2 seconds"):
        ask(stub.client(deadline=2))
    assert ended.wait(30) and len(stub.requests) == 2


@pytest.mark.parametrize(
    "refusal",
    [
        (400, '{"error": {"type": "exceed_context_size_error"}}'),
        (400, "prompt is too long: 214850 tokens > 200000 maximum"),
        (400, "Prompt too long"),
        (400, "The input token count (1196265) exceeds the maximum number of tokens allowed"),
        (413, "<html>"),
        (429, "Request too large for this model on tokens per min"),
        (500, "the request exceeds the available context size"),
    ],
)
def test_a_question_that_is_too_long_fails_alone(stub, refusal):
    stub.script = [refusal, GOOD]
    client = stub.client(retries=0)
    with pytest.raises(BadReply, match="refused the request"):
        ask(client, "long")
    assert ask(client, "short") == 7


def test_the_key_is_sent_but_never_shown(stub):
    stub.script = [(401, "made-up-key is wrong")]
    with pytest.raises(EndpointError, match=r"\*\*\* is wrong"):
        ask(stub.client(key="made-up-key"))
    assert stub.headers["Authorization"] == "Bearer made-up-key"
    assert "made-up-key" not in repr(Endpoint(stub.url, "stub", "made-up-key"))


@pytest.fixture
def openai_settings(monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "WEBHOOK_SECRET"):
        monkeypatch.setenv(f"OPENAI_{name}", "elsewhere")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Key: elsewhere\nauthorization: elsewhere\nUser-Agent: elsewhere")
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)


@pytest.mark.usefixtures("openai_settings")
@pytest.mark.parametrize("key", [None, "own"])
@pytest.mark.parametrize("base", ["", "another port", "http://[x"])
def test_settings_meant_for_another_service_are_not_sent(stub, monkeypatch, key, base):
    with socket.create_server(("127.0.0.1", 0)) as other:
        monkeypatch.setenv(
            "OPENAI_BASE_URL", base.replace("another port", f"http://127.0.0.1:{other.getsockname()[1]}")
        )
        stub.script = [GOOD]
        ask(stub.client(key=key))
    assert "elsewhere" not in str(stub.headers) and stub.headers["Authorization"] == f"Bearer {key or 'none'}"


@pytest.mark.usefixtures("openai_settings")
def test_headers_reach_the_server_that_they_were_set_for(stub, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", stub.url)
    stub.script = [GOOD]
    ask(stub.client(key="own"))
    assert (stub.headers["X-Key"], stub.headers.get_all("Authorization")) == ("elsewhere", ["Bearer own"])


def test_only_openai_s_own_hosts_count_as_openai():
    own = ["https://api.openai.com/v1", "https://EU.api.openai.com"]
    others = ["http://api.openai.com/v1", "https://api.openai.com.example", "https://api.openai.com@example.com"]
    assert list(filter(is_openai, own + others)) == own


def test_a_redirect_is_followed_only_on_the_same_server(stub):
    def to(location):
        return lambda handler: handler.wfile.write(f"HTTP/1.0 307 Moved\r\nLocation: {location}\r\n\r\n".encode())

    stub.script = [to("/v2/chat/completions"), GOOD, to(stub.url.replace("127.0.0.1", "localhost"))]
    assert ask(stub.client()) == 7
    with pytest.raises(EndpointError, match="redirects to another server"):
        ask(stub.client(), "more")
    assert len(stub.requests) == 3


@pytest.mark.parametrize(
    "wrong",
    [
        {"url": "localhost:80"},
        {"url": "http://[x"},
        {"url": "http://x:y"},
        {"model": " "},
        {"key": "a\n"},
        {"timeout": 0},
        {"deadline": 0},
    ],
)
def test_an_unusable_endpoint_is_refused_before_any_request(wrong):
    with pytest.raises(EndpointError):
        Endpoint(**{"url": "http://localhost/v1", "model": "stub"} | wrong)
