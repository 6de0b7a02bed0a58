"""Picks the model for a job and enforces its time budget and privacy rules. Jobs use it as `Context.inference`."""

import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol, TypeVar

from subconscious.core.base.errors import SourceError
from subconscious.core.base.logs import log
from subconscious.core.base.settings import Settings
from subconscious.core.domain.job import Run
from subconscious.core.domain.reports.model_check import Topic
from subconscious.core.domain.reports.usage import Usage
from subconscious.core.domain.search import Filter
from subconscious.core.inference.calibration import Calibration, Judgement, log_odds
from subconscious.core.inference.failures import Failures
from subconscious.core.inference.questions import YesNo
from subconscious.core.store import Store
from subconscious.core.store.privacy import RemoteQuestion
from subconscious.core.text.masking import Mask
from subconscious.models import catalogue
from subconscious.models.install import setup_state
from subconscious.models.language import Answer, LanguageModel, ModelError, Question, WorkerLost, WorkerStopped
from subconscious.models.reader.schema import Line
from subconscious.models.worker import Worker

if TYPE_CHECKING:  # keyring is slow to import
    from subconscious.core.base.secrets import Secret

# Room beside the situation report for instructions and the answer.
PROMPT_OVERHEAD_TOKENS = 1048
# A question that has crashed the worker this often is skipped from then on, if the model answers a harmless one.
CRASHES_BEFORE_GIVING_UP = 3
HARMLESS_TEXT = "Hello."

T = TypeVar("T")


class Environment(Protocol):
    """The parts of a home that inference needs. The runtime's `Context` implements this."""

    store: Store

    @property
    def settings(self) -> Settings: ...

    def now(self) -> datetime: ...

    def endpoint_key(self) -> "Secret": ...


class ModelResting(Exception):
    """The language model may not run now. This is no failure: the work waits, and says why."""


class Unanswerable(ModelError):
    """The model works, but this multiple-choice question always crashes its process."""


def _best_first() -> list[str]:
    return [entry.name for entry in catalogue.defaults()] + list(catalogue.CATALOGUE)


def find_model(name: str) -> Path | None:
    """Return the file for a catalogue name or a path. With no name, return that of the best installed model."""
    if not name:
        return next(filter(None, map(catalogue.installed_path, _best_first())), None)
    if name in catalogue.CATALOGUE:
        return catalogue.installed_path(name)
    path = Path(name).expanduser()
    return path if path.is_file() else None


def model_name(settings: Settings) -> str | None:
    """Return the chosen model's name, or else that of the best installed one."""
    return settings.model or next(filter(catalogue.installed_path, _best_first()), None)


def on_battery() -> bool:
    import psutil  # slow to import, and a search has no use for it

    try:
        battery = psutil.sensors_battery()
    except OSError:  # no /sys, as in a container
        return False
    return battery is not None and battery.power_plugged is False


