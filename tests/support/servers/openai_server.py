"""An OpenAI-compatible server on loopback that records what it is sent."""

import json
import math
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    path: str
    headers: dict
    body: dict


@dataclass
class Reply:
    """A completion of `text`, unless `body` gives the raw bytes."""

    text: str | None = ""
    finish_reason: str = "stop"
    status: int = 200
    headers: dict = field(default_factory=dict)
    body: bytes | None = None
    stall: bool = False
    # For each token written, the likeliest tokens and their probabilities. The first is the one written.
    odds: list[dict] | None = None

    def encode(self):
        if self.body is not None:
            return self.body
        choice = {"message": {"role": "assistant", "content": self.text}, "finish_reason": self.finish_reason}
        if self.odds is not None:
            tops = [[{"token": token, "logprob": math.log(p)} for token, p in each.items()] for each in self.odds]
            choice["logprobs"] = {"content": [top[0] | {"top_logprobs": top} for top in tops]}
        usage = {"prompt_tokens": 20, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 8}}
        return json.dumps({"choices": [choice], "usage": usage}).encode()


class OpenAIServer:
    """A context manager. Sends the queued `replies` (strings or `Reply`s), then `respond(body)`'s."""

    def __init__(self, respond=lambda body: "OK"):
        self.requests = []
        self.replies = deque()
        self.respond = respond
        self._closing = threading.Event()
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                outer._serve(self)

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def _serve(self, handler):
        body = json.loads(handler.rfile.read(int(handler.headers["Content-Length"])))
        self.requests.append(Request(handler.path, dict(handler.headers), body))
        reply = self.replies.popleft() if self.replies else self.respond(body)
        reply = Reply(reply) if isinstance(reply, str) else reply
        if reply.stall:
            self._closing.wait()
            return
        content = reply.encode()
        handler.send_response(reply.status)
        for name, value in {"Content-Length": str(len(content)), **reply.headers}.items():
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(content)
