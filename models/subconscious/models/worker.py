"""Manages the one process that runs the models, without importing their libraries. Core calls it."""

import threading
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from subconscious.models import catalogue
from subconscious.models.answers import checked
from subconscious.models.language import Answer, LanguageModel, ModelError, Question, WorkerStopped
from subconscious.models.process import ChildProcess
from subconscious.models.reader.schema import (
    Claim,
    Line,
    LineLabel,
    Link,
    MessageLabels,
    Pair,
    Quote,
    Statement,
    Title,
    Verdict,
)

IDLE_SECONDS = 120
# Long enough to last from one correction to the next, as the user goes down a list.
FITTER_IDLE_SECONDS = 30
# For work that takes a second or two on an idle machine.
SHORT_TIMEOUT_SECONDS = 300
# A search waits for this, and takes a fraction of a second.
RERANK_TIMEOUT_SECONDS = 60
# Other writers wait for this.
FIT_TIMEOUT_SECONDS = 30


class WorkerBusy(ModelError):
    """Other calls kept the worker for longer than this one would wait."""


class Worker:
    """Starts the child on first use, and again after a crash, a time-out, an idle spell or `close`.

    Safe to use from any thread. Calls are served in order of arrival, so a backlog starves nobody.
    """

    def __init__(self, idle_seconds: float = IDLE_SECONDS) -> None:
        self._idle_seconds = idle_seconds
        self._state = threading.Condition()
        self._queue: deque[object] = deque()
        self._closings = 0
        self._child: ChildProcess | None = None
        self._idle_timer: threading.Timer | None = None
        self._last_used = 0.0

    @property
    def running(self) -> bool:
        child = self._child
        return child is not None and child.alive

    def read(self, messages: Sequence[Sequence[Line]]) -> list[MessageLabels]:
        """Sends one message per call, so that other callers get their turn."""
        results: list[Any] = [self._ask_reader("read", lines) or ("personal", ()) for lines in messages]
        return [MessageLabels(audience, [_line_label(*line) for line in lines]) for audience, lines in results]

    def read_ahead(self, messages: Sequence[Sequence[Line]]) -> None:
        """Returns at once. The child reads these in the background, so that `read` finds them done."""
        self._ask_reader("read_ahead", [lines for lines in messages if lines])

    def compare(self, pairs: Sequence[Pair]) -> list[Verdict]:
        return [Verdict(*verdict) for verdict in self._ask_reader("compare", pairs)]

    def title(self, quotes: Sequence[Quote]) -> list[Title]:
        return [Title(*title) for title in self._ask_reader("title", quotes)]

    def embed(self, statements: Sequence[Statement]) -> list[bytes]:
        """A meaning vector for each. The greater the dot product of two, the likelier that they are related."""
        return [bytes.fromhex(vector) for vector in self._ask_reader("embed", statements)]

    def relate(self, pairs: Sequence[tuple[Statement, Statement]]) -> list[Link]:
        """Each pair is an earlier statement and a later one."""
        return [Link(*link) for link in self._ask_reader("relate", pairs)]

    @property
    def can_rerank(self) -> bool:
        return catalogue.reranker_path().is_file()

    def rerank(self, question: str, passages: Sequence[str], patience: float | None = None) -> list[float]:
        """The log-odds that each passage answers the question. It waits `patience` seconds at most for its turn."""
        arguments = {"question": question, "passages": passages}
        return list(self._call("rerank", arguments, RERANK_TIMEOUT_SECONDS, patience)) if passages else []

    def fit_taste(self, rows: Sequence[object], variances: Sequence[Sequence[float]], prior: float) -> list[float]:
        """As `taste.regression.fit`."""
        arguments = {"rows": rows, "variances": variances, "prior": prior}
        return list(self._call("fit_taste", arguments, FIT_TIMEOUT_SECONDS))

    def model(self, path: Path, context_tokens: int) -> LanguageModel:
        """Returns a model that loads on first use. Asking a different model unloads this one."""
        return _LocalModel(self._call, path.absolute(), context_tokens)

    def close(self) -> None:
        """Ends the child. Calls that are under way or waiting fail with `WorkerStopped`."""
        with self._state:
            self._closings += 1
            if not self._queue:
                self._discard_child()
            elif self._child:
                # The calling thread is still reading the pipes, and closes them itself.
                self._child.kill(WorkerStopped())

    def _ask_reader(self, operation: str, rows: Sequence[object]) -> Any:
        """Doesn't start the child if there are no rows."""
        return self._call(operation, {"rows": rows}, SHORT_TIMEOUT_SECONDS) if rows else ()

    def _call(
        self, operation: str, arguments: Mapping[str, Any], timeout_seconds: float, patience: float | None = None
    ) -> Any:
        ticket = object()
        try:
            return self._take_turn(ticket, patience).call(operation, arguments, timeout_seconds)
        finally:
            self._end_turn(ticket)

    def _take_turn(self, ticket: object, patience: float | None) -> ChildProcess:
        with self._state:
            self._queue.append(ticket)
            closings = self._closings
            if not self._state.wait_for(lambda: self._queue[0] is ticket, patience):
                raise WorkerBusy("The models were busy with other work.")
            if self._closings != closings:
                raise WorkerStopped
            if not self.running:
                self._discard_child()
            self._child = self._child or ChildProcess()
            return self._child

    def _end_turn(self, ticket: object) -> None:
        with self._state:
            self._queue.remove(ticket)
            self._state.notify_all()
            if self._queue:
                return
            if not self.running:
                self._discard_child()
                return
            self._last_used = time.monotonic()
            if not self._idle_timer:
                self._check_idle_in(self._idle_seconds)

    def _check_idle_in(self, seconds: float) -> None:
        self._idle_timer = threading.Timer(seconds, self._end_if_idle)
        self._idle_timer.daemon = True
        self._idle_timer.start()

    def _end_if_idle(self) -> None:
        # The parent ends an idle child, so a request can never race with the child's exit.
        with self._state:
            if self._idle_timer is not threading.current_thread():
                return
            left = self._idle_seconds if self._queue else self._last_used + self._idle_seconds - time.monotonic()
            if left > 0:
                self._check_idle_in(left)
            else:
                self._discard_child()

    def _discard_child(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        if self._child:
            self._child.close()
        self._child = self._idle_timer = None


def _line_label(label: Any, confidence: float, marks: Any, claim: Any) -> LineLabel:
    return LineLabel(label, confidence, marks, claim and Claim(*claim))


@dataclass(frozen=True)
class _LocalModel:
    _call: Callable[[str, Mapping[str, Any], float], Any]
    _path: Path
    _context_tokens: int
    remote = False

    def ask(self, question: Question) -> Answer:
        fields = vars(question) | {"schema": None if question.schema is None else dict(question.schema)}
        arguments = {"path": str(self._path), "context_tokens": self._context_tokens, "question": fields}
        return checked(question, Answer(**self._call("ask", arguments, question.timeout_seconds)))

    def count_tokens(self, text: str) -> int:
        return int(self._call("count_tokens", {"path": str(self._path), "text": text}, SHORT_TIMEOUT_SECONDS))
