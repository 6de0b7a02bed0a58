import json
import socket
from dataclasses import replace

import pytest

from subconscious.models.endpoint import Endpoint, is_loopback
from subconscious.models.language import Answer, ModelError, Question
from subconscious.models.timeouts import started
from tests.support.servers.openai_server import OpenAIServer, Reply

QUESTION = Question(instructions="Be brief.", examples=(("Is it red?", "yes"),), text="private words")
CHOICE = replace(QUESTION, choices=("yes", "no"))
SCHEMA = replace(QUESTION, schema={"type": "object", "properties": {"n": {"type": "integer"}}})


@pytest.fixture
def server():
    with OpenAIServer() as server:
        yield server


def ask(server, question, reply):
    server.replies.append(reply)
    return Endpoint(server.url, "small", "made-up-key").ask(question)


@pytest.mark.parametrize("url", ["http://LOCALHOST:1/v1", "http://127.0.0.2", "https://[::1]:8/", " http://127.0.0.1"])
def test_loopback_hosts(url):
    assert is_loopback(url) and not Endpoint(url, "small", None).remote


@pytest.mark.parametrize(
    "url",
    [
        "http://localhost.example.com",
        "http://127.0.0.1.example.com",
        "http://127.0.0.1@example.com",
        "http://example.com/#@localhost",
        "http://192.0.2.1",
        "http://0.0.0.0",
        "http://[::1",
        "",
    ],
)
def test_other_hosts(url):
    assert not is_loopback(url)


def test_remote_models():
    assert Endpoint("https://example.com/v1", "large", "key").remote
    assert Endpoint("http://localhost:11434", "gpt-oss:120b-cloud", None).remote


@pytest.mark.parametrize(
    ("url", "key", "words"),
    [
        ("http://example.com/v1", "key", "https"),
        ("localhost:11434", None, "must look like"),
        ("https://me:secret@example.com", None, "password"),
        ("https://example.com", "two\nlines", "characters"),
    ],
)
def test_bad_settings_are_refused(url, key, words):
    with pytest.raises(ModelError, match=words):
        Endpoint(url, "small", key)


@pytest.mark.parametrize("path", ["", "/", "/v1/", "/v1/chat/completions"])
def test_any_spelling_of_the_address(server, path):
    Endpoint(server.url.removesuffix("/v1") + path, "small", None).ask(QUESTION)
    assert server.requests[0].path == "/v1/chat/completions"


def test_one_line(server):
    assert ask(server, QUESTION, "<think>\nhm</think>\nA title \nMore") == Answer("A title", 12, 5)
    (request,) = server.requests
    assert request.headers["Authorization"] == "Bearer made-up-key"
    assert [turn["role"] for turn in request.body["messages"]] == ["system", "user", "assistant", "user"]


def test_constrained_answers(server):
    assert ask(server, CHOICE, '{"answer": "no"}').text == "no"
    assert ask(server, SCHEMA, '{"n": 1}').text == '{"n": 1}'
    assert server.requests[1].body["response_format"]["json_schema"]["schema"] == SCHEMA.schema
    assert ask(server, SCHEMA, Reply('{"n', finish_reason="length")).cut_off


@pytest.mark.parametrize(
    ("question", "reply", "words"),
    [
        (CHOICE, '{"answer": "maybe"}', "not in the form"),
        (SCHEMA, '{"n": "one"}', "not in the form"),
        (SCHEMA, "Sure!", "not in the form"),
        (QUESTION, Reply(None), "empty"),
        (QUESTION, Reply(body=b"<html>"), "OpenAI-compatible"),
        (QUESTION, Reply(body=b'{"choices": []}'), "OpenAI-compatible"),
        (QUESTION, Reply(status=401, body=b"made-up-key private words"), "API key"),
        (QUESTION, Reply("cut", headers={"Content-Length": "9999"}), "broke off"),
        (replace(QUESTION, timeout_seconds=0.2), Reply(stall=True), "no answer within"),
    ],
)
def test_failures_are_named_without_the_text(server, question, reply, words):
    with pytest.raises(ModelError, match=words) as failure:
        ask(server, question, reply)
    assert "private" not in str(failure.value) and "made-up" not in str(failure.value)


