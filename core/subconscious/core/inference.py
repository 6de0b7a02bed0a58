"""Every use of a model goes through here: which one, whether it may run now, and what it may see."""

import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import psutil

from subconscious.core.context import Context
from subconscious.core.errors import SourceError
from subconscious.core.jobs import Run
from subconscious.core.records import Filter, iso
from subconscious.core.store.privacy import RemoteQuestion
from subconscious.core.store.state import Usage
from subconscious.models import catalogue
from subconscious.models.language import Answer, LanguageModel, ModelError, Question
from subconscious.models.worker import Worker

# Room beside the situation report for instructions and the answer.
PROMPT_OVERHEAD_TOKENS = 1048
# After this many failures in a row, scheduled runs leave the model alone for a growing while.
FAILURES_BEFORE_REST = 3
LONGEST_REST = timedelta(hours=2)
# Where failures are counted. An endpoint that is down must not rest the model on this machine.
WORKER_FAILURE = "model_failure"
ENDPOINT_FAILURE = "endpoint_failure"


class ModelResting(Exception):
    """The language model may not run now. This is no failure: the work waits, and says why."""


def find_model(name: str) -> Path | None:
    """The file of a catalogue name or a path. With no name, of the best one installed."""
    if not name:
        names = [entry.name for entry in catalogue.preferred()] + list(catalogue.CATALOGUE)
        return next(filter(None, map(catalogue.installed_path, names)), None)
    if name in catalogue.CATALOGUE:
        return catalogue.installed_path(name)
    path = Path(name).expanduser()
    return path if path.is_file() else None


def on_battery() -> bool:
    try:
        battery = psutil.sensors_battery()
    except OSError:  # no /sys, as in a container
        return False
    return battery is not None and battery.power_plugged is False


class Model:
    """A language model as jobs use it: metered, budgeted, and the one gate to a remote endpoint."""

    def __init__(self, model: LanguageModel, inference: "Inference", run: Run, failures: str = WORKER_FAILURE) -> None:
        self._model = model
        self._failures = failures
        self._inference = inference
        self._run = run

    @property
    def remote(self) -> bool:
        return self._model.remote

    def count_tokens(self, text: str) -> int:
        return self._model.count_tokens(text)

    def visible(self, where: Filter) -> Filter:
        """`where`, narrowed to the messages that this model may be shown."""
        if not self.remote:
            return where
        known = self._inference.context.store.sources.all()
        sources = {source.id for source in known if source.remote_ok and source.kind == "folder"}
        if where.source_type not in (None, "note"):
            sources = set()
        if where.sources is not None:
            sources &= set(where.sources)
        return replace(where, sources=sources, source_type="note")

    def ask(self, question: Question, about: Collection[int], *, backlog: bool = False) -> Answer:
        """`about` names every message that the question's text was drawn from.

        A `backlog` question lets all others go first. Raises `ModelResting` or `ModelError`.
        """
        self._inference.require_awake(self._run, self._failures)
        if self.remote:
            context = self._inference.context
            if not all(context.store.messages.count(self.visible(Filter(message=origin))) for origin in about):
                raise ModelError("A remote model may see only notes marked remote_ok, so nothing was sent.")
            sent = f"{question.instructions}\n\n{question.text}"
            context.store.privacy.add_question(RemoteQuestion(context.now(), context.settings.deep_endpoint, sent))
        with self._inference.turn(backlog):
            return self._inference.metered(lambda: self._model.ask(question), self._failures)


class Inference:
    def __init__(self, context: Context, worker: Worker) -> None:
        self.context = context
        self.worker = worker
        self._waiting = 0
        self._turns = threading.Condition()

    def local(self, run: Run) -> Model:
        """Cheap: nothing is loaded until it is asked. Raises `ModelResting` or `ModelError`."""
        self.require_awake(run)
        return Model(self._gguf(self.context.settings.model), self, run)

    def deep(self, run: Run) -> Model:
        settings = self.context.settings
        self.require_awake(run, ENDPOINT_FAILURE if settings.deep_endpoint else WORKER_FAILURE)
        if not settings.deep_endpoint:
            return Model(self._gguf(settings.deep_model or settings.model), self, run)
        from subconscious.models.endpoint import Endpoint, is_loopback

        try:
            key = self.context.endpoint_key().find()
        except SourceError as error:
            if not is_loopback(settings.deep_endpoint):
                raise ModelError(str(error)) from error
            key = None  # a server on this machine seldom wants one
        return Model(Endpoint(settings.deep_endpoint, settings.deep_model, key), self, run, ENDPOINT_FAILURE)

    def why_resting(self, run: Run, failures: str = WORKER_FAILURE) -> str | None:
        settings, now = self.context.settings, self.context.now()
        if not settings.inference:
            return "Inference is off."
        if run.manual:
            return None
        if self.context.store.state.usage(now.date()).seconds >= settings.model_minutes_per_day * 60:
            return "The model has used today's time budget."
        if settings.rest_on_battery and on_battery():
            return "The model rests on battery."
        failure = self.context.store.state.get(failures)
        if failure and failure["count"] >= FAILURES_BEFORE_REST:
            rest = min(timedelta(minutes=2 ** min(failure["count"], 10)), LONGEST_REST)
            if timedelta() <= now - datetime.fromisoformat(failure["at"]) < rest:
                return f"The model keeps failing, and is tried again later: {failure['error']}"
        return None

    def require_awake(self, run: Run, failures: str = WORKER_FAILURE) -> None:
        if reason := self.why_resting(run, failures):
            raise ModelResting(reason)

    def error(self) -> str | None:
        """What is wrong with the model, found without loading it."""
        name = self.context.settings.model
        if name and find_model(name) is None:
            return _missing(name)
        state = self.context.store.state
        failure = state.get(WORKER_FAILURE) or (self.context.settings.deep_endpoint and state.get(ENDPOINT_FAILURE))
        return failure["error"] if failure else None

    @contextmanager
    def turn(self, backlog: bool) -> Iterator[None]:
        with self._turns:
            if backlog:
                self._turns.wait_for(lambda: not self._waiting)
            self._waiting += 1
        try:
            yield
        finally:
            with self._turns:
                self._waiting -= 1
                self._turns.notify_all()

    def metered(self, ask: Callable[[], Answer], failures: str) -> Answer:
        state, started = self.context.store.state, time.monotonic()
        answer = Answer("", 0, 0)
        try:
            answer = ask()
        except ModelError as error:
            count = (state.get(failures) or {"count": 0})["count"] + 1
            state.set(failures, {"count": count, "error": str(error), "at": iso(self.context.now())})
            raise
        finally:
            usage = Usage(1, answer.prompt_tokens, answer.generated_tokens, time.monotonic() - started)
            state.add_usage(self.context.now().date(), usage)
        if state.get(failures):
            state.set(failures, None)
        return answer

    def _gguf(self, name: str) -> LanguageModel:
        if path := find_model(name):
            return self.worker.model(path, self.context.settings.context_budget + PROMPT_OVERHEAD_TOKENS)
        if name and name not in catalogue.CATALOGUE:
            raise ModelError(_missing(name))
        raise ModelResting(_missing(name))


def _missing(name: str) -> str:
    if name and name not in catalogue.CATALOGUE:
        return f"The model file {name} is missing. Choose another with `subconscious model use`."
    return f"No language model is installed yet. Run `{f'subconscious model get {name}'.strip()}`."
