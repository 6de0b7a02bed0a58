"""Asks a language model on an OpenAI-compatible server. Core's inference gateway calls it."""

import json
import math
from dataclasses import replace
from typing import Any

import httpx

from subconscious.models.answers import checked
from subconscious.models.language import Answer, ModelError, Question
from subconscious.models.network import https_context, is_this_machine
from subconscious.models.timeouts import within

CONNECT_TIMEOUT_SECONDS = 10
MAX_REPLY_BYTES = 4 << 20
MAX_TOKEN_COUNT = 10**8
# The protocol has no way to count tokens. English takes about four bytes each, so this errs high.
BYTES_PER_TOKEN = 3
# Room for the JSON object in which a choice comes back.
CHOICE_WRAPPER_TOKENS = 24
# Ollama passes models with these endings on to its hosted service.
RELAYED_MODEL_ENDINGS = (":cloud", "-cloud")
# A model that can't be kept from reasoning spends tokens on that before it answers.
REASONING_TOKENS = 4096
ALTERNATIVE_TOKENS = 5
# Sent only while the server allows them. OpenAI's newer models want `max_completion_tokens` for `max_tokens`.
_OPTIONAL_FIELDS = ("reasoning_effort", "max_tokens", "temperature", "logprobs")
_REFUSING_STATUSES = (400, 403, 422)

_ADVICE = {
    400: "The prompt may be too long for it, or it may lack structured output.",
    401: "Check the API key.",
    403: "Check the API key.",
    404: "Check the address and the model's name.",
    429: "It is busy or over its quota. Try again later.",
}


class _FieldRefused(Exception):
    """The server's error names the optional field that is this exception's argument."""


def is_loopback(url: str) -> bool:
    try:
        # Use the same URL parser as the request, so the two cannot disagree about the host.
        return is_this_machine(httpx.URL(url.strip()).host)
    except (httpx.InvalidURL, ValueError):
        return False


class Endpoint:
    def __init__(self, url: str, model: str, api_key: str | None) -> None:
        self._url = _completions_url(url)
        self._model = model
        self._loopback = is_loopback(url)
        self.remote = not self._loopback or model.lower().endswith(RELAYED_MODEL_ENDINGS)
        self._refused: set[str] = set()
        self._headers = {"Content-Type": "application/json"}
        if key := (api_key or "").strip():
            if not self._loopback and self._url.scheme != "https":
                raise ModelError("An API key is sent to another machine only over https. Change the address.")
            if not (key.isascii() and key.isprintable()):
                raise ModelError("The API key holds characters that no key has. Enter it again.")
            self._headers["Authorization"] = f"Bearer {key}"

    def count_tokens(self, text: str) -> int:
        return math.ceil(len(text.encode("utf-8", "replace")) / BYTES_PER_TOKEN)

    def ask(self, question: Question) -> Answer:
        body = self._negotiate(question)
        try:
            reply = json.loads(body)
            answer = _read_answer(reply)
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
            raise self._failure("did not answer like an OpenAI-compatible one. Check the address.") from None
        if not answer.text:
            raise self._failure("gave an empty answer. Choose a model that answers without thinking first.")
        if question.choices:
            choice = _unwrap_choice(answer.text)
            answer = replace(answer, text=choice, confidence=_confidence(reply, choice, question.choices))
        elif question.schema is None:
            line, *rest = answer.text.splitlines()
            answer = replace(answer, text=line.strip(), cut_off=answer.cut_off and not rest)
        return checked(question, answer)

    def _negotiate(self, question: Question) -> bytearray:
        """Servers can't be asked what a model takes, so each field that one refuses is left out from then on."""
        while True:
            try:
                return self._post(self._without_refused(self._request(question)), question.timeout_seconds)
            except _FieldRefused as refusal:
                self._refused.update(refusal.args)

    def _without_refused(self, request: dict[str, Any]) -> dict[str, Any]:
        if "max_tokens" in self._refused:
            request["max_completion_tokens"] = request["max_tokens"] + REASONING_TOKENS
        if "logprobs" in self._refused:
            request.pop("top_logprobs", None)
        return {field: value for field, value in request.items() if field not in self._refused}

    def _request(self, question: Question) -> dict[str, Any]:
        messages = [{"role": "system", "content": question.instructions}]
        for text, answer in question.examples:
            shown = json.dumps({"answer": answer}) if question.choices else answer
            messages += [{"role": "user", "content": text}, {"role": "assistant", "content": shown}]
        request: dict[str, Any] = {
            "model": self._model,
            "messages": [*messages, {"role": "user", "content": question.text}],
            "temperature": 0,
            "max_tokens": question.max_tokens,
            # The only way to stop Ollama's thinking models from using up `max_tokens` before they answer.
            "reasoning_effort": "none",
        }
        schema = question.schema
        if question.choices:
            # Servers differ on a bare string, but all take an object.
            schema = {
                "type": "object",
                "properties": {"answer": {"type": "string", "enum": question.choices}},
                "required": ["answer"],
                "additionalProperties": False,
            }
            request["max_tokens"] = CHOICE_WRAPPER_TOKENS + max(len(c.encode()) for c in question.choices)
            request |= {"logprobs": True, "top_logprobs": ALTERNATIVE_TOKENS}
        if schema is not None:
            form = {"name": "answer", "schema": dict(schema)}
            request["response_format"] = {"type": "json_schema", "json_schema": form}
        if self._loopback:
            # Local servers obey or ignore this; hosted ones refuse fields that they do not know.
            request["chat_template_kwargs"] = {"enable_thinking": False}
        return request

    def _post(self, request: dict[str, Any], timeout_seconds: float) -> bytearray:
        timeout = httpx.Timeout(timeout_seconds, connect=min(timeout_seconds, CONNECT_TIMEOUT_SECONDS))
        try:
            # A proxy or a redirect would carry a local question off the machine.
            with httpx.Client(
                timeout=timeout, verify=https_context(), trust_env=not self._loopback, follow_redirects=False
            ) as client:
                return within(timeout_seconds, lambda: self._exchange(client, request))
        except (httpx.ReadTimeout, TimeoutError):
            raise self._failure(f"gave no answer within {timeout_seconds:g} seconds.") from None
        except (httpx.ReadError, httpx.RemoteProtocolError):
            raise self._failure("broke off before it had answered. Its own log should say why.") from None
        except httpx.HTTPError as error:
            cause = type(error).__name__
            raise self._failure(f"could not be reached ({cause}). Check that it is running.") from None

    def _exchange(self, client: httpx.Client, request: dict[str, Any]) -> bytearray:
        body = bytearray()
        with client.stream("POST", self._url, content=json.dumps(request), headers=self._headers) as reply:
            if reply.status_code not in _REFUSING_STATUSES:
                self._check_status(reply)
            for chunk in reply.iter_bytes():
                body += chunk
                if len(body) > MAX_REPLY_BYTES:
                    raise self._failure("sent far more than an answer. Check the address.")
        if not reply.is_success and (field := _refused_field(reply.status_code, body, request)):
            raise _FieldRefused(field)
        self._check_status(reply)
        return body

    def _check_status(self, reply: httpx.Response) -> None:
        if reply.is_redirect:
            raise self._failure("redirected the request, which is never followed. Give its final address.")
        if not reply.is_success:
            # The server's error text is left out, because it can quote the prompt or the key.
            remedy = _ADVICE.get(reply.status_code, "Its own log should say why.")
            raise self._failure(f"answered HTTP {reply.status_code}. {remedy}")

    def _failure(self, what: str) -> ModelError:
        return ModelError(f"The model server at {self._url.netloc.decode()} {what}")