def test_neither_a_redirect_nor_a_proxy_gets_the_question(server, monkeypatch):
    with OpenAIServer() as elsewhere:
        monkeypatch.setenv("http_proxy", elsewhere.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        with pytest.raises(ModelError, match="redirected"):
            ask(server, QUESTION, Reply(status=307, headers={"Location": elsewhere.url}))
    assert not elsewhere.requests


def refusal(field, message):
    error = {"message": message, "type": "invalid_request_error", "param": field, "code": "unsupported_parameter"}
    return Reply(status=400, body=json.dumps({"error": error}).encode())


def test_a_thinking_model_on_ollama(server):
    server.respond = lambda body: "A title" if body.get("reasoning_effort") == "none" else Reply("", "length")
    assert Endpoint(server.url, "qwen3", None).ask(QUESTION).text == "A title"


def test_a_server_that_refuses_without_naming_the_field(server):
    server.respond = lambda body: refusal(None, "invalid value: none") if "reasoning_effort" in body else "A title"
    assert Endpoint(server.url, "small", None).ask(QUESTION).text == "A title"


def test_a_reasoning_model_on_openai(server):
    def respond(body):
        if "max_tokens" in body:
            return refusal("max_tokens", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        for field in ("temperature", "reasoning_effort", "logprobs", "top_logprobs"):
            if field in body:
                return refusal(field, f"Unsupported value: '{field}' is not supported with this model.")
        # Its reasoning counts against the limit.
        return '{"answer": "no"}' if body["max_completion_tokens"] > 1000 else Reply("", "length")

    server.respond, endpoint = respond, Endpoint(server.url, "o3", None)
    answer = endpoint.ask(CHOICE)
    assert (answer.text, answer.confidence, len(server.requests)) == ("no", None, 5)
    endpoint.ask(CHOICE)
    assert len(server.requests) == 6


def test_a_refusal_that_no_change_mends_is_named(server):
    server.respond = lambda body: refusal("messages", "private words: too long for max_tokens")
    with pytest.raises(ModelError, match="HTTP 400") as failure:
        Endpoint(server.url, "small", None).ask(QUESTION)
    assert len(server.requests) == 3 and "private" not in str(failure.value)


@pytest.mark.parametrize(
    ("odds", "confidence"),
    [
        ({"no": 0.6, "yes": 0.2, "maybe": 0.1}, 0.75),
        ({' "no': 0.3, "no": 0.3, "y": 0.2}, 0.75),
        ({"no": 0.99, "maybe": 0.01}, 0.99),
        ({"no": 1}, None),
        ({"other": 0.5, "words": 0.5}, None),
    ],
)
def test_confidence_is_read_where_the_choice_begins(server, odds, confidence):
    reply = Reply('{"answer": "no"}', odds=[{'{"': 1}, {"answer": 1}, {'": "': 1}, odds, {'"}': 1}])
    assert ask(server, CHOICE, reply).confidence == pytest.approx(confidence)


def test_a_socks_proxy_is_used(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        proxy.settimeout(30)
        monkeypatch.setenv("https_proxy", f"socks5://127.0.0.1:{proxy.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        asking = started(lambda: Endpoint("https://models.invalid/v1", "large", None).ask(QUESTION))
        with proxy.accept()[0] as client:
            assert client.recv(3) == b"\x05\x01\x00"
            client.sendall(b"\x05\x00")
            assert b"models.invalid" in client.recv(99)
            # The host is unreachable.
            client.sendall(b"\x05\x04\x00\x01" + bytes(6))
    with pytest.raises(ModelError, match="could not be reached"):
        asking.result()