class Model:
    """A language model as jobs use it: metered, budgeted, and the one gate to a remote endpoint."""

    def __init__(
        self, model: LanguageModel, inference: "Inference", run: Run, failures: Failures, calibration: Calibration
    ) -> None:
        self._model = model
        self._calibration = calibration
        self._failures = failures
        self._inference = inference
        self._run = run

    @property
    def remote(self) -> bool:
        return self._model.remote

    def count_tokens(self, text: str) -> int:
        return self._record_failures(lambda: self._model.count_tokens(text))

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

        A `backlog` question lets all others go first. Raises `ModelResting` or `ModelError`. The answer to a
        question that was given up is empty and cut off or, for a choice, `Unanswerable` is raised.
        """
        self._inference.require_available(self._run, self._failures)
        return self._ask_remote(question, about, backlog) if self.remote else self._ask(question, backlog)

    def trusted(self, topic: Topic | Literal["connections"]) -> bool:
        """An unmeasured model is trusted with everything."""
        return self._calibration.connections if topic == "connections" else self._calibration.skill(topic).trusted

    def judge(self, asked: YesNo, about: Collection[int], *, backlog: bool = False) -> Judgement | None:
        """`ask` a fixed question, and weigh the answer by this model's threshold for it.

        Returns None, without asking, if the model is not trusted with the question.
        """
        skill = self._calibration.skill(asked.topic)
        if not skill.trusted:
            return None
        return Judgement(skill.chance(log_odds(self.ask(asked.question, about, backlog=backlog))))

    def _ask_remote(self, question: Question, about: Collection[int], backlog: bool) -> Answer:
        context = self._inference.context
        if not all(context.store.messages.count(self.visible(Filter(message=origin))) for origin in about):
            raise ModelError("A remote model may see only notes marked remote_ok, so nothing was sent.")
        mask = Mask(each.text for each in context.store.messages.by_ids(about).values())
        choices = {mask(choice): choice for choice in question.choices}
        question = replace(question, text=mask(question.text), choices=tuple(choices))
        sent = f"{question.instructions}\n\n{question.text}"
        context.store.privacy.add_question(RemoteQuestion(context.now(), context.settings.deep_endpoint, sent))
        answer = self._ask(question, backlog)
        return replace(answer, text=choices.get(answer.text, answer.text))

    def _ask(self, question: Question, backlog: bool) -> Answer:
        with self._inference.turn(backlog):
            if answer := self._answer(question):
                return answer
        if question.choices:
            raise Unanswerable("The model crashes or hangs on one of the messages. Choose another model.")
        return Answer("", 0, 0, cut_off=True)

    def _answer(self, question: Question) -> Answer | None:
        """Return None for a question that was given up, so that one text can't block all later work."""
        if self._failures.is_given_up(question):
            return None
        try:
            return self._metered(question)
        except WorkerLost:
            if self._failures.add_crash(question) < CRASHES_BEFORE_GIVING_UP:
                raise
        self._metered(replace(question, text=HARMLESS_TEXT))
        self._failures.give_up(question)
        log.warning("One question ends the model's process every time, and is not asked again.")
        return None

    def _metered(self, question: Question) -> Answer:
        context, started = self._inference.context, time.monotonic()
        answer = Answer("", 0, 0)
        try:
            answer = self._record_failures(lambda: self._model.ask(question))
        finally:
            seconds = time.monotonic() - started if answer.seconds is None else answer.seconds
            usage = Usage(1, answer.prompt_tokens, answer.generated_tokens, seconds)
            context.store.state.add_usage(context.now().date(), usage)
        self._failures.clear()
        return answer

    def _record_failures(self, work: Callable[[], T]) -> T:
        try:
            return work()
        except WorkerStopped:
            raise
        except ModelError as error:
            self._failures.add(error)
            raise