def _completions_url(address: str) -> httpx.URL:
    """Accepts the server's root, its base URL or the full path."""
    try:
        url = httpx.URL(address.strip())
        usable = url.scheme in ("http", "https") and bool(url.host)
    except (httpx.InvalidURL, ValueError):
        usable = False
    if not usable:
        raise ModelError("The model server's address must look like http://localhost:11434/v1.")
    if url.userinfo:
        raise ModelError("Leave the password out of the model server's address, and give an API key.")
    base = url.path.rstrip("/").removesuffix("/chat/completions") if url.path.strip("/") else "/v1"
    return url.copy_with(path=f"{base}/chat/completions")


def _refused_field(status: int, error: bytearray, request: dict[str, Any]) -> str | None:
    """Servers word their errors differently, but most name the field at fault first."""
    if named := [field for field in _OPTIONAL_FIELDS if field in request and field.encode() in error]:
        return min(named, key=lambda field: error.index(field.encode()))
    # Where none is named, the newest field is the likeliest to be unknown.
    return "reasoning_effort" if status == httpx.codes.BAD_REQUEST and "reasoning_effort" in request else None


def _read_answer(reply: Any) -> Answer:
    choice = reply["choices"][0]
    text = (choice["message"]["content"] or "").strip()
    if text.startswith("<think>"):
        text = text.partition("</think>")[2].strip()
    usage = reply.get("usage") or {}
    cached = _tokens((usage.get("prompt_tokens_details") or {}).get("cached_tokens"))
    return Answer(
        text,
        prompt_tokens=max(0, _tokens(usage.get("prompt_tokens")) - cached),
        generated_tokens=_tokens(usage.get("completion_tokens")),
        cut_off=choice.get("finish_reason") == "length",
    )


def _confidence(reply: Any, choice: str, choices: tuple[str, ...]) -> float | None:
    """The choice's probability among `choices` at the token where it begins, if the server gave usable odds."""

    def begun(token: Any) -> str | None:
        start = token["token"].lstrip(' ":')
        possible = [each for each in choices if start and (each.startswith(start) or start.startswith(each))]
        return possible[0] if len(possible) == 1 else None

    try:
        # From the end, since the choice comes after any reasoning.
        token = next(each for each in reversed(reply["choices"][0]["logprobs"]["content"]) if begun(each) == choice)
        odds = [(begun(each), math.exp(each["logprob"])) for each in token["top_logprobs"]]
        chosen = sum(chance for each, chance in odds if each == choice)
        # A choice that isn't listed is at most as likely as the last that is.
        others = sum(chance for each, chance in odds if each not in (choice, None)) or min(each[1] for each in odds)
        return chosen / (chosen + others) if chosen > 0 and len(odds) > 1 and math.isfinite(chosen + others) else None
    except (StopIteration, ValueError, LookupError, TypeError, AttributeError, OverflowError):
        return None


def _tokens(stated: Any) -> int:
    """Treats an implausible token count as 0, since counts are added to the stored totals."""
    count = float(stated or 0)
    return int(count) if 0 <= count <= MAX_TOKEN_COUNT else 0


def _unwrap_choice(text: str) -> str:
    """A server that ignored the schema may still have named a choice."""
    try:
        return str(json.loads(text)["answer"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return text
