"""Runs evaluators' model calls in the background, so that the next tick can reuse finished or pending answers."""

from collections.abc import Callable, Collection
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import Any, TypeVar

from subconscious.core.domain.job import Run
from subconscious.core.inference.calibration import Judgement
from subconscious.core.inference.gateway import Model, ModelResting
from subconscious.core.inference.questions import YesNo
from subconscious.models.answers import checked
from subconscious.models.language import Answer, Question
from subconscious.models.timeouts import started

STOP_POLL_SECONDS = 0.1
STOPPED = "A newer tick took over, or the app stopped. The next tick carries on."

T = TypeVar("T")


class Interrupted(Exception):
    """The run must end with nothing stored. Its text goes into the log."""


@dataclass
class Attempt:
    """One run of one task, which may span several ticks. It covers only the messages that it began with."""

    last_seq: int
    work: dict[str, Future[Any]] = field(default_factory=dict)


def require_running(run: Run) -> None:
    if run.stop.is_set():
        raise Interrupted(STOPPED)


class Asker:
    def __init__(self, model: Model, role: str, run: Run, attempt: Attempt) -> None:
        self.model = model
        self._role = role
        self._run = run
        self._work = attempt.work

    def ask(self, question: Question, about: Collection[int]) -> Answer:
        return self._run_or_reuse(repr(question), lambda: checked(question, self.model.ask(question, about)))

    def judge(self, asked: YesNo, about: Collection[int]) -> Judgement | None:
        return self._run_or_reuse(repr(asked), lambda: self.model.judge(asked, about))

    def count(self, text: str) -> int:
        return self._run_or_reuse(text, lambda: self.model.count_tokens(text))

    def _run_or_reuse(self, what: str, work: Callable[[], T]) -> T:
        key = f"{self._role}:{what}"
        future = self._work.get(key)
        require_running(self._run)
        if future is None or (future.done() and isinstance(future.exception(), ModelResting)):
            future = self._work[key] = started(work)
        while not wait([future], STOP_POLL_SECONDS).done:
            require_running(self._run)
        if future.exception():
            # Shutting down also stops the model, which must not count as a failure of the task.
            require_running(self._run)
        answer: T = future.result()
        return answer