class Inference:
    def __init__(self, context: Environment, worker: Worker) -> None:
        self.context = context
        self.worker = worker
        self._waiting = 0
        self._turns = threading.Condition()

    def local(self, run: Run) -> Model:
        """Return the local model, which loads at its first question. Raises `ModelResting` or `ModelError`."""
        failures = self._local_failures()
        self.require_available(run, failures)
        model, calibration = self.gguf(self.context.settings.model)
        return Model(model, self, run, failures, calibration)

    def deep(self, run: Run) -> Model:
        settings, failures = self.context.settings, self._deep_failures()
        if failures is None:
            return self.local(run)
        self.require_available(run, failures)
        model, calibration = self.endpoint() if settings.deep_endpoint else self.gguf(settings.deep_model)
        return Model(model, self, run, failures, calibration)

    def why_resting(self, run: Run, failures: Failures | None = None) -> str | None:
        settings = self.context.settings
        if not settings.inference:
            return "Inference is off."
        if run.manual:
            return None
        if self.share_used() >= 1:
            return "The model has used today's time budget."
        if settings.rest_on_battery and on_battery():
            return "The model rests on battery."
        return (failures or self._local_failures()).why_resting()

    def share_used(self) -> float:
        """The share of today's time budget that the model has used."""
        budget = self.context.settings.model_minutes_per_day * 60
        return self.context.store.state.usage(self.context.now().date()).seconds / budget if budget else 1

    def require_available(self, run: Run, failures: Failures) -> None:
        if reason := self.why_resting(run, failures):
            raise ModelResting(reason)

    def error(self) -> str | None:
        """What is wrong with the local or the deep model, found without loading it."""
        settings, deep = self.context.settings, self._deep_failures()
        if error := self._file_error(settings.model) or self._local_failures().error():
            return error
        if deep is None:
            return None
        return (None if settings.deep_endpoint else self._file_error(settings.deep_model)) or deep.error()

    def llama_fault(self) -> str | None:
        """Why llama.cpp is missing. Unlike an `error` it won't pass by itself, so tasks don't wait for it."""
        return setup_state.llama_fault() if self.context.settings.inference else None

    def distrust(self) -> str | None:
        """Say why the local model judges no tasks, if it can't run or isn't trusted, and what to do about it."""
        settings = self.context.settings
        if fault := self.llama_fault():
            return fault
        if not settings.inference or self.calibration(settings.model).skill("task").trusted:
            return None
        name, best = model_name(settings), catalogue.preferred()[0].name
        if name == best:
            remedy = "The catalogue has no better one for this machine. Name the words or senders to watch for."
        else:
            remedy = f"Run `subconscious model get {best}` for a better model."
            remedy += f" Then run `subconscious model use {best}`." * bool(settings.model)
        return f"{Path(name or '').name} was measured to be unreliable at judging tasks, so it isn't asked. {remedy}"

    def try_reader(self) -> None:
        """Test the reader with a harmless text. Raises `ModelError` if even that fails."""
        self.worker.read([[Line(HARMLESS_TEXT)]])

    def try_again(self) -> None:
        """Forget the local model's failures after the user has fixed or replaced it."""
        self._local_failures().clear()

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

    def _local_failures(self) -> Failures:
        return self._failures("model_failure", _model_version(self.context.settings.model))

    def _deep_failures(self) -> Failures | None:
        """The deep model's failures are separate, so they can't pause the local one. None if both are the same."""
        settings = self.context.settings
        if settings.deep_endpoint:
            return self._failures("endpoint_failure", _endpoint_version(settings))
        if settings.deep_model in ("", settings.model):
            return None
        return self._failures("deep_model_failure", _model_version(settings.deep_model))

    def _failures(self, key: str, model_version: str) -> Failures:
        return Failures(self.context.store.state, self.context.now, key, model_version)

    def gguf(self, name: str) -> tuple[LanguageModel, Calibration]:
        """A model without the budget and privacy rules. Jobs use `local` or `deep`."""
        if path := find_model(name):
            if reason := setup_state.why_no_llama():
                raise ModelResting(reason)
            model = self.worker.model(path, self.context.settings.context_budget + PROMPT_OVERHEAD_TOKENS)
            return model, self.calibration(name)
        fault = self._file_error(name)
        if fault and fault != _not_installed(name):
            raise ModelError(fault)
        raise ModelResting(_not_installed(name))

    def calibration(self, name: str) -> Calibration:
        """What was measured of a local model, found without loading it."""
        path = find_model(name)
        listed = path.stem if path and path == catalogue.model_path(path.stem) else ""
        return Calibration(self.context.store.state, listed, _model_version(name))

    def endpoint(self) -> tuple[LanguageModel, Calibration]:
        """As `gguf`, for the server in the settings."""
        from subconscious.models.endpoint import Endpoint, is_loopback

        settings = self.context.settings
        try:
            key = self.context.endpoint_key().find()
        except SourceError as error:
            if not is_loopback(settings.deep_endpoint):
                raise ModelError(str(error)) from error
            key = None  # a server on this machine seldom wants one
        calibration = Calibration(self.context.store.state, "", _endpoint_version(settings))
        return Endpoint(settings.deep_endpoint, settings.deep_model, key), calibration

    def _file_error(self, name: str) -> str | None:
        if not name:
            return self._default_model_error()
        if find_model(name):
            return None
        if name not in catalogue.CATALOGUE:
            return f"The model file {name} is missing. Choose another with `subconscious model use`."
        return catalogue.unusable_message(name) if catalogue.was_installed(name) else _not_installed(name)

    def _default_model_error(self) -> str | None:
        """A missing model is an error only if one was installed before and no other is usable."""
        for name in _best_first():
            if catalogue.installed_path(name):
                return None
            if catalogue.model_path(name).exists():
                return catalogue.unusable_message(name)
        if lost := next(filter(catalogue.was_installed, _best_first()), None):
            return catalogue.unusable_message(lost)
        # A cache cleaner removes the whole folder, so past usage is the only sign that there was a model.
        if self.context.store.state.usage().generated_tokens and self._deep_failures() is None:
            return "The language model is missing. Run `subconscious model get`."
        return None


def _model_version(name: str) -> str:
    path = find_model(name)
    return f"{path}:{catalogue.stamp(path)}" if path else ""


def _endpoint_version(settings: Settings) -> str:
    return f"{settings.deep_endpoint} {settings.deep_model}"


def _not_installed(name: str) -> str:
    return f"No language model is installed yet. Run `{f'subconscious model get {name}'.strip()}`."
